//! The calls that carry an owner's values. They belong to a subobject of a player's controller, and
//! carry the values as bytes, so that they serve every field.

use netcore_derive::{NetValue, Replicate, rpcs};
use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{Ctx, Subobject, World, WorldInternals};
use smallvec::SmallVec;

use super::grant::{Grant, Revision, WireValue};
use super::playout::PlayoutClock;
use super::sending::Sender;
use super::server;

/// A value of an `Interpolated` goes in so many batches in a row, which makes up for lost ones.
pub(super) const REPEATS: usize = 3;
pub(super) const MAX_FIELDS: usize = 256;

#[derive(NetValue, Debug, Clone)]
pub(super) struct TimedValue {
    /// How many microseconds before the batch the owner had it.
    pub(super) age: u32,
    pub(super) value: WireValue,
}

/// The newest values of one field, oldest first.
#[derive(NetValue, Debug, Clone)]
pub(super) struct FieldValues {
    pub(super) grant: NetRef<Grant>,
    pub(super) revision: Revision,
    #[net(max_len = REPEATS)]
    pub(super) values: SmallVec<[TimedValue; REPEATS]>,
}

#[derive(NetValue, Debug, Clone)]
pub(super) struct Batch {
    /// The owner's game time, in microseconds.
    pub(super) sent: u64,
    /// How long it has lately been between batches, in milliseconds.
    pub(super) interval: u8,
    #[net(max_len = MAX_FIELDS)]
    pub(super) fields: Vec<FieldValues>,
}

/// How a batch has come.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Delivery {
    Unreliable,
    /// It may have been sent several times, so its lateness says little about the link.
    Reliable,
}

#[derive(Replicate, Default)]
#[replicated(name = "NetcoreOwnerChannel", transient)]
pub(super) struct OwnerChannel {
    /// On the server.
    pub(super) clock: PlayoutClock,
    /// On the client.
    pub(super) sender: Sender,
}

impl Subobject for OwnerChannel {}

#[rpcs]
impl OwnerChannel {
    /// Brings values as they are written.
    #[rpc(server, keep_body)]
    pub(super) fn submit(&mut self, ctx: &mut Ctx<Self>, batch: Batch) {
        self.receive(ctx, &batch, Delivery::Unreliable);
    }

    /// Brings the last values. The reply lets the client keep to one such call at a time, so that none
    /// pile up on a bad link.
    #[rpc(server, reliable, keep_body)]
    pub(super) fn commit(&mut self, ctx: &mut Ctx<Self>, batch: Batch) -> bool {
        self.receive(ctx, &batch, Delivery::Reliable);
        true
    }
}

impl OwnerChannel {
    fn receive(&mut self, ctx: &mut Ctx<Self>, batch: &Batch, delivery: Delivery) {
        let this = ctx.this();
        self.clock.note_arrival(batch, delivery);
        server::receive(ctx, this, batch);
    }

    /// On a client, the one that serves all its players. A replay has none.
    pub(super) fn of_client(world: &World) -> Option<NetRef<Self>> {
        world.subobject(world.first_local_player()?)
    }
}

pub(super) fn seconds(micros: u64) -> f64 {
    micros as f64 / 1e6
}
