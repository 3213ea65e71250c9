//! A loop for the real instances of any game. The tests of netcore-iroh use this file too.

use std::time::{Duration, Instant};

use netcore::prelude::*;

pub(crate) const FRAME: Duration = Duration::from_millis(4);

/// A host and its guests.
pub(crate) struct Party {
    pub(crate) host: GameInstance,
    pub(crate) guests: Vec<GameInstance>,
}

impl Party {
    pub(crate) fn around(host: GameInstance) -> Self {
        Self { host, guests: Vec::new() }
    }

    pub(crate) fn frame(&mut self) {
        self.host.tick(FRAME);
        for guest in &mut self.guests {
            guest.tick(FRAME);
        }
        std::thread::sleep(FRAME);
    }

    #[track_caller]
    pub(crate) fn until(&mut self, what: &str, mut is_so: impl FnMut(&mut Self) -> bool) {
        let deadline = Instant::now() + Duration::from_secs(40);
        while !is_so(self) {
            assert!(Instant::now() < deadline, "gave up waiting for {what}");
            self.frame();
        }
    }

    /// Adds a guest, and runs until it is in. If it is turned away, it is dropped.
    #[track_caller]
    pub(crate) fn join(&mut self, game: Game, url: impl ToString) -> Result<(), DisconnectReason> {
        let index = self.guests.len();
        self.guests.push(GameInstance::connect(game, &url.to_string()).unwrap());
        self.until("a login's end", |party| {
            let guest = &party.guests[index];
            guest.is_connected() || guest.disconnect_reason().is_some()
        });
        let Some(reason) = self.guests[index].disconnect_reason() else { return Ok(()) };
        self.guests.pop();
        Err(reason)
    }
}
