//! Decides which of the server's actors a client predicts.
//!
//! A predicted actor is drawn in the client's present, and any other in the server's past. When an actor
//! changes sides by distance or by its settings, both are worked out for a while, and what is drawn blends
//! from the one to the other.

use netcore_runtime::wire::SpawnKey;
use std::time::Duration;

use glam::Vec3;
use netcore_runtime::schema::FieldMask;
use netcore_runtime::world::{
    EndPlay, NetRole, ObjectHandle, PredictionAccess, PredictionView, StateKind, World,
    WorldInternals,
};
use smallvec::SmallVec;

use super::History;
use super::mistakes::Mistake;
use crate::movement::prediction::Rules;
use crate::movement::prediction::input::{InputLog, TickInput};
use crate::movement::prediction::members::{Driver, Member, Side};
use crate::movement::prediction::server::Original;
use crate::movement::prediction::simulation::Simulation;
use crate::movement::prediction::stamp::Predictors;
use crate::movement::prediction::time::TickNumber;
use crate::movement::ticked::{Handback, visit_ticked};

/// How long that blend takes. The two moments lie about half of this apart on a slow link, so an actor
/// never seems to go backwards.
const BLEND_TIME: Duration = Duration::from_millis(750);
/// An actor that is predicted within a distance stays so up to this multiple of it.
const HYSTERESIS: f32 = 1.2;

/// The server's newest word on a predicted actor.
#[derive(Debug, Clone, Copy)]
pub(super) struct Confirmed {
    /// The tick for which its objects' `server_state` holds.
    pub(super) tick: TickNumber,
    /// That tick has destroyed it.
    pub(super) is_destroyed: bool,
}

/// What the server's newest word means for a prediction.
#[derive(Debug, Clone, PartialEq)]
pub(super) enum Verdict {
    Right,
    /// The client has nothing to compare it with, and must simulate on from it.
    New,
    Wrong(Mistake),
}

/// What is kept of a spawn by this client, to make it again in a replay.
pub(in crate::movement::prediction) struct PredictedSpawn {
    pub(in crate::movement::prediction) tick: TickNumber,
    pub(in crate::movement::prediction) spawner: SpawnKey,
    /// The state of the value that was spawned, and of each object after `begin_play`.
    pub(in crate::movement::prediction) given: Vec<u64>,
    pub(in crate::movement::prediction) begun: Vec<(ObjectHandle, Vec<u64>)>,
}

pub(in crate::movement::prediction) struct PredictedCopy {
    /// It is simulated in the ticks after this one.
    pub(in crate::movement::prediction) since: TickNumber,
    pub(in crate::movement::prediction) destroyed_at: Option<TickNumber>,
    pub(in crate::movement::prediction) spawn: Option<PredictedSpawn>,
    /// `None` for a spawn that the server has yet to send.
    pub(super) confirmed: Option<Confirmed>,
    /// The tick in its stamp, which can be older than the history.
    pub(super) stamped: TickNumber,
    /// How often the server has answered this client while it was asking for a newer stamp.
    pub(super) ignored_doubts: u8,
    /// Where the server has it.
    pub(super) server_location: Option<Vec3>,
    /// What that was before the last update.
    pub(super) earlier_server_location: Option<Vec3>,
    /// While a correction is made: where the old path was after a teleport that was not yet confirmed.
    pub(super) old_landing: Option<Vec3>,
    pub(super) verdict: Verdict,
    /// The history is the server's up to this tick.
    pub(super) trusted: TickNumber,
    /// Its present has changed in a replay, and what is drawn has yet to follow.
    pub(super) is_corrected: bool,
    /// The share of the prediction in what is drawn.
    pub(super) weight: f64,
    /// The server sends its ticks to this client even if that is not the owner.
    is_shared: bool,
}

impl PredictedCopy {
    fn new(since: TickNumber, weight: f64) -> Self {
        Self {
            since,
            destroyed_at: None,
            spawn: None,
            confirmed: None,
            stamped: TickNumber::default(),
            ignored_doubts: 0,
            server_location: None,
            earlier_server_location: None,
            old_landing: None,
            verdict: Verdict::Right,
            trusted: TickNumber::default(),
            is_corrected: false,
            weight,
            is_shared: false,
        }
    }

    pub(in crate::movement::prediction) fn of_spawn(spawn: PredictedSpawn) -> Self {
        let since = spawn.tick;
        Self { spawn: Some(spawn), ..Self::new(since, 1.0) }
    }

    pub(in crate::movement::prediction) fn is_from_server(&self) -> bool {
        self.confirmed.is_some()
    }
}

/// What decides whether this client predicts an actor.
struct Chooser<'a> {
    rules: &'a Rules,
    /// Where this client's pawns are. `None` while they show the server's state, which is of another moment.
    pawns: Option<SmallVec<[Vec3; 4]>>,
}

/// How an actor stands to this client.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
enum Claim {
    /// It is to be predicted as this client's own.
    Own,
    /// It is to be predicted, and would be without being this client's.
    Shared,
    /// It is this client's own, and is not to be predicted.
    OwnUnpredicted,
    None,
}

impl<'a> Chooser<'a> {
    fn new(simulation: &'a Simulation, world: &World) -> Self {
        let view = PredictionView::of(world);
        let possessed = world.player_controllers().filter_map(|(player, _)| world.pawn_of(player));
        let driven = simulation.members.iter().filter(|member| {
            member.pawn.as_ref().is_some_and(|pawn| matches!(pawn.driver, Driver::Autonomous(_)))
        });
        let pawns =
            possessed.filter_map(|pawn| view.find(pawn)).chain(driven.map(|member| member.actor));
        Self {
            rules: &simulation.rules,
            pawns: (!simulation.client.is_showing_server)
                .then(|| pawns.filter_map(|pawn| view.location(pawn)).collect()),
        }
    }

    fn claim(&self, world: &World, member: &Member) -> Claim {
        let view = PredictionView::of(world);
        let Some(stamp) = member.stamp(world) else {
            return if view.is_unconfirmed(member.actor) { Claim::Own } else { Claim::None };
        };
        let is_stepped =
            member.pawn.as_ref().is_some_and(|it| self.rules.pawns[it.kind].stepping.is_some());
        let is_own = match is_stepped {
            true => view.role(member.actor) == NetRole::AutonomousProxy,
            false => view.is_locally_owned(member.actor),
        };
        let is_frozen = member.frozen_at == Some(stamp.tick.bounded());
        let is_driven =
            member.pawn.is_some() && view.role(member.actor) == NetRole::AutonomousProxy;
        match stamp.predictors {
            // Nothing would ever correct it. A pawn goes on answering its player all the same.
            _ if is_frozen && !is_driven => Claim::None,
            Predictors::Everyone => Claim::Shared,
            Predictors::Within(distance) if is_own || self.is_near(view, member, distance) => {
                Claim::Shared
            }
            Predictors::Owner if is_own => Claim::Own,
            Predictors::Nobody if is_own => Claim::OwnUnpredicted,
            _ => Claim::None,
        }
    }

    /// A prediction starts by the server's place, so it must not end while that is near. A fast actor would
    /// otherwise change sides in every frame.
    fn is_near(&self, view: PredictionView<'_>, member: &Member, distance: f32) -> bool {
        let copy = member.predicted();
        let Some(pawns) = &self.pawns else { return copy.is_some() };
        let reach = if copy.is_some() { distance * HYSTERESIS } else { distance };
        let is_in_reach = |at: Vec3| pawns.iter().any(|pawn| pawn.distance(at) <= reach);
        view.location(member.actor).is_none_or(is_in_reach)
            || copy.and_then(|copy| copy.server_location).is_some_and(is_in_reach)
    }
}

impl Simulation {
    pub(super) fn has_anything_to_predict(&self, world: &World) -> bool {
        let chooser = Chooser::new(self, world);
        let is_copy = |member: &&Member| !matches!(member.side, Side::Original(_));
        self.members
            .iter()
            .filter(is_copy)
            .any(|member| chooser.claim(world, member) != Claim::None)
    }

    /// Starts and stops predictions, and moves the blends on by `dt`.
    pub(super) fn choose_predicted(&mut self, world: &mut World, dt: Duration) {
        let rules = self.rules.clone();
        let chooser = Chooser { rules: &rules, pawns: Chooser::new(self, world).pawns };
        let step = dt.div_duration_f64(BLEND_TIME);
        let mut has_changed = false;
        for member in
            self.members.iter_mut().filter(|member| !matches!(member.side, Side::Original(_)))
        {
            let role = PredictionView::of(world).role(member.actor);
            follow_role(member, role);
            let claim = chooser.claim(world, member);
            let is_wanted = matches!(claim, Claim::Own | Claim::Shared);
            let handback = match &mut member.side {
                _ if role == NetRole::Authority => Handback::KeepingValue,
                Side::Predicted(copy) if is_wanted => {
                    copy.weight = (copy.weight + step).min(1.0);
                    copy.is_shared = claim == Claim::Shared;
                    continue;
                }
                Side::Predicted(copy) if copy.is_shared || claim == Claim::OwnUnpredicted => {
                    copy.weight -= step;
                    if copy.weight > 0.0 && member.stamp.is_some() {
                        continue;
                    }
                    Handback::ToPlayback
                }
                Side::Predicted(copy) => Handback::Gliding {
                    trusted_until: self.tick.time_of(copy.trusted).as_secs_f64(),
                },
                Side::Watched if is_wanted => {
                    // A pawn must answer its new player at once, so it glides as after a correction.
                    // An actor that has just arrived has nothing to blend from.
                    let blends = role != NetRole::AutonomousProxy && has_been_played(world, member);
                    let weight = if blends { 0.0 } else { 1.0 };
                    let is_shared = claim == Claim::Shared;
                    member.side = Side::Predicted(PredictedCopy {
                        is_shared,
                        ..PredictedCopy::new(TickNumber::NEVER, weight)
                    });
                    self.client.take_server_state(
                        world,
                        &rules,
                        member,
                        self.newest,
                        &mut self.words,
                    );
                    has_changed = true;
                    continue;
                }
                _ => continue,
            };
            stop_predicting(world, member, handback, self.client.is_showing_server);
            if role == NetRole::Authority {
                member.side = Side::Original(Original::new(self.newest));
                member.is_active = true;
            }
            has_changed = true;
        }
        if has_changed {
            self.members.note_change();
            self.client.undisturbed_since = self.newest;
        }
    }

    /// Ends the predicted spawns that the server has not made.
    pub(super) fn refuse_spawns(&mut self, world: &mut World) {
        let unconfirmed = self.members.iter().filter_map(|member| {
            let spawn = member.predicted().filter(|copy| !copy.is_from_server())?.spawn.as_ref()?;
            Some((member.actor, spawn.tick))
        });
        self.client.unconfirmed_spawns = unconfirmed.clone().count();
        let refused: SmallVec<[_; 4]> =
            unconfirmed.filter(|&(_, tick)| tick <= self.client.settled).collect();
        for (actor, tick) in refused {
            let view = PredictionView::of(world);
            if let Some(actor) = view.refresh(actor).filter(|&actor| view.is_unconfirmed(actor)) {
                let name = view.type_of(actor).name();
                tracing::debug!(
                    "the server did not spawn the {name} that was predicted in tick {}",
                    tick.0
                );
                PredictionAccess::of(world).end_play(actor, EndPlay::Refused);
            }
        }
        self.update_members(world);
    }

    pub(in crate::movement::prediction) fn stop_all(&mut self, world: &mut World) {
        for member in self.members.iter_mut() {
            let trusted = member.predicted().map_or(self.newest, |copy| copy.trusted);
            let handback =
                Handback::Gliding { trusted_until: self.tick.time_of(trusted).as_secs_f64() };
            stop_predicting(world, member, handback, self.client.is_showing_server);
            for object in &member.objects {
                visit_ticked(world, object.handle, |field, _| field.forget_samples());
            }
        }
    }
}

fn has_been_played(world: &mut World, member: &Member) -> bool {
    let mut has_been_played = false;
    for object in &member.objects {
        visit_ticked(world, object.handle, |field, _| has_been_played |= field.has_been_played());
    }
    has_been_played
}

/// Gives a copy that takes inputs the driver that goes with its role.
fn follow_role(member: &mut Member, role: NetRole) {
    let Some(pawn) = &mut member.pawn else { return };
    pawn.driver = match (role, &pawn.driver) {
        (NetRole::AutonomousProxy, Driver::Autonomous(_))
        | (NetRole::SimulatedProxy, Driver::Relayed) => return,
        (NetRole::AutonomousProxy, _) => Driver::Autonomous(InputLog::default()),
        (NetRole::Authority, _) => Driver::Local,
        _ => Driver::Relayed,
    };
    pawn.input = TickInput::default();
}

/// `has_server_values` says that the fields have what the server last sent.
fn stop_predicting(
    world: &mut World,
    member: &mut Member,
    handback: Handback,
    has_server_values: bool,
) {
    if member.predicted().is_none() {
        return;
    }
    tracing::trace!(object = %member.actor.id(), ?handback, "prediction stops");
    PredictionAccess::of(world).set_withheld(member.actor, false);
    for object in &mut member.objects {
        let state = std::mem::take(&mut object.server_state);
        if !has_server_values && !matches!(handback, Handback::KeepingValue) {
            PredictionAccess::of(world).load(
                object.handle,
                StateKind::Predicted,
                &state,
                FieldMask::ALL,
            );
        }
        visit_ticked(world, object.handle, |field, _| field.stop_predicting(handback));
        PredictionAccess::of(world).resume_playback(object.handle);
        PredictionAccess::of(world).mark(object.handle);
        object.history = History::default();
    }
    member.side = Side::Watched;
    member.is_active = false;
}
