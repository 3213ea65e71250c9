//! Every third reliable call goes another way than the rest: as an RPC of a trait, in a named channel,
//! and with a reply unless it is a multicast.

use netcore::prelude::*;

use super::types::{self, Rpc};

/// Whether the call goes that way.
pub(crate) fn is_side_call(rpc: Rpc, number: u32) -> bool {
    rpc.is_reliable() && number % 3 == 1
}

/// Each reply is the number of its call.
#[rpcs]
pub(crate) trait SideCalls {
    fn note_call(&self, ctx: &mut Ctx<Self>, rpc: Rpc, number: u32)
    where
        Self: Sized;

    #[rpc(server, reliable, channel = "side")]
    fn order(&mut self, ctx: &mut Ctx<Self>, number: u32, _padding: String) -> u32 {
        self.note_call(ctx, Rpc::ServerReliable, number);
        number
    }

    #[rpc(client, reliable, channel = "side")]
    fn tell(&mut self, ctx: &mut Ctx<Self>, number: u32, _padding: String) -> u32 {
        self.note_call(ctx, Rpc::ClientReliable, number);
        number
    }

    #[rpc(multicast, reliable, channel = "side")]
    fn shout(&mut self, ctx: &mut Ctx<Self>, number: u32, _padding: String) {
        self.note_call(ctx, Rpc::MulticastReliable, number);
    }
}

/// A resource with the responses that a machine has been given, each with the number of its call.
#[derive(Default)]
pub(crate) struct Responses(pub(crate) Vec<(u32, Response<u32>)>);

/// As [`types::call`], by the way that the call's number decides.
pub(crate) fn call(
    world: &mut World,
    id: NetId,
    group: Option<Group>,
    rpc: Rpc,
    number: u32,
    padding: String,
) -> Dispatch {
    let Some(target) = world.cast::<dyn SideCalls>(id).filter(|_| is_side_call(rpc, number)) else {
        return types::call(world, id, group, rpc, number, padding);
    };
    let senders = match group {
        Some(group) => world.rpc_to_group(target, group),
        None => world.rpc(target),
    };
    let response = match rpc {
        Rpc::ServerReliable => senders.order(number, padding),
        Rpc::ClientReliable => senders.tell(number, padding),
        _ => return senders.shout(number, padding),
    };
    let dispatch = response.dispatch();
    let mut responses = world.remove_resource::<Responses>().unwrap_or_default();
    responses.0.push((number, response));
    world.insert_resource(responses);
    dispatch
}
