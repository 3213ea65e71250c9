//! The two calls of prediction. They carry inputs and states as bytes, so that one subobject of a
//! player's controller serves every type of pawn.

use std::collections::BTreeMap;

use super::queue::InputQueue;
use crate::movement::ViewTime;
use crate::movement::timeline::Teleports;
use crate::{Ctx, NetId, NetRef, NetRole, NetValue, Replicate, Subobject, World, rpcs};

pub(super) const MAX_INPUT_BYTES: usize = 256;
pub(super) const MAX_RUNS: usize = 256;
pub(super) const LONGEST_RUN: u8 = 16;
pub(super) const MAX_AGE: u16 = 1023;

/// Steps in a row with the same input.
#[derive(NetValue, Debug, Clone)]
pub(super) struct Run {
    #[net(max_len = MAX_INPUT_BYTES)]
    pub(super) input: Vec<u8>,
    #[net(range = 1..=LONGEST_RUN)]
    pub(super) steps: u8,
    /// How many milliseconds its first step's view lies before the batch's.
    #[net(range = 0..=MAX_AGE)]
    pub(super) age: u16,
}

/// The recent inputs that the server is not known to have.
#[derive(NetValue, Debug, Clone)]
pub(super) struct Batch {
    /// The number of the first step.
    pub(super) first: u64,
    pub(super) view: ViewTime,
    #[net(max_len = MAX_RUNS)]
    pub(super) runs: Vec<Run>,
}

/// The server's state after the steps before `done`.
#[derive(NetValue, Debug, Clone)]
pub(super) struct Verdict {
    pub(super) done: u64,
    /// How many further inputs the server has.
    pub(super) queued: u8,
    /// How many of those it has lately never needed.
    pub(super) surplus: u8,
    pub(super) teleports: Teleports,
    pub(super) state: Vec<u8>,
}

/// What the calls have left for the pawns' next steps, as a resource.
#[derive(Default)]
pub(super) struct Mail {
    pub(super) queues: BTreeMap<NetId, InputQueue>,
    pub(super) verdicts: BTreeMap<NetId, Verdict>,
}

#[derive(Replicate, Default)]
pub(super) struct InputChannel {}

impl Subobject for InputChannel {}

#[rpcs]
impl InputChannel {
    #[rpc(server)]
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
        world.subobject(world.player_root_of(pawn)?)
    }
}
