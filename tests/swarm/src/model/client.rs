//! Follows one connection or recording, and checks what its client holds after each frame.

use std::collections::{BTreeMap, BTreeSet};
use std::time::Duration;

use netcore::prelude::*;

use super::calls::{Call, CallsInFlight, Expected};
use super::history::History;
use super::rules::{Audience, AudienceRules};
use super::server::ServerModel;
use super::views::{Relevancy, Replica};
use crate::breach::{Checked, Guarantee, uphold};
use crate::game::callback_log::{Callback, Ran};
use crate::game::maps;
use crate::game::types::Hero;
use crate::tally::{Event, Tally};

/// How far a client is with the streamed level.
#[derive(Debug, Clone, Copy, PartialEq)]
pub(crate) enum Streaming {
    No,
    /// The client has reported the level as loaded, before it made the call with this number.
    Told(u32),
    /// The server is certain to have got that report.
    Known,
    /// One end has unloaded the level, and the other may or may not have heard.
    Unsure,
}

/// The model of one client, for the life of one connection or recording.
pub(crate) struct ClientModel {
    pub(crate) audience: Audience,
    /// Whether the server sends the present map to the client.
    pub(crate) is_playing: bool,
    /// The time of the first send that the client got in its latest map.
    pub(crate) arrived_at: Option<Duration>,
    /// How many maps the server has left since then.
    pub(crate) maps_behind: u32,
    /// Whether either end has closed the connection.
    pub(crate) is_over: bool,
    pub(crate) streaming: Streaming,
    pub(crate) histories: BTreeMap<NetId, History>,
    pub(crate) to_server: CallsInFlight,
    pub(crate) to_client: CallsInFlight,
    /// The server's calls that wait until the client has loaded the map.
    pub(crate) held: Vec<Call>,
    /// When the rules last made each actor relevant: perhaps, and for certain.
    pub(super) last_seen: BTreeMap<NetId, [Option<Duration>; 2]>,
    /// Each level actor as it is built, and whether the client has built it.
    pub(super) built: BTreeMap<NetId, (Replica, bool)>,
    /// It has asked to unload the streamed level.
    pub(super) has_unloaded: bool,
    /// The subobjects that some send may have kept from the client.
    pub(super) withheld: BTreeSet<NetId>,
    /// The time of the last send.
    pub(super) now: Duration,
    /// The actor that each subobject was last seen in.
    actor_of: BTreeMap<NetId, NetId>,
    in_play: BTreeSet<NetId>,
    /// The target that each hero's last notify found, while that is there.
    resolved: BTreeMap<NetId, NetId>,
}

impl ClientModel {
    pub(crate) fn new(audience: Audience) -> Self {
        let has_every_level = audience == Audience::Recording;
        Self {
            audience,
            is_playing: false,
            arrived_at: None,
            maps_behind: 0,
            is_over: false,
            streaming: if has_every_level { Streaming::Known } else { Streaming::No },
            histories: BTreeMap::new(),
            to_server: CallsInFlight::default(),
            to_client: CallsInFlight::default(),
            held: Vec::new(),
            last_seen: BTreeMap::new(),
            built: BTreeMap::new(),
            has_unloaded: false,
            withheld: BTreeSet::new(),
            now: Duration::ZERO,
            actor_of: BTreeMap::new(),
            in_play: BTreeSet::new(),
            resolved: BTreeMap::new(),
        }
    }

    pub(crate) fn rules<'a>(&self, server_model: &'a ServerModel) -> AudienceRules<'a> {
        AudienceRules { server_model, audience: self.audience }
    }

    /// Checks the callbacks of the client's last frame.
    pub(crate) fn check_callbacks(
        &mut self,
        callbacks: &[Callback],
        server_model: &ServerModel,
        tally: &mut Tally,
    ) -> Checked {
        for entry in callbacks {
            match *entry {
                Callback::Began(id) => {
                    uphold!(Lifecycle, self.in_play.insert(id), "{id} began twice");
                    self.note_built(id, tally);
                }
                Callback::Ended(id, reason) => self.check_end(id, reason, server_model, tally)?,
                Callback::Ran(ref ran) => self.check_call(ran, tally)?,
                Callback::Resolved { hero, target: Some(target) } => {
                    tally.count(Event::ReferenceResolved);
                    self.resolved.insert(hero, target);
                }
                Callback::Resolved { hero, target: None } => _ = self.resolved.remove(&hero),
                Callback::RunnerBegan(_) | Callback::Stepped { .. } => {}
            }
        }
        Ok(())
    }

    fn check_end(
        &mut self,
        id: NetId,
        reason: EndPlay,
        server_model: &ServerModel,
        tally: &mut Tally,
    ) -> Checked {
        uphold!(Lifecycle, self.in_play.remove(&id), "{id} ended without having begun");
        self.resolved.retain(|&hero, &mut target| hero != id && target != id);
        self.actor_of.remove(&id);
        let Some(history) = self.histories.get_mut(&id) else {
            let has_cause = !server_model.is_alive(id)
                || self.withheld.contains(&id)
                || self.is_over
                || self.has_unloaded
                || server_model.has_travelled;
            uphold!(Lifecycle, has_cause, "{id} ended, although every send had it");
            return Ok(());
        };
        let is_gone = !server_model.is_alive(id) || server_model.tear_offs.contains_key(&id);
        let absences = || history.since(history.floor).filter(|it| it.relevancy != Relevancy::Yes);
        let has_cause = match reason {
            EndPlay::Destroyed => is_gone,
            EndPlay::NoLongerRelevant => absences().next().is_some(),
            EndPlay::Travel if is_gone => self.is_over || server_model.has_travelled,
            EndPlay::Travel => self.is_over || absences().any(|view| !view.is_gap),
            EndPlay::Unloaded => {
                server_model.streamed.contains(&id) && (is_gone || self.has_unloaded)
            }
            _ => self.is_over,
        };
        uphold!(Lifecycle, has_cause, "{id} ended as {reason:?} without cause");
        tally.add(Event::LeftRelevancy, reason == EndPlay::NoLongerRelevant);
        history.was_unloaded |= reason == EndPlay::Unloaded;
        history.copy = None;
        Ok(())
    }

    fn check_call(&mut self, ran: &Ran, tally: &mut Tally) -> Checked {
        let Ran { target, number, fields, .. } = ran;
        uphold!(Lifecycle, self.in_play.contains(target), "call {number} ran outside of play");
        let Expected { call, view, .. } = self.to_client.arrive(ran)?;
        if !call.rpc.is_reliable() {
            tally.count(Event::UnreliableToClient);
            return Ok(());
        }
        tally.count(Event::ReliableToClient);
        let called_at = self.histories[&call.actor].views[view].0;
        let has_moved_on =
            self.histories.values().filter(|it| it.moved.contains(target)).any(|it| {
                let mut later = it.views.iter().filter(|(at, _)| *at >= called_at);
                later.any(|(_, view)| view.agrees(*target, fields).is_ok())
            });
        let history = self.histories.get_mut(&call.actor).unwrap();
        let mismatches: Option<Vec<_>> =
            history.since(view).map(|it| it.agrees(*target, fields).err()).collect();
        if let Some(mismatches) =
            mismatches.filter(|_| !has_moved_on).map(|mismatches| mismatches.join("\n    "))
        {
            let why = format!("{call:?} ran on a state from before it\n    {mismatches}");
            return Err(Guarantee::StateBeforeCall.breach(why));
        }
        history.called_at = history.called_at.max(view);
        Ok(())
    }

    /// Checks the client's copies, after `check_callbacks` has seen the same frame.
    pub(crate) fn check_copies(
        &mut self,
        world: &World,
        server_model: &ServerModel,
        tally: &mut Tally,
    ) -> Checked {
        let map = maps::visit(world);
        let mut present = Vec::new();
        for actor in world.actors() {
            let known = self.histories.get(&actor).filter(|it| it.called_at <= it.floor);
            if !known.and_then(|it| it.copy.as_ref()).is_some_and(|it| it.is_current(world, actor))
            {
                let Some(copy) = Replica::read(world, actor) else { continue };
                for &part in copy.parents.keys() {
                    let before = self.actor_of.insert(part, actor);
                    tally.add(Event::MoveFollowed, before.is_some_and(|before| before != actor));
                }
                let mut history = self.histories.remove(&actor).unwrap_or_default();
                let advanced = history.advance(world, copy, &self.histories);
                self.histories.insert(actor, history);
                advanced.map_err(|breach| breach.context(actor))?;
                tally.count(Event::StateChecked);
            }
            present.extend(
                self.histories[&actor].copy.iter().flat_map(|it| it.objects.keys().copied()),
            );
            let is_of_this_map = map.is_some_and(|map| server_model.visits.contains(&(map, actor)));
            let may_be_here =
                is_of_this_map || server_model.carried.contains(&actor) || self.is_over;
            uphold!(Travel, may_be_here, "{actor} is not of the map of {map:?}");
        }
        present.sort_unstable();
        let is_paired = present.iter().eq(&self.in_play);
        uphold!(Lifecycle, is_paired, "it has {present:?}, but {:?} are in play", self.in_play);
        self.check_references(world)?;
        self.check_controllers(world, server_model)
    }

    /// Checks that every copy has ended, once the client has gone on to another world or lost its
    /// server between maps. Torn-off actors may remain, as they belong to the client.
    pub(crate) fn check_gone(&self, world: &World) -> Checked {
        let is_own = |id: NetId| !world.is_server() && world.has_authority(id);
        let left: Vec<_> = self.in_play.iter().filter(|&&id| !is_own(id)).collect();
        uphold!(Lifecycle, left.is_empty(), "{left:?} never ended");
        Ok(())
    }

    fn check_references(&self, world: &World) -> Checked {
        for (id, hero) in world.iter::<Hero>().filter(|&(id, _)| !world.has_authority(id)) {
            let Some(target) = hero.target.filter(|&it| world.contains(it)) else { continue };
            let is_told = self.resolved.get(&id.id()) == Some(&target);
            uphold!(References, is_told, "no notify has told {id:?} that {target} is there");
        }
        Ok(())
    }

    fn check_controllers(&self, world: &World, server_model: &ServerModel) -> Checked {
        for (controller, _) in world.iter::<PlayerController>() {
            let connection =
                server_model.players.get(&controller.id()).and_then(|it| it.connection);
            let is_own = connection.map(Audience::Players) == Some(self.audience);
            uphold!(Secrecy, is_own, "it has another's {controller:?}");
        }
        Ok(())
    }
}
