//! What the game adds to each `PlayerState`. It lasts through travel, and through rejoining.

use netcore::prelude::*;

#[derive(Replicate, Default)]
pub(crate) struct Record {
    /// Kills are the `PlayerState`'s score.
    #[replicated]
    pub(crate) deaths: u16,
    #[replicated]
    pub(crate) is_ready: bool,
    /// The client's own word. The framework's bots live on the server, and these do not.
    #[replicated]
    pub(crate) is_bot: bool,
}

impl Subobject for Record {}

#[rpcs]
impl Record {
    #[rpc(server, reliable, rate = 10)]
    pub(crate) fn set_ready(&mut self, ctx: &mut Ctx<Self>, is_ready: bool) {
        self.is_ready = is_ready;
        let this = ctx.this();
        hurry(ctx, this);
    }
}

/// The record of whoever a controller, a pawn or a player state belongs to.
pub(crate) fn of(world: &World, object: impl Into<NetId>) -> NetRef<Record> {
    world.player_state(object).and_then(|state| world.subobject(state)).unwrap_or_default()
}

/// Sends a player's state now, where it would go out once a second.
pub(crate) fn hurry(world: &mut World, object: impl Into<NetId>) {
    if let Some(state) = world.player_state(object) {
        world.force_update(state);
    }
}
