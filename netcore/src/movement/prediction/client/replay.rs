//! Rolls back all that a client predicts, and runs the later ticks again.
//!
//! Rolling back only the actor that was wrong would leave the others standing in the replay, and break every
//! push and collision. The server's states hold for different ticks, so the replay starts at the oldest
//! that was wrong, and puts each in as it passes its tick.

use std::fmt;

use netcore_runtime::schema::{FieldDifference, FieldMask};
use netcore_runtime::world::{PredictionAccess, PredictionView, StateKind, World};

use super::copies::{Confirmed, Verdict};
use super::drawing::date_replayed_jumps;
use super::effects::EffectLog;
use super::reconcile::update_references;
use crate::movement::prediction::members::{Member, Side};
use crate::movement::prediction::simulation::{Pass, Simulation, TickRules, TickRun};
use crate::movement::prediction::time::{TickLength, TickNumber};

/// A resource that has a client run its ticks a second time in each frame, and panic if a result differs.
pub(crate) struct ReplayEveryTick;

/// Stops a test whose ticks give other results when they run again.
#[cold]
pub(in crate::movement::prediction) fn fail_check(tick: TickNumber, what: fmt::Arguments<'_>) -> ! {
    panic!(
        "tick {} ran twice from the same state and inputs, but {what}. So it depends on something that is \
         not rolled back: a field that is not `predicted`, a resource, the frame's time or a random number. \
         Keep such state in a predicted field or under `Game::rollback_state`, and use `Tick::time`",
        tick.0
    )
}

impl Simulation {
    /// Makes the corrections that are due, and then runs the ticks up to `skipped_to`, over which the clock
    /// has jumped.
    pub(super) fn roll_back(
        &mut self,
        world: &mut World,
        skipped_to: TickNumber,
        has_clock_jumped: bool,
    ) {
        self.check_if_asked(world);
        self.forgive_ended_subobjects(world);
        // The server may name any tick, however far ahead.
        let confirmed = self.members.iter().filter_map(|member| member.predicted()?.confirmed);
        let furthest = confirmed.map(|it| it.tick).max().unwrap_or_default();
        self.drop_ticks_before(world, furthest.minus(self.tick.count_in(self.rules.window())));
        let is_snap = self.snap_if_beyond_window();
        let doubted = self
            .members
            .iter()
            .filter_map(Member::predicted)
            .filter(|it| it.verdict != Verdict::Right);
        let ticks = doubted.filter_map(|copy| Some(copy.confirmed?.tick));
        let from = ticks.clone().min().map(|from| from.min(self.newest));
        let skipped_to = ticks.max().unwrap_or_default().max(skipped_to);

        let has_jumped = has_clock_jumped || skipped_to > self.newest;
        let is_redrawn = from.is_some() || has_jumped;
        if is_redrawn {
            self.prepare_corrections(world, from.unwrap_or(self.newest));
        }
        if let Some(from) = from {
            self.report_mistakes(world, from, is_snap);
            self.replay(world, from, Pass::Replay);
            let confirmed = self.members.iter().filter_map(|member| member.predicted()?.confirmed);
            self.client.undisturbed_since = confirmed.map(|it| it.tick).max().unwrap_or(from);
        }
        for number in self.newest.up_to(skipped_to) {
            self.run_tick(world, TickRun { number, pass: Pass::Skipped });
        }
        self.undo_unpredicted_writes(world);
        if is_redrawn {
            self.redraw_corrected(world, has_jumped);
        }
    }

    /// Runs the ticks again that had all that was known up to this frame, and compares their results.
    fn check_if_asked(&mut self, world: &mut World) {
        let checked_from = self.client.undisturbed_since.max(self.client.oldest);
        if checked_from < self.newest && world.resource::<ReplayEveryTick>().is_some() {
            self.replay(world, checked_from, Pass::Check);
            self.undo_unpredicted_writes(world);
        }
    }

    /// Has the wrong predictions start afresh in the present, if a replay would be too long.
    fn snap_if_beyond_window(&mut self) -> bool {
        let lead = self.tick.time_of(TickNumber(self.newest.since(self.client.heard)));
        let window = self.rules.window();
        let mut doubted = self
            .members
            .iter_mut()
            .filter_map(Member::predicted_mut)
            .filter(|it| it.verdict != Verdict::Right)
            .peekable();
        if doubted.peek().is_none() || lead <= window {
            self.client.is_snapping &= lead > window;
            return false;
        }
        if !std::mem::replace(&mut self.client.is_snapping, true) {
            tracing::warn!(
                "the server's states are {lead:.2?} old, which is beyond the rollback window of {window:?}. \
                 Until they are newer, this client snaps to them. `Game::rollback_window` sets the window"
            );
        }
        for confirmed in doubted.filter_map(|copy| copy.confirmed.as_mut()) {
            confirmed.tick = self.newest;
        }
        true
    }

    /// Puts everything back as it was after the tick `from`, and runs the later ticks again.
    fn replay(&mut self, world: &mut World, from: TickNumber, pass: Pass) {
        let _span = tracing::trace_span!("replay", from = from.0, to = self.newest.0).entered();
        let rules = TickRules::of(&self.rules, self.tick, world);
        self.client.effects.roll_back_to(from);
        self.client.external.load(world, &self.rules.external, from);
        let mut has_changed = false;
        for member in self.members.iter_mut() {
            let was_active = member.is_active;
            rewind(world, member, from);
            if pass == Pass::Replay
                && confirm(world, member, from, &mut self.client.effects, self.tick)
            {
                keep_state(
                    world,
                    rules,
                    member,
                    TickRun { number: from, pass },
                    self.newest,
                    &mut self.words,
                );
            }
            has_changed |= member.is_active != was_active;
        }
        if has_changed {
            self.members.note_change();
        }

        PredictionAccess::of(world).set_replaying(true);
        for number in from.up_to(self.newest) {
            self.run_tick(world, TickRun { number, pass });
        }
        PredictionAccess::of(world).set_replaying(false);

        let mut has_originals = false;
        for member in
            self.members.iter_mut().filter(|member| matches!(member.side, Side::Original(_)))
        {
            member.is_active = true;
            has_originals = true;
        }
        if has_originals {
            self.members.note_change();
        }
    }

    /// Ends a tick: puts in the server's states for it, and keeps the result.
    pub(in crate::movement::prediction) fn record_predictions(
        &mut self,
        world: &mut World,
        rules: TickRules<'_>,
        run: TickRun,
    ) {
        let mut has_changed = false;
        for member in self.members.iter_mut() {
            if member.predicted().is_none() {
                continue;
            }
            let was_active = member.is_active;
            if run.pass != Pass::Check {
                confirm(world, member, run.number, &mut self.client.effects, self.tick);
            }
            has_changed |= member.is_active != was_active;
            if run.pass.is_replay() {
                date_replayed_jumps(world, rules, member, run);
            }
            if member.is_active {
                keep_state(world, rules, member, run, self.newest, &mut self.words);
                if !run.pass.is_replay() {
                    rules.add_samples(world, member, run.number);
                }
            }
        }
        if has_changed {
            self.members.note_change();
        }
        if self.client.pace.is_some() {
            self.client.external.save(world, &rules.rules.external, run.number);
        }
    }

    /// Goes straight on to the tick `start`, without running those before it.
    pub(super) fn drop_ticks_before(&mut self, world: &World, start: TickNumber) {
        if start <= self.newest {
            return;
        }
        tracing::debug!(ticks = start.since(self.newest), "ticks are dropped after a long hitch");
        for member in self.members.iter_mut() {
            for object in &mut member.objects {
                object.history.move_to(self.newest, start);
            }
            if let Some(copy) = member.predicted_mut().filter(|copy| copy.verdict != Verdict::Right)
                && let Some(confirmed) = &mut copy.confirmed
            {
                confirmed.tick = confirmed.tick.max(start);
            }
        }
        self.newest = start;
        self.client.oldest = start;
        self.client.undisturbed_since = start;
        self.client.external.save(world, &self.rules.external, start);
    }
}

/// Puts a member back as it was after the tick `from`.
fn rewind(world: &mut World, member: &mut Member, from: TickNumber) {
    let Side::Predicted(copy) = &mut member.side else {
        // A client's own actors are not rolled back, and so stand still in a replay.
        member.is_active = false;
        return;
    };
    copy.destroyed_at.take_if(|&mut destroyed_at| destroyed_at > from);
    let is_later = copy.since > from;
    member.is_active = !is_later && copy.destroyed_at.is_none();
    // A later spawn is not there until the replay makes it again, or passes the server's state of it.
    let is_unspawned = is_later && member.order.spawn_key().is_some();
    if is_unspawned {
        copy.since = TickNumber::NEVER;
    }
    PredictionAccess::of(world)
        .set_withheld(member.actor, is_unspawned || copy.destroyed_at.is_some());
    if member.is_active {
        for object in &member.objects {
            let state = object.history.at(from);
            PredictionAccess::of(world).load(
                object.handle,
                StateKind::Predicted,
                state,
                FieldMask::ALL,
            );
        }
    }
}

/// Puts in the server's state of a member, if that is for `tick`. Returns whether it has a new state.
#[inline]
fn confirm(
    world: &mut World,
    member: &mut Member,
    tick: TickNumber,
    effects: &mut EffectLog,
    length: TickLength,
) -> bool {
    let Side::Predicted(copy) = &mut member.side else { return false };
    let Some(Confirmed { is_destroyed, .. }) = copy.confirmed.filter(|it| it.tick == tick) else {
        return false;
    };
    let was_doubted = std::mem::replace(&mut copy.verdict, Verdict::Right) != Verdict::Right;
    effects.doubt(member.order, tick, was_doubted, length);
    copy.is_corrected |= was_doubted;
    copy.since = copy.since.min(tick);
    copy.destroyed_at = is_destroyed.then_some(tick);
    member.is_active = !is_destroyed;
    PredictionAccess::of(world).set_withheld(member.actor, is_destroyed);
    for object in &member.objects {
        // The fields that this client is not sent keep what it has made of them.
        let fields = if object.history.is_empty() { FieldMask::ALL } else { object.sent };
        PredictionAccess::of(world).load(
            object.handle,
            StateKind::Predicted,
            &object.server_state,
            fields,
        );
    }
    member.is_active
}

/// Rounds a member's state, and keeps it as the result of a tick.
#[inline]
fn keep_state(
    world: &mut World,
    rules: TickRules<'_>,
    member: &mut Member,
    run: TickRun,
    newest: TickNumber,
    words: &mut Vec<u64>,
) {
    let Side::Predicted(copy) = &mut member.side else { return };
    for object in &mut member.objects {
        words.clear();
        rules.round_and_save(world, member.pawn.as_deref(), object.handle, words);
        if run.pass == Pass::Check {
            let history = &mut object.history;
            update_references(world, object.handle, history, run.number, words, &mut Vec::new());
        }
        let is_compared =
            run.pass == Pass::Check || (run.pass == Pass::Replay && run.number == newest);
        if is_compared
            && !(object.history.covers(run.number)
                && object.history.at(run.number).starts_with(words))
        {
            copy.is_corrected = true;
            let view = PredictionView::of(world);
            let states = [object.history.at(run.number), words];
            if run.pass == Pass::Check
                && object.history.covers(run.number)
                && let Some(FieldDifference { field, values }) =
                    view.first_difference(object.handle, states, FieldMask::ALL)
            {
                let name = view.type_of(object.handle).name();
                let id = object.handle.id();
                let [first, second] = values;
                fail_check(
                    run.number,
                    format_args!("`{field}` of {name}{id} was first {first}, and then {second}"),
                );
            }
        }
        object.history.set(run.number, words);
    }
}
