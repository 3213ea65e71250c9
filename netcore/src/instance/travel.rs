//! Travel that is ordered from outside the game's own code.

use netcore_runtime::world::{Travel, TravelError};

use super::GameInstance;

impl GameInstance {
    /// As [`World::browse`](crate::World::browse), but at once: when it returns, the old map has ended.
    ///
    /// # Errors
    /// Also if it cannot listen, or cannot start to connect. Nothing changes then.
    pub fn browse(&mut self, url: impl Into<Travel>) -> Result<(), TravelError> {
        self.world().browse(url)?;
        self.depart_now()
    }

    /// As [`World::client_travel`](crate::World::client_travel), but at once.
    ///
    /// # Errors
    /// As [`browse`](Self::browse).
    pub fn client_travel(&mut self, url: impl Into<Travel>) -> Result<(), TravelError> {
        self.browse(url)
    }

    /// As [`World::reconnect`](crate::World::reconnect), but at once.
    ///
    /// # Errors
    /// Also if it cannot start to connect.
    pub fn reconnect(&mut self) -> Result<(), TravelError> {
        self.world().reconnect()?;
        self.depart_now()
    }

    /// As [`World::server_travel`](crate::World::server_travel). It takes the next few frames.
    ///
    /// # Errors
    /// On a client, and if the URL names no map or mode of the game.
    pub fn server_travel(&mut self, url: impl Into<Travel>) -> Result<(), TravelError> {
        self.world().server_travel(url)?;
        self.depart_now()
    }

    fn depart_now(&mut self) -> Result<(), TravelError> {
        let outcome = self.machine.run_departure(&mut self.sockets, self.started.elapsed());
        self.machine.follow_sessions();
        outcome
    }
}
