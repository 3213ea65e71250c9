//! The types of the steady game.

use std::time::Duration;

use netcore::prelude::*;

/// When a value was written, in milliseconds since the load began.
#[derive(NetValue, Debug, Clone, Copy, Default, PartialEq)]
pub(super) struct Stamp(u32);

impl Stamp {
    pub(super) fn of(elapsed: Duration) -> Self {
        Self(elapsed.as_millis() as u32)
    }

    pub(super) fn age(self, elapsed: Duration) -> Duration {
        elapsed - Duration::from_millis(self.0.into())
    }
}

/// An actor that changes in every frame.
#[derive(Replicate, Default)]
pub(super) struct Drifter {
    #[replicated]
    pub(super) noise: u64,
    #[replicated]
    pub(super) stamp: Stamp,
}

impl Actor for Drifter {}

/// A large actor that fills most of a packet or several, and never changes.
#[derive(Replicate, Default)]
pub(super) struct Poster {
    #[replicated]
    pub(super) picture: Vec<u8>,
}

impl Actor for Poster {}

/// A large collection that takes long to cross a narrow link, and has one edit in every frame.
#[derive(Replicate, Default)]
pub(super) struct Ledger {
    #[replicated]
    pub(super) entries: NetVec<u64>,
    #[replicated]
    pub(super) stamp: Stamp,
}

impl Actor for Ledger {}

/// The target of one client's calls.
#[derive(Replicate, Default)]
pub(super) struct Herald {
    pub(super) last_blip: Stamp,
    pub(super) has_download: bool,
}

impl Actor for Herald {}

#[rpcs]
impl Herald {
    #[rpc(client)]
    pub(super) fn blip(&mut self, stamp: Stamp) {
        self.last_blip = stamp;
    }

    #[rpc(client, reliable)]
    pub(super) fn download(&mut self, _bytes: Vec<u8>) {
        self.has_download = true;
    }
}

pub(super) fn game() -> Game {
    Game::new("steady").actor::<Drifter>().actor::<Poster>().actor::<Ledger>().actor::<Herald>()
}
