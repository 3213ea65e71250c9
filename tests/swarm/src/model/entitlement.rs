//! Works out what each send entitles one client to.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Sim;

use super::calls::{Call, Expected};
use super::client::{ClientModel, Streaming};
use super::rules::{Audience, Viewpoint, Visibility};
use super::server::ServerModel;
use super::views::{Relevancy, Replica, View};
use crate::game::types::Rpc;

/// One send of the server's.
#[derive(Clone, Copy)]
pub(crate) struct ServerSend<'a> {
    pub(crate) server_model: &'a ServerModel,
    /// The calls that were made since the last send.
    pub(crate) calls: &'a [Call],
    pub(crate) now: Duration,
    pub(crate) grace: Duration,
}

impl ServerSend<'_> {
    /// Whether the actor has stopped replicating, or was torn off before this send.
    fn is_frozen(&self, actor: NetId) -> bool {
        self.server_model.actors[&actor].settings.is_local
            || self.server_model.tear_offs.get(&actor).is_some_and(|&at| at < self.now)
    }
}

impl ClientModel {
    /// Whether the server takes a call on this object from the client.
    pub(crate) fn may_call(&self, server_model: &ServerModel, call: &Call) -> bool {
        let rules = self.rules(server_model);
        server_model.is_alive(call.target)
            && rules.owns(&server_model.actors[&server_model.objects[&call.target].actor])
            && rules.object_visibility(call.target) != Visibility::Hidden
    }

    /// Adds a first view of each level actor: the state in which every machine builds it.
    pub(crate) fn expect_built(&mut self, built: &[(NetId, Replica)]) {
        for (actor, copy) in built {
            self.histories.entry(*actor).or_default().push(Duration::ZERO, View::built(copy));
            self.built.insert(*actor, (copy.clone(), false));
        }
    }

    /// The server has left its map. What was on its way may be lost, except to a recording.
    pub(crate) fn leave_map(&mut self, server_model: &ServerModel, now: Duration) {
        self.is_playing = false;
        self.maps_behind += 1;
        self.held.clear();
        self.last_seen.clear();
        if self.audience != Audience::Recording {
            self.streaming = Streaming::No;
            self.to_client.excuse_all();
            self.to_server.excuse_all();
        }
        let rules = self.rules(server_model);
        for (&actor, history) in
            self.histories.iter_mut().filter(|(id, _)| server_model.is_alive(**id))
        {
            history.push(now, View::gap(rules, actor));
        }
    }

    /// Notes a send that the client does not get. Reliable `client` calls to it are held until it
    /// has loaded the map.
    pub(crate) fn miss(&mut self, send: ServerSend<'_>) {
        self.is_playing = false;
        let audience = Some(self.audience);
        let waits = |call: &&Call| {
            call.rpc == Rpc::ClientReliable && call.holder.map(Audience::Players) == audience
        };
        self.held.extend(send.calls.iter().filter(waits));
    }

    /// Notes what a send entitles the client to.
    pub(crate) fn record(&mut self, send: ServerSend<'_>) {
        let ServerSend { server_model, now, .. } = send;
        self.now = now;
        let is_arriving = !std::mem::replace(&mut self.is_playing, true);
        if is_arriving {
            self.arrived_at = Some(now);
            self.maps_behind = 0;
        }
        let mut calls = std::mem::take(&mut self.held);
        calls.retain(|it| {
            server_model.objects.contains_key(&it.target) && !send.is_frozen(it.actor)
        });
        let first_new = send.calls.first().map_or(u32::MAX, |call| call.number);
        calls.extend(send.calls);
        // A held call is dropped if its target has ended by the time of the client's arrival, which
        // lies within this frame. A playback jumps to the end of its first frame.
        let is_jump = is_arriving && self.audience == Audience::Recording;
        let may_be_lost = |call: &Call| {
            let ends = !server_model.is_alive(call.target)
                || server_model.tear_offs.contains_key(&call.actor);
            ends && (is_jump || call.number < first_new)
        };

        let rules = self.rules(server_model);
        let mut expected = Vec::new();
        let viewers = rules.viewers();
        for &actor in server_model.actors.keys() {
            let by_rules = self.relevancy(send, &viewers, actor);
            let mut relevancy = by_rules;
            let first = expected.len();
            for &call in calls.iter().filter(|call| call.actor == actor) {
                let reach = self.reach(server_model, call, by_rules);
                let reach = if may_be_lost(&call) { reach.min(Relevancy::Perhaps) } else { reach };
                if reach != Relevancy::No {
                    expected.push(Expected { call, is_excused: reach != Relevancy::Yes, view: 0 });
                }
                if call.rpc.is_reliable() {
                    relevancy = relevancy.max(reach.min(Relevancy::Perhaps));
                }
            }
            let history = self.histories.entry(actor).or_default();
            let last = history.views.last().map(|(_, view)| view.relevancy);
            let is_new = std::mem::take(&mut history.is_rebuilt) || is_arriving;
            if is_new || server_model.changes.concerns(actor) || last != Some(relevancy) {
                let view = View::new(rules, actor, relevancy);
                let objects = server_model.objects.iter().filter(|(_, it)| it.actor == actor);
                let is_sent =
                    |id: &NetId| by_rules == Relevancy::Yes && view.objects.contains_key(id);
                self.withheld.extend(objects.clone().map(|(&id, _)| id).filter(|id| !is_sent(id)));
                history.push(now, view);
                history.statics.extend(objects.filter(|(_, it)| it.is_static).map(|(&id, _)| id));
            }
            for Expected { call, view, .. } in &mut expected[first..] {
                *view = history.views.len() - 1;
                let lineage = server_model.lineage(call.target).filter(|_| call.rpc.is_reliable());
                history.called.extend(lineage.map(|(id, _)| id));
            }
        }
        expected.sort_by_key(|expected| expected.call.number);
        for expected in expected {
            self.to_client.expect(expected);
        }
    }

    /// Whether a call is sent to the client, given the relevancy of its actor.
    fn reach(&self, server_model: &ServerModel, call: Call, by_rules: Relevancy) -> Relevancy {
        let rules = self.rules(server_model);
        let is_owner = call.holder.map(Audience::Players) == Some(self.audience);
        match call.rpc {
            _ if rules.object_visibility(call.target) == Visibility::Hidden => Relevancy::No,
            Rpc::Client | Rpc::ClientReliable if !is_owner => Relevancy::No,
            Rpc::Client | Rpc::ClientReliable
                if server_model.changes.moved.contains(&call.target) =>
            {
                by_rules
            }
            Rpc::Client | Rpc::ClientReliable => self.has_level(server_model, call.actor),
            _ if call.group.is_some_and(|group| !rules.is_in(group)) => Relevancy::No,
            _ => by_rules,
        }
    }

    fn has_level(&self, server_model: &ServerModel, actor: NetId) -> Relevancy {
        match self.streaming {
            Streaming::No if server_model.actors[&actor].is_streamed => Relevancy::No,
            Streaming::Told(_) | Streaming::Unsure if server_model.actors[&actor].is_streamed => {
                Relevancy::Perhaps
            }
            _ => Relevancy::Yes,
        }
    }

    fn relevancy(
        &mut self,
        send: ServerSend<'_>,
        viewers: &[Viewpoint],
        actor: NetId,
    ) -> Relevancy {
        let ServerSend { server_model, now, grace, .. } = send;
        let rules = self.rules(server_model);
        if send.is_frozen(actor) {
            self.last_seen.remove(&actor);
            return Relevancy::No;
        }
        if self.audience == Audience::Recording {
            return if rules.is_public(actor) { Relevancy::Yes } else { Relevancy::No };
        }
        let sees = |has_level| viewers.iter().any(|&from| rules.sees(from, actor, has_level));
        let surely = sees(self.streaming == Streaming::Known);
        let perhaps = surely || (self.streaming != Streaming::No && sees(true));
        let last_seen = self.last_seen.entry(actor).or_default();
        for (last, is_seen) in last_seen.iter_mut().zip([perhaps, surely]) {
            if is_seen {
                *last = Some(now);
            }
        }
        let slack = if grace.is_zero() { grace } else { 2 * Sim::FRAME };
        let relevancy = match last_seen.map(|last| last.max(server_model.actors[&actor].forced_at))
        {
            [_, Some(at)] if now + slack <= at + grace => Relevancy::Yes,
            [Some(at), _] if now <= at + grace + slack => Relevancy::Perhaps,
            _ => Relevancy::No,
        };
        // If it ended after its parent, in one frame, it may have been out of view in between.
        let has_ended = |id| server_model.actors.contains_key(&id) && !server_model.is_alive(id);
        let was_detached =
            has_ended(actor) && server_model.actors[&actor].links.parent.is_some_and(has_ended);
        let most = if was_detached { Relevancy::Perhaps } else { Relevancy::Yes };
        relevancy.min(most).min(self.has_level(server_model, actor))
    }
}
