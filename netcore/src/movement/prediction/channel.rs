//! The two calls of prediction. They carry inputs and states as bytes, so that one subobject of a
//! player's controller serves every type of pawn.

use std::collections::BTreeMap;

use netcore_derive::{Replicate, rpcs};
use netcore_runtime::wire::{NetId, NetRef};
use netcore_runtime::world::{Ctx, NetRole, Subobject, World, WorldInternals};

use super::messages::{InputAck, InputBatch};
use super::queue::InputQueue;

/// What the two calls have delivered, until the pawns' next steps use it. It is a resource, as a
/// call's body cannot reach `Pawns`, which is generic over the pawn's type.
#[derive(Default)]
pub(super) struct PredictionInbox {
    pub(super) queues: BTreeMap<NetId, InputQueue>,
    pub(super) acks: BTreeMap<NetId, InputAck>,
}

#[derive(Replicate, Default)]
#[replicated(name = "NetcoreInput")]
pub(super) struct InputChannel {}

impl Subobject for InputChannel {}

#[rpcs]
impl InputChannel {
    #[rpc(server, keep_body)]
    pub(super) fn submit(&mut self, ctx: &mut Ctx<Self>, pawn: NetId, batch: InputBatch) {
        let sender = ctx.owning_connection(ctx.this());
        let queue =
            ctx.resource_mut::<PredictionInbox>().and_then(|inbox| inbox.queues.get_mut(&pawn));
        if let Some(queue) = queue.filter(|queue| Some(queue.connection) == sender) {
            queue.receive(batch);
        }
    }

    #[rpc(client)]
    pub(super) fn answer(&mut self, ctx: &mut Ctx<Self>, pawn: NetId, ack: InputAck) {
        let is_ours = ctx.world().role(pawn) == NetRole::AutonomousProxy;
        if let Some(inbox) = ctx.resource_mut::<PredictionInbox>().filter(|_| is_ours) {
            inbox.acks.insert(pawn, ack);
        }
    }
}

impl InputChannel {
    /// That of the player who owns `pawn`.
    pub(super) fn of(world: &World, pawn: NetId) -> Option<NetRef<Self>> {
        world.subobject(world.player_controller_of(pawn)?)
    }
}
