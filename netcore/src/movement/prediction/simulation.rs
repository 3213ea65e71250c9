//! One machine's ticks: what a frame does, and what one tick does.

use std::cell::RefCell;
use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::wire::NetId;
use netcore_runtime::world::{
    NetMode, NetRole, ObjectHandle, PredictionAccess, PredictionView, StateKind, World,
};

use super::client::ClientSide;
use super::effect::DueEffects;
use super::input::{LocalInputs, TickInput};
use super::members::{Driver, Member, Members, Pawn, Side};
use super::predict::DueSteps;
use super::refs::RefsCache;
use super::report::RollbackLog;
use super::server::ServerSide;
use super::shield::Shield;
use super::spawning::TickSpawns;
use super::time::{TickLength, TickNumber};
use super::{Rules, Tick};
use crate::movement::platform::RiderFrame;
use crate::movement::recording::StepTime;
use crate::movement::ticked::visit_ticked;

/// Why a tick runs.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Pass {
    /// Its time has come.
    First,
    /// A client's clock has jumped over it. Its pawns get no new input.
    Skipped,
    /// A client runs it again.
    Replay,
    /// A client runs it again only to see that the result is the same.
    Check,
}

impl Pass {
    #[inline]
    pub(super) fn is_replay(self) -> bool {
        matches!(self, Self::Replay | Self::Check)
    }
}

#[derive(Debug, Clone, Copy)]
pub(super) struct TickRun {
    pub(super) number: TickNumber,
    pub(super) pass: Pass,
}

/// What stays the same from tick to tick.
#[derive(Clone, Copy)]
pub(super) struct TickRules<'a> {
    pub(super) rules: &'a Rules,
    pub(super) tick: TickLength,
    /// Whether this machine has a screen.
    pub(super) is_drawn: bool,
}

/// A resource, from the start of a map to its end.
pub(super) struct Simulation {
    pub(super) rules: Arc<Rules>,
    pub(super) tick: TickLength,
    /// The last tick that has run.
    pub(super) newest: TickNumber,
    pub(super) members: Members,
    pub(super) refs: RefCell<RefsCache>,
    pub(super) spawns: TickSpawns,
    pub(super) due_effects: DueEffects,
    /// Only one of these two is in use.
    pub(super) server: ServerSide,
    pub(super) client: ClientSide,
    /// For the predicted fields of what is not simulated, and for all other fields.
    unsimulated: Shield,
    unpredicted: Shield,
    /// By [`ObjectHandle::index`]: the count of changes at which the object was found to need neither.
    unshielded_at: Vec<Option<u64>>,
    /// The world's count of changes when `members` were last brought up to date.
    population_changes: u64,
    /// Room for a list of actors, and for one object's state.
    pub(super) ids: Vec<NetId>,
    pub(super) words: Vec<u64>,
}

pub(super) fn start_map(world: &mut World) {
    let Some(rules) = Rules::of(world) else { return };
    let tick = rules.tick();
    PredictionAccess::of(world).watch_predictable(true);
    world.insert_resource(Simulation {
        rules,
        tick,
        newest: tick.covering(world.elapsed()),
        members: Members::default(),
        refs: RefCell::default(),
        spawns: TickSpawns::default(),
        due_effects: DueEffects::default(),
        server: ServerSide::default(),
        client: ClientSide::new(world.elapsed()),
        unsimulated: Shield::new(StateKind::Predicted),
        unpredicted: Shield::new(StateKind::Unpredicted),
        unshielded_at: Vec::new(),
        population_changes: 0,
        ids: Vec::new(),
        words: Vec::new(),
    });
}

/// Leaves every actor as the server last sent it, so that it can end or be carried like any other.
pub(super) fn end_map(world: &mut World) {
    if let Some(mut simulation) = world.remove_resource::<Simulation>() {
        simulation.update_members(world);
        simulation.stop_all(world);
    }
    PredictionAccess::of(world).watch_predictable(false);
    RollbackLog::forget_corrections(world, true);
}

/// Runs at the start of a frame's update, when the notifies and calls have run.
pub(super) fn start_frame(world: &mut World) {
    if !world.is_server() {
        world.with_resource(|world, simulation: &mut Simulation| {
            simulation.start_client_frame(world)
        });
    }
    LocalInputs::forget_outdated(world);
}

/// The system that runs a frame's ticks.
pub(super) fn run_frame(world: &mut World, dt: Duration) {
    world.with_resource(|world, simulation: &mut Simulation| match world.is_server() {
        true => simulation.run_server_frame(world, dt),
        false => simulation.run_client_frame(world, dt),
    });
}

impl TickRules<'_> {
    pub(super) fn of<'a>(rules: &'a Rules, tick: TickLength, world: &World) -> TickRules<'a> {
        TickRules { rules, tick, is_drawn: world.net_mode() != NetMode::DedicatedServer }
    }

    /// The moment for which a member's state holds after a tick. A pawn's own steps may be longer.
    pub(super) fn state_time(self, member: &Member, tick: TickNumber) -> StepTime {
        let stepping =
            member.pawn.as_ref().and_then(|pawn| self.rules.pawns[pawn.kind].stepping.as_ref());
        let (length, number) = match stepping {
            Some(stepping) => (stepping.length, stepping.last_step(self.tick, tick)),
            None => (self.tick, tick),
        };
        StepTime { time: length.time_of(number).as_secs_f64(), period: length.seconds() }
    }

    /// Notes a member's present state as the result of `tick`, for sending and for drawing.
    pub(super) fn add_samples(self, world: &mut World, member: &Member, tick: TickNumber) {
        let at = self.state_time(member, tick);
        for object in &member.objects {
            if self.is_drawn || PredictionView::of(world).is_marked(object.handle) {
                visit_ticked(world, object.handle, |field, _| field.add_sample(at, self.is_drawn));
            }
        }
    }

    /// Appends an object's rounded state to `out`. Its fields are rounded too, but for the state of a
    /// `Predict` in a game that has only those: a pawn stays exactly at the wall that stopped it, and is
    /// rounded before its next step.
    #[inline]
    pub(super) fn round_and_save(
        self,
        world: &mut World,
        pawn: Option<&Pawn>,
        object: ObjectHandle,
        out: &mut Vec<u64>,
    ) {
        let kind =
            pawn.filter(|_| !self.rules.is_shared()).map(|pawn| &self.rules.pawns[pawn.kind]);
        let kind = kind.filter(|kind| kind.type_id == PredictionView::of(world).type_id(object));
        match kind.and_then(|kind| kind.stepping.as_ref()) {
            Some(stepping) => (stepping.save_rounded)(world, object, out),
            None => PredictionAccess::of(world).round_and_save(object, out),
        }
    }

    /// Runs the steps that a `Predict` has in this tick, with the input that it has been given.
    pub(super) fn step_pawn(
        self,
        world: &mut World,
        member: &Member,
        run: TickRun,
        words: &mut Vec<u64>,
    ) {
        let Some(pawn) = &member.pawn else { return };
        let Some(stepping) = &self.rules.pawns[pawn.kind].stepping else { return };
        let due = DueSteps {
            pawn: member.actor,
            input: &pawn.input,
            done: stepping.last_step(self.tick, run.number.minus(1)),
            last: stepping.last_step(self.tick, run.number),
            // `Predict::stepped` is for the server and the owner.
            is_replay: run.pass.is_replay() || matches!(pawn.driver, Driver::Relayed),
            platforms: &self.rules.platforms,
        };
        if due.done < due.last && !self.rules.is_shared() {
            words.clear();
            PredictionAccess::of(world).round_and_save(member.actor, words);
        }
        (stepping.run)(world, &due);
    }

    /// Gives a pawn its input for a tick, and runs its steps.
    fn drive(self, world: &mut World, member: &mut Member, run: TickRun, words: &mut Vec<u64>) {
        let Some(pawn) = &mut member.pawn else { return };
        let stepping = self.rules.pawns[pawn.kind].stepping.as_ref();
        // A press must wait for a tick that has one of the pawn's steps.
        let has_step = stepping.is_none_or(|stepping| {
            stepping.last_step(self.tick, run.number)
                > stepping.last_step(self.tick, run.number.minus(1))
        });
        match (&mut pawn.driver, run.pass) {
            (Driver::Remote(_), _) => return self.drive_remote(world, member, run.number, words),
            (Driver::Relayed, _) | (Driver::Local, Pass::Replay | Pass::Check) => {}
            (Driver::Autonomous(log), Pass::Replay | Pass::Check) => {
                pawn.input = log.get(run.number).cloned().unwrap_or_default();
            }
            // That is what the server has run meanwhile, or will.
            (_, Pass::Skipped) if stepping.is_none() => {
                pawn.input.bytes.clone_from(&pawn.held.guess)
            }
            (_, Pass::Skipped) => pawn.input = TickInput::default(),
            (_, Pass::First) if has_step => {
                pawn.input = LocalInputs::take(world, member.actor.id())
            }
            (_, Pass::First) => {}
        }
        if let Driver::Autonomous(log) = &mut pawn.driver
            && !run.pass.is_replay()
        {
            log.push(run.number, pawn.input.clone());
        }
        let is_guessed_at = match &member.side {
            Side::Original(original) => original.is_input_relayed(),
            _ => stepping.is_none() && matches!(pawn.driver, Driver::Autonomous(_)),
        };
        if is_guessed_at && run.pass == Pass::First {
            pawn.held.note(&self.rules.pawns[pawn.kind], &pawn.input.bytes, self.tick.0);
        }
        if member.is_active {
            self.step_pawn(world, member, run, words);
        }
    }
}

impl Simulation {
    /// Brings the members up to date with the world's objects.
    #[inline]
    pub(super) fn update_members(&mut self, world: &mut World) {
        let view = PredictionView::of(world);
        let changes = view.population_changes();
        if std::mem::replace(&mut self.population_changes, changes) != changes {
            self.members.refresh(view, |member| self.client.note_ended(member, self.newest));
            RollbackLog::forget_corrections(world, false);
        }
        self.admit_new_members(world);
        self.members.sort();
    }

    pub(super) fn admit_new_members(&mut self, world: &mut World) {
        PredictionAccess::of(world).take_predictable(&mut self.ids);
        self.ids.dedup();
        let view = PredictionView::of(world);
        for actor in self.ids.drain(..).filter_map(|id| view.find(id)) {
            if let Some(member) = self.members.get_mut(view, actor) {
                member.find_objects(view);
                self.members.note_change();
                continue;
            }
            let member = Member::new(view, &self.rules, actor, self.newest);
            // A client can predict only what the server stamps.
            if member.is_active || member.stamp.is_some() {
                self.members.push(member);
            }
        }
    }

    /// Runs one tick, and keeps its results.
    pub(super) fn run_tick(&mut self, world: &mut World, run: TickRun) {
        let rules = self.rules.clone();
        let tick_rules = TickRules::of(&rules, self.tick, world);
        self.newest = self.newest.max(run.number);
        if !rules.pawns.is_empty() {
            for member in self.members.iter_mut() {
                tick_rules.drive(world, member, run, &mut self.words);
            }
        }
        for simulate in &rules.simulate {
            simulate(&mut Tick { world, simulation: self, run });
        }

        self.unsimulated.restore(world);
        self.spawns.end_tick(world);
        self.update_members(world);
        if !run.pass.is_replay() {
            self.record_originals(world, tick_rules, run.number);
        }
        if !world.is_server() {
            self.record_predictions(world, tick_rules, run);
        }
    }

    /// Call it after each series of ticks on a client.
    pub(super) fn undo_unpredicted_writes(&mut self, world: &mut World) {
        self.unpredicted.restore(world);
    }

    /// Call it before a client's tick writes to an object.
    #[inline]
    pub(super) fn protect(&mut self, world: &World, object: ObjectHandle, pass: Pass) {
        let changes = self.members.changes() + PredictionView::of(world).population_changes();
        if self.unshielded_at.get(object.index()) != Some(&Some(changes)) {
            self.shield(world, object, pass, changes);
        }
    }

    #[inline(never)]
    fn shield(&mut self, world: &World, object: ObjectHandle, pass: Pass, changes: u64) {
        let view = PredictionView::of(world);
        let member = self.members.get(view, view.actor_of(object));
        if !member.is_some_and(|member| member.is_active) {
            // A client's own actors are not rolled back, so only a tick's first run may change them.
            if pass.is_replay() || view.role(object) != NetRole::Authority {
                self.unsimulated.protect(world, object);
                self.unpredicted.protect(world, object);
            }
        } else if !view.has_state(object, StateKind::Unpredicted) {
            self.unshielded_at.resize(self.unshielded_at.len().max(object.index() + 1), None);
            self.unshielded_at[object.index()] = Some(changes);
        } else if member.and_then(Member::predicted).is_some_and(|copy| copy.is_from_server()) {
            self.unpredicted.protect(world, object);
        }
    }

    /// Runs the tick after the one that is due, if this frame has none and a pawn has a new input. The
    /// pawn then answers in this frame. Returns whether it ran.
    pub(super) fn run_early_tick(&mut self, world: &mut World, due: TickNumber) -> bool {
        let tick_rules = TickRules::of(&self.rules, self.tick, world);
        if self.newest != due || !tick_rules.is_drawn || !LocalInputs::has_news(world) {
            return false;
        }
        let is_drawn_late = |member: &Member| {
            member.pawn.as_ref().is_some_and(|pawn| matches!(pawn.driver, Driver::Remote(_)))
        };
        for member in
            self.members.iter().filter(|&member| member.is_active && !is_drawn_late(member))
        {
            for object in &member.objects {
                visit_ticked(world, object.handle, |field, _| field.cut_at_drawn());
            }
        }
        self.run_tick(world, TickRun { number: due.next(), pass: Pass::First });
        true
    }

    /// Runs the game code that waits for the end of a frame's ticks.
    pub(super) fn announce(&mut self, world: &mut World) {
        for stepping in self.rules.pawns.iter().filter_map(|pawn| pawn.stepping.as_ref()) {
            (stepping.announce)(world);
        }
        self.due_effects.run(world, &self.rules);
        self.update_members(world);
    }

    /// Keeps the riders that are drawn in the past on the platforms, which are drawn at `present`.
    pub(super) fn draw_riders(&mut self, world: &mut World, present: Duration, dt: Duration) {
        let Rules { platforms, pawns, .. } = &*self.rules;
        if platforms.is_empty() {
            return;
        }
        let present = present.as_secs_f64();
        let mut frame =
            RiderFrame { platforms, present, dt: dt.as_secs_f64(), riders: &mut self.ids };
        for stepping in pawns.iter().filter_map(|pawn| pawn.stepping.as_ref()) {
            (stepping.draw_riders)(world, &mut frame);
        }
        self.ids.clear();
    }
}
