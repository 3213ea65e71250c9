//! Makes random calls in both directions, and checks those that run on the server.

use fastrand::Rng;
use netcore::prelude::*;

use super::Run;
use crate::breach::{Checked, Guarantee, uphold};
use crate::game::callback_log::Ran;
use crate::game::maps;
use crate::game::side_calls::{self, Responses, is_side_call};
use crate::game::types::Rpc;
use crate::model::calls::{Call, Expected};
use crate::model::client::Streaming;
use crate::random::{self, one_of, pick};
use crate::tally::Event;

impl Run {
    fn new_call(&mut self, rpc: Rpc, target: NetId, actor: NetId, map: Option<NetId>) -> Call {
        self.call_count += 1;
        Call { number: self.call_count - 1, rpc, target, actor, group: None, holder: None, map }
    }

    pub(super) fn call_from_the_server(&mut self, target: NetId, rng: &mut Rng) {
        use Rpc::{Client, ClientReliable, Multicast, MulticastReliable};
        let rpcs = one_of(rng, [[Client, ClientReliable], [Multicast, MulticastReliable]]);
        let rpc = rpcs[usize::from(rng.u8(..3) > 0)];
        let actor = self.server_model.objects[&target].actor;
        let mut call = self.new_call(rpc, target, actor, self.server_model.map);
        let actor_model = &self.server_model.actors[&actor];
        call.holder = self.server_model.connection_of(actor_model);
        call.group = (rng.u8(..6) == 0).then(|| random::group(rng));
        let padding = random::text(rng);
        let dispatch =
            side_calls::call(self.sim.server(), target, call.group, rpc, call.number, padding);
        let is_torn_off =
            self.server_model.tear_offs.get(&actor).is_some_and(|&at| at < self.next_send());
        if !actor_model.settings.is_local && !is_torn_off {
            self.calls.push(call);
        }
        self.log(format!("{call:?} is {dispatch}"));
    }

    pub(super) fn call_from_a_client(&mut self, rng: &mut Rng) {
        let machine = &self.machines[self.any_machine(rng)];
        let Some(connection) = self.open_connection(machine) else { return };
        let client = machine.client;
        let world = self.sim.client_ref(machine.client);
        let is_callable = |id: NetId| world.is_locally_owned(id) && !world.has_authority(id);
        let owned = self.server_model.objects.iter().filter(|(id, _)| is_callable(**id));
        let Some((target, actor)) = pick(rng, owned.map(|(&id, it)| (it.birth, (id, it.actor))))
        else {
            return;
        };
        // A call is lost if it is for a map that the server has left.
        let map = maps::visit(world);
        let is_excused = match map {
            Some(_) => map != self.server_model.map,
            None => self.client_models[&connection].maps_behind > 1,
        };
        let rpc = one_of(rng, [Rpc::Server, Rpc::ServerReliable]);
        for _ in 0..rng.u8(1..4) {
            let call = self.new_call(rpc, target, actor, map);
            let padding = random::text(rng);
            side_calls::call(self.sim.client(client), call.target, None, rpc, call.number, padding);
            let model = self.client_models.get_mut(&connection).unwrap();
            model.to_server.expect(Expected { call, is_excused, view: 0 });
            self.log(format!("{client:?} makes {call:?}"));
        }
    }

    /// The server drops a call whose caller has no right to it when it arrives, which may be now.
    pub(super) fn excuse_calls_without_right(&mut self) {
        for model in self.client_models.values_mut() {
            for at in 0..model.to_server.reliable.len() {
                let may_call =
                    model.may_call(&self.server_model, &model.to_server.reliable[at].call);
                model.to_server.reliable[at].is_excused |= !may_call;
            }
        }
    }

    /// At rest, every response has ended. One that has a value has its own.
    pub(super) fn check_responses_at_rest(&mut self) -> Checked {
        let mut all = vec![self.sim.server().remove_resource::<Responses>()];
        for machine in &self.machines {
            all.push(self.sim.client(machine.client).remove_resource());
        }
        for (number, mut response) in all.into_iter().flatten().flat_map(|responses| responses.0) {
            let result = response.try_take();
            let is_right = result.is_some_and(|it| it == Ok(number) || it.is_err());
            uphold!(Reply, is_right, "the response to call {number} has {result:?}");
            self.tally.count(if result == Some(Ok(number)) {
                Event::Reply
            } else {
                Event::NoReply
            });
        }
        Ok(())
    }

    pub(super) fn check_server_call(&mut self, ran: &Ran) -> Checked {
        let number = ran.number;
        let server_model = &self.server_model;
        if !matches!(ran.rpc, Rpc::Server | Rpc::ServerReliable) {
            return Ok(());
        }
        let caller = self.client_models.values_mut().find(|it| it.to_server.knows(number));
        let caller =
            caller.ok_or_else(|| Guarantee::CallOrder.breach("a call that nobody made ran"))?;
        let call = caller.to_server.arrive(ran)?.call;
        // A player's last calls run in the frame in which they go.
        let had_right =
            caller.may_call(server_model, &call) || server_model.changes.have_players_changed;
        uphold!(Ownership, had_right, "{call:?} had no right to run");
        let is_behind_level_report = ran.rpc.is_reliable() && !is_side_call(ran.rpc, number);
        if is_behind_level_report && matches!(caller.streaming, Streaming::Told(it) if it <= number)
        {
            caller.streaming = Streaming::Known;
        }
        self.tally.count(Event::CallToServer);
        Ok(())
    }
}
