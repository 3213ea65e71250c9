//! The calls between a client that predicts and its server. They belong to a subobject of a player's
//! controller, and carry inputs as bytes, so that they serve every type of pawn.

use netcore_derive::{Replicate, rpcs};
use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{Ctx, Subobject, World, WorldInternals};

use super::messages::{ClientStatus, InputBatch, ServerStatus};
use super::simulation::Simulation;
use super::time::TickNumber;

#[derive(Replicate, Default)]
#[replicated(name = "NetcoreInput", transient)]
pub(super) struct InputChannel {}

impl Subobject for InputChannel {}

#[rpcs]
impl InputChannel {
    /// A frame makes one call for each pawn, the first of them with the status.
    #[rpc(server, keep_body)]
    pub(super) fn submit(
        &mut self,
        ctx: &mut Ctx<Self>,
        status: Option<ClientStatus>,
        batch: Option<InputBatch>,
    ) {
        let channel = ctx.this();
        let Some(connection) = ctx.owning_connection(channel) else { return };
        ctx.with_resource(|world, simulation: &mut Simulation| {
            if let Some(status) = status {
                simulation.receive_status(world, connection, channel, &status);
            }
            if let Some(batch) = batch {
                simulation.receive_inputs(world, connection, &batch);
            }
        });
    }

    #[rpc(client)]
    pub(super) fn answer(&mut self, ctx: &mut Ctx<Self>, status: ServerStatus) {
        if let Some(simulation) = ctx.resource_mut::<Simulation>() {
            simulation.client.unread_status = Some(status);
        }
    }

    /// Says that the server has run `tick`. Reliable calls keep their order, so the client has heard of all
    /// spawns and effects up to it.
    #[rpc(client, reliable)]
    pub(super) fn reached(&mut self, ctx: &mut Ctx<Self>, tick: TickNumber) {
        if let Some(simulation) = ctx.resource_mut::<Simulation>() {
            simulation.client.settled = simulation.client.settled.max(tick.bounded());
        }
    }
}

impl InputChannel {
    /// On a client, the one that serves all its players. A replay has none.
    pub(super) fn of_client(world: &World) -> Option<NetRef<Self>> {
        world.subobject(world.first_local_player()?)
    }
}
