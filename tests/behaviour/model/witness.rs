//! Follows one client: works out what each send entitles it to, and checks what it then holds.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};

use super::calls::{Call, Expected, Underway};
use super::cast::{self, Entry, Rpc};
use super::rules::{Onlooker, Sight};
use super::scene::Scene;
use super::views::{History, Relevancy, Replica, View};
use super::{Checked, ensure};

/// How far a client is with the streamed level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(super) enum Loading {
    No,
    /// It has told the server so, before the call with this number.
    Told(u32),
    Known,
}

pub(super) struct Witness {
    pub(super) client: ClientId,
    pub(super) connection: ConnectionId,
    pub(super) controller: Option<NetId>,
    pub(super) is_replay: bool,
    pub(super) joined_at: Option<Duration>,
    /// How many more frames it stalls.
    pub(super) stall_left: u32,
    pub(super) has_left: bool,
    pub(super) loading: Loading,
    pub(super) histories: BTreeMap<NetId, History>,
    pub(super) to_server: Underway,
    pub(super) to_client: Underway,
    /// When the rules last made each actor relevant: perhaps, and for certain.
    last_seen: BTreeMap<NetId, [Option<Duration>; 2]>,
    playing: BTreeSet<NetId>,
}

impl Witness {
    pub(super) fn new(sim: &Sim, client: ClientId, is_replay: bool) -> Self {
        Self {
            client,
            connection: sim.connection(client),
            controller: None,
            is_replay,
            joined_at: None,
            stall_left: 0,
            has_left: false,
            loading: Loading::No,
            histories: BTreeMap::new(),
            to_server: Underway::default(),
            to_client: Underway::default(),
            last_seen: BTreeMap::new(),
            playing: BTreeSet::new(),
        }
    }

    pub(super) fn onlooker<'a>(&self, scene: &'a Scene) -> Onlooker<'a> {
        Onlooker { scene, connection: self.connection, controller: self.controller }
    }

    /// Whether the server takes a call on this object from the client.
    pub(super) fn may_call(&self, scene: &Scene, call: &Call) -> bool {
        let onlooker = self.onlooker(scene);
        scene.is_alive(call.target)
            && onlooker.owns(&scene.actors[&call.actor])
            && onlooker.sight_of_object(call.target) != Sight::Hidden
    }

    fn has_level(&self, scene: &Scene, actor: NetId) -> Relevancy {
        match self.loading {
            Loading::No if scene.actors[&actor].is_streamed => Relevancy::No,
            Loading::Told(_) if scene.actors[&actor].is_streamed => Relevancy::Perhaps,
            _ => Relevancy::Yes,
        }
    }

    fn relevancy(
        &mut self,
        scene: &Scene,
        actor: NetId,
        now: Duration,
        grace: Duration,
    ) -> Relevancy {
        let (facts, onlooker) = (&scene.actors[&actor], self.onlooker(scene));
        if facts.settings.is_local || scene.tear_offs.get(&actor).is_some_and(|&at| at < now) {
            self.last_seen.remove(&actor);
            return Relevancy::No;
        }
        let last_seen = self.last_seen.entry(actor).or_default();
        let levels = [self.loading != Loading::No, self.loading == Loading::Known];
        for (last, has_level) in last_seen.iter_mut().zip(levels) {
            *last = onlooker.sees(actor, has_level).then_some(now).or(*last);
        }
        let slack = if grace.is_zero() { grace } else { 2 * Sim::FRAME };
        let relevancy = match last_seen.map(|last| last.max(facts.forced_at)) {
            [_, Some(at)] if now + slack <= at + grace => Relevancy::Yes,
            [Some(at), _] if now <= at + grace + slack => Relevancy::Perhaps,
            _ => Relevancy::No,
        };
        relevancy.min(self.has_level(scene, actor))
    }

    /// Notes what the send at `now`, with these calls, entitles the client to.
    pub(super) fn record(&mut self, scene: &Scene, calls: &[Call], now: Duration, grace: Duration) {
        let (onlooker, mut expected) = (self.onlooker(scene), Vec::new());
        for &actor in scene.actors.keys() {
            let by_rules = self.relevancy(scene, actor, now, grace);
            let (mut relevancy, first) = (by_rules, expected.len());
            for &call in calls.iter().filter(|call| call.actor == actor) {
                let reach = match call.rpc {
                    _ if onlooker.sight_of_object(call.target) == Sight::Hidden => Relevancy::No,
                    Rpc::Client | Rpc::ClientReliable if call.holder != self.controller => {
                        Relevancy::No
                    }
                    Rpc::Client | Rpc::ClientReliable => self.has_level(scene, actor),
                    _ if call.group.is_some_and(|group| !onlooker.is_in(group)) => Relevancy::No,
                    _ => by_rules,
                };
                if reach != Relevancy::No {
                    expected.push(Expected { call, is_excused: reach != Relevancy::Yes, view: 0 });
                }
                if call.rpc.is_reliable() {
                    relevancy = relevancy.max(reach.min(Relevancy::Perhaps));
                }
            }
            let history = self.histories.entry(actor).or_default();
            history.push(now, View::new(onlooker, actor, relevancy));
            let statics = scene.objects.iter().filter(|(_, it)| it.actor == actor && it.is_static);
            history.statics.extend(statics.map(|(&id, _)| id));
            for Expected { call, view, .. } in &mut expected[first..] {
                *view = history.views.len() - 1;
                let lineage = scene.lineage(call.target).filter(|_| call.rpc.is_reliable());
                history.called.extend(lineage.map(|(id, _)| id));
            }
        }
        expected.sort_by_key(|expected| expected.call.number);
        expected.into_iter().for_each(|expected| self.to_client.expect(expected));
    }

    /// Checks the callbacks of the client's last frame, and its copies after that.
    pub(super) fn check(&mut self, world: &mut World, scene: &Scene) -> Checked {
        for entry in cast::take_diary(world) {
            self.check_entry(entry, scene)?;
        }
        let mut present = BTreeSet::new();
        for actor in world.actors() {
            let Some(copy) = Replica::read(world, actor) else {
                ensure!(Some(actor) == self.controller, "it has another's controller, {actor}");
                continue;
            };
            present.extend(copy.objects.keys());
            let history = self.histories.entry(actor).or_default();
            history.advance(world, copy).map_err(|why| format!("{actor}: {why}"))?;
        }
        ensure!(present == self.playing, "it has {present:?}, but {:?} are in play", self.playing);
        Ok(())
    }

    fn check_entry(&mut self, entry: Entry, scene: &Scene) -> Checked {
        match entry {
            Entry::Began(id) => ensure!(self.playing.insert(id), "{id} began twice"),
            Entry::Ended(id, reason) => {
                ensure!(self.playing.remove(&id), "{id} ended without having begun");
                let Some(history) = self.histories.get_mut(&id) else { return Ok(()) };
                let has_cause = match reason {
                    EndPlay::Destroyed => !scene.is_alive(id) || scene.tear_offs.contains_key(&id),
                    EndPlay::NoLongerRelevant => {
                        history.since(history.floor).any(|view| view.relevancy != Relevancy::Yes)
                    }
                    _ => self.has_left,
                };
                ensure!(has_cause, "{id} ended as {reason:?} without cause");
                history.copy = None;
            }
            Entry::Ran { target, rpc, number, fields } => {
                ensure!(self.playing.contains(&target), "call {number} ran outside of play");
                let Expected { call, view, .. } = self.to_client.arrive(target, rpc, number)?;
                if rpc.is_reliable() {
                    let history = self.histories.get_mut(&call.actor).unwrap();
                    let is_new = history.since(view).any(|it| it.agrees(target, &fields).is_ok());
                    ensure!(is_new, "{call:?} ran on a state from before it: {fields:?}");
                    history.called_at = history.called_at.max(view);
                }
            }
        }
        Ok(())
    }
}
