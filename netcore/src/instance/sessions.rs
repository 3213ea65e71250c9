//! An instance's online sessions.

use super::GameInstance;
use crate::session::{self, Sessions};

impl GameInstance {
    /// Gives the instance its sessions, and drops the session that any earlier ones held. From now
    /// on a hosted session follows the server and guards its logins, and a joined one is left with
    /// its server. Game code finds them as `world.resource::<Sessions>()`.
    ///
    /// One [`Sessions`] serves one instance at a time.
    pub fn set_sessions(&mut self, sessions: &Sessions) {
        session::attach(self.world(), sessions);
        self.machine.follow_sessions();
    }

    /// What [`set_sessions`](Self::set_sessions) was last given.
    pub fn sessions(&self) -> Option<&Sessions> {
        session::attached(self.world_ref())
    }
}
