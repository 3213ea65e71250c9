//! The two calls of prediction. They carry inputs and states as bytes, so that one subobject of a
//! player's controller serves every type of pawn.

use std::collections::BTreeMap;

use netcore_derive::{Replicate, rpcs};
use netcore_runtime::wire::{NetId, NetRef};
use netcore_runtime::world::{Ctx, NetRole, Subobject, World, WorldInternals};

use super::messages::{Batch, Verdict};
use super::queue::InputQueue;

/// What the calls have left for the pawns' next steps, as a resource.
#[derive(Default)]
pub(super) struct Mail {
    pub(super) queues: BTreeMap<NetId, InputQueue>,
    pub(super) verdicts: BTreeMap<NetId, Verdict>,
}

#[derive(Replicate, Default)]
#[replicated(name = "NetcoreInput")]
pub(super) struct InputChannel {}

impl Subobject for InputChannel {}

#[rpcs]
impl InputChannel {
    #[rpc(server, keep_body)]
    pub(super) fn submit(&mut self, ctx: &mut Ctx<Self>, pawn: NetId, batch: Batch) {
        let sender = ctx.owning_connection(ctx.this());
        let queue = ctx.resource_mut::<Mail>().and_then(|mail| mail.queues.get_mut(&pawn));
        if let Some(queue) = queue.filter(|queue| Some(queue.connection) == sender) {
            queue.receive(batch);
        }
    }

    #[rpc(client)]
    pub(super) fn answer(&mut self, ctx: &mut Ctx<Self>, pawn: NetId, verdict: Verdict) {
        let is_ours = ctx.world().role(pawn) == NetRole::AutonomousProxy;
        if let Some(mail) = ctx.resource_mut::<Mail>().filter(|_| is_ours) {
            mail.verdicts.insert(pawn, verdict);
        }
    }
}

impl InputChannel {
    /// That of the player who owns `pawn`.
    pub(super) fn of(world: &World, pawn: NetId) -> Option<NetRef<Self>> {
        world.subobject(world.player_controller_of(pawn)?)
    }
}
