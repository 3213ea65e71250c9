//! Works out what each send entitles one client to.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Sim;

use super::calls::{Call, Expected};
use super::rules::{Audience, Sight, Viewpoint};
use super::scene::Scene;
use super::views::{Relevancy, Replica, View};
use super::witness::{Streaming, Witness};
use crate::game::cast::Rpc;

/// One send of the server's.
#[derive(Clone, Copy)]
pub(crate) struct Sending<'a> {
    pub(crate) scene: &'a Scene,
    /// Those that were made since the last.
    pub(crate) calls: &'a [Call],
    pub(crate) now: Duration,
    pub(crate) grace: Duration,
}

impl Sending<'_> {
    fn is_frozen(&self, actor: NetId) -> bool {
        self.scene.actors[&actor].settings.is_local
            || self.scene.tear_offs.get(&actor).is_some_and(|&at| at < self.now)
    }
}

impl Witness {
    /// Whether the server takes a call on this object from the client.
    pub(crate) fn may_call(&self, scene: &Scene, call: &Call) -> bool {
        let onlooker = self.onlooker(scene);
        scene.is_alive(call.target)
            && onlooker.owns(&scene.actors[&call.actor])
            && onlooker.sight_of_object(call.target) != Sight::Hidden
    }

    /// Tells it of level actors, as every machine builds them.
    pub(crate) fn expect_built(&mut self, built: &[(NetId, Replica)]) {
        for (actor, copy) in built {
            self.histories.entry(*actor).or_default().push(Duration::ZERO, View::built(copy));
        }
    }

    /// The server has left its map. What was on its way may be lost, except to a recording.
    pub(crate) fn leave_map(&mut self, scene: &Scene, now: Duration) {
        self.is_playing = false;
        self.maps_behind = self.maps_behind + 1;
        self.held.clear();
        self.last_seen.clear();
        if self.audience != Audience::Recording {
            self.streaming = Streaming::No;
            self.to_client.excuse_all();
            self.to_server.excuse_all();
        }
        let onlooker = self.onlooker(scene);
        for (&actor, history) in self.histories.iter_mut().filter(|(id, _)| scene.is_alive(**id)) {
            history.push(now, View::gap(onlooker, actor));
        }
    }

    /// Notes a send that passes the client by. Its own reliable calls wait until it has loaded.
    pub(crate) fn miss(&mut self, sending: Sending<'_>) {
        self.is_playing = false;
        let audience = Some(self.audience);
        let waits = |call: &&Call| {
            call.rpc == Rpc::ClientReliable && call.holder.map(Audience::Players) == audience
        };
        self.held.extend(sending.calls.iter().filter(waits));
    }

    /// Notes what a send entitles the client to.
    pub(crate) fn record(&mut self, sending: Sending<'_>) {
        let Sending { scene, now, .. } = sending;
        let is_arriving = !std::mem::replace(&mut self.is_playing, true);
        if is_arriving {
            self.arrived_at = Some(now);
            self.maps_behind = 0;
        }
        let mut calls = std::mem::take(&mut self.held);
        calls.retain(|it| scene.objects.contains_key(&it.target) && !sending.is_frozen(it.actor));
        let first_new = sending.calls.first().map_or(u32::MAX, |call| call.number);
        calls.extend(sending.calls);
        // A held call is dropped if its target has ended by the time of the client's arrival, which
        // lies within this frame. A playback jumps to the end of its first frame.
        let is_jump = is_arriving && self.audience == Audience::Recording;
        let may_be_lost = |call: &Call| {
            let ends = !scene.is_alive(call.target) || scene.tear_offs.contains_key(&call.actor);
            ends && (is_jump || call.number < first_new)
        };

        let onlooker = self.onlooker(scene);
        let mut expected = Vec::new();
        let viewers = onlooker.viewers();
        for &actor in scene.actors.keys() {
            let by_rules = self.relevancy(sending, &viewers, actor);
            let mut relevancy = by_rules;
            let first = expected.len();
            for &call in calls.iter().filter(|call| call.actor == actor) {
                let reach = self.reach(scene, call, by_rules);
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
            if is_arriving || scene.news.concerns(actor) || last != Some(relevancy) {
                history.push(now, View::new(onlooker, actor, relevancy));
                let family = scene.objects.iter().filter(|(_, it)| it.actor == actor);
                history.statics.extend(family.filter(|(_, it)| it.is_static).map(|(&id, _)| id));
            }
            for Expected { call, view, .. } in &mut expected[first..] {
                *view = history.views.len() - 1;
                let lineage = scene.lineage(call.target).filter(|_| call.rpc.is_reliable());
                history.called.extend(lineage.map(|(id, _)| id));
            }
        }
        expected.sort_by_key(|expected| expected.call.number);
        for expected in expected {
            self.to_client.expect(expected);
        }
    }

    /// Whether a call is sent to the client, given the relevancy of its actor.
    fn reach(&self, scene: &Scene, call: Call, by_rules: Relevancy) -> Relevancy {
        let onlooker = self.onlooker(scene);
        let is_owner = call.holder.map(Audience::Players) == Some(self.audience);
        match call.rpc {
            _ if onlooker.sight_of_object(call.target) == Sight::Hidden => Relevancy::No,
            Rpc::Client | Rpc::ClientReliable if !is_owner => Relevancy::No,
            Rpc::Client | Rpc::ClientReliable => self.has_level(scene, call.actor),
            _ if call.group.is_some_and(|group| !onlooker.is_in(group)) => Relevancy::No,
            _ => by_rules,
        }
    }

    fn has_level(&self, scene: &Scene, actor: NetId) -> Relevancy {
        match self.streaming {
            Streaming::No if scene.actors[&actor].is_streamed => Relevancy::No,
            Streaming::Told(_) if scene.actors[&actor].is_streamed => Relevancy::Perhaps,
            _ => Relevancy::Yes,
        }
    }

    fn relevancy(
        &mut self,
        sending: Sending<'_>,
        viewers: &[Viewpoint],
        actor: NetId,
    ) -> Relevancy {
        let Sending { scene, now, grace, .. } = sending;
        let onlooker = self.onlooker(scene);
        if sending.is_frozen(actor) {
            self.last_seen.remove(&actor);
            return Relevancy::No;
        }
        if self.audience == Audience::Recording {
            return if onlooker.is_public(actor) { Relevancy::Yes } else { Relevancy::No };
        }
        let sees = |has_level| viewers.iter().any(|&from| onlooker.sees(from, actor, has_level));
        let surely = sees(self.streaming == Streaming::Known);
        let perhaps = surely || (matches!(self.streaming, Streaming::Told(_)) && sees(true));
        let last_seen = self.last_seen.entry(actor).or_default();
        for (last, is_seen) in last_seen.iter_mut().zip([perhaps, surely]) {
            *last = is_seen.then_some(now).or(*last);
        }
        let slack = if grace.is_zero() { grace } else { 2 * Sim::FRAME };
        let relevancy = match last_seen.map(|last| last.max(scene.actors[&actor].forced_at)) {
            [_, Some(at)] if now + slack <= at + grace => Relevancy::Yes,
            [Some(at), _] if now <= at + grace + slack => Relevancy::Perhaps,
            _ => Relevancy::No,
        };
        // If it ended after its parent, in one frame, it may have been out of view in between.
        let has_ended = |id| scene.actors.contains_key(&id) && !scene.is_alive(id);
        let was_detached =
            has_ended(actor) && scene.actors[&actor].links.parent.is_some_and(has_ended);
        let most = if was_detached { Relevancy::Perhaps } else { Relevancy::Yes };
        relevancy.min(most).min(self.has_level(scene, actor))
    }
}
