//! What the server's build has over the earlier one that some clients run. No move uses any of it. Its
//! names sort first, so the two builds give other numbers to every type, trait RPC and channel.

use netcore::prelude::*;

use super::types::{Chest, Hero, Part};

#[derive(Replicate, Default)]
struct Addition {
    #[replicated]
    size: u8,
}

impl Actor for Addition {}

#[rpcs]
trait Added {
    #[rpc(server, reliable, channel = "added")]
    fn act(&mut self) {}
}

impl Added for Hero {}

impl Added for Chest {}

impl Added for Part {}

/// The later build of a game.
pub(crate) fn patch(earlier: Game) -> Game {
    let schema = earlier.export_schema();
    let game = earlier.actor::<Addition>().implements::<Hero, dyn Added>();
    game.implements::<Chest, dyn Added>().implements::<Part, dyn Added>().accepts(schema)
}
