//! Makes random calls in both directions, and checks those that run on the server.

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use crate::breach::{Checked, Guarantee, uphold};
use crate::chance::{self, one_of, pick};
use crate::game::cast::{self, Rpc};
use crate::game::diary::Ran;
use crate::game::maps;
use crate::model::calls::{Call, Expected};
use crate::model::witness::Streaming;
use crate::tally::Event;

impl Run {
    fn new_call(&mut self, rpc: Rpc, (target, actor): (NetId, NetId), map: Option<NetId>) -> Call {
        self.call_count += 1;
        Call { number: self.call_count - 1, rpc, target, actor, group: None, holder: None, map }
    }

    pub(super) fn call_from_the_server(&mut self, target: NetId, rng: &mut Rng) {
        use Rpc::{Client, ClientReliable, Multicast, MulticastReliable};
        let rpcs = one_of(rng, [[Client, ClientReliable], [Multicast, MulticastReliable]]);
        let rpc = rpcs[usize::from(rng.u8(..3) > 0)];
        let actor = self.scene.objects[&target].actor;
        let mut call = self.new_call(rpc, (target, actor), self.scene.map);
        let facts = &self.scene.actors[&actor];
        call.holder = self.scene.connection_of(facts);
        call.group = (rng.u8(..6) == 0).then(|| chance::group(rng));
        let arguments = (call.number, chance::text(rng));
        let dispatch = cast::call(self.sim.server(), (target, call.group), rpc, arguments);
        let is_torn_off = self.scene.tear_offs.get(&actor).is_some_and(|&at| at < self.next_send());
        if !facts.settings.is_local && !is_torn_off {
            self.calls.push(call);
        }
        self.tell(format!("{call:?} is {dispatch}"));
    }

    pub(super) fn call_from_a_client(&mut self, rng: &mut Rng) {
        let visitor = &self.visitors[self.any_visitor(rng)];
        let Some(connection) = self.open_connection(visitor) else { return };
        let client = visitor.client;
        let world = self.sim.client_ref(visitor.client);
        let is_callable = |id: NetId| world.is_locally_owned(id) && !world.has_authority(id);
        let owned = self.scene.objects.iter().filter(|(id, _)| is_callable(**id));
        let Some(ids) = pick(rng, owned.map(|(&id, it)| (it.birth, (id, it.actor)))) else {
            return;
        };
        // It is lost if it is for a map that the server has left.
        let map = maps::visit(world);
        let is_excused = match map {
            Some(_) => map != self.scene.map,
            None => self.witnesses[&connection].maps_behind > 1,
        };
        let rpc = one_of(rng, [Rpc::Server, Rpc::ServerReliable]);
        for _ in 0..rng.u8(1..4) {
            let call = self.new_call(rpc, ids, map);
            let arguments = (call.number, chance::text(rng));
            cast::call(self.sim.client(client), (call.target, None), rpc, arguments);
            let witness = self.witnesses.get_mut(&connection).unwrap();
            witness.to_server.expect(Expected { call, is_excused, view: 0 });
            self.tell(format!("{client:?} makes {call:?}"));
        }
    }

    /// The server drops a call whose caller has no right to it when it arrives, which may be now.
    pub(super) fn excuse_calls_without_right(&mut self) {
        for witness in self.witnesses.values_mut() {
            for at in 0..witness.to_server.reliable.len() {
                let may_call = witness.may_call(&self.scene, &witness.to_server.reliable[at].call);
                witness.to_server.reliable[at].is_excused |= !may_call;
            }
        }
    }

    pub(super) fn check_server_call(&mut self, ran: &Ran) -> Checked {
        let number = ran.number;
        let scene = &self.scene;
        if !matches!(ran.rpc, Rpc::Server | Rpc::ServerReliable) {
            return Ok(());
        }
        let caller = self.witnesses.values_mut().find(|it| it.to_server.knows(number));
        let caller =
            caller.ok_or_else(|| Guarantee::CallOrder.breach("a call that nobody made ran"))?;
        let call = caller.to_server.arrive(ran)?.call;
        // A player's last calls run in the frame in which they go.
        let had_right = caller.may_call(scene, &call) || scene.news.has_turnover;
        uphold!(Ownership, had_right, "{call:?} had no right to run");
        if ran.rpc.is_reliable() && matches!(caller.streaming, Streaming::Told(it) if it <= number)
        {
            caller.streaming = Streaming::Known;
        }
        self.tally.count(Event::CallToServer);
        Ok(())
    }
}
