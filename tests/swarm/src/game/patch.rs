//! What the server's build has over the earlier one that some clients run. The names sort first, so the
//! two builds give other numbers to every type, trait RPC and channel. `sign` has the fields that differ.

use netcore::prelude::*;

use super::sign::{self, Sign};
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

pub(crate) fn earlier_build(common: Game) -> Game {
    common.actor::<sign::earlier::Sign>()
}

pub(crate) fn later_build(common: Game) -> Game {
    let schema = earlier_build(common.clone()).export_schema();
    let game = common.actor::<Sign>().actor::<Addition>().implements::<Hero, dyn Added>();
    game.implements::<Chest, dyn Added>().implements::<Part, dyn Added>().accepts(schema)
}
