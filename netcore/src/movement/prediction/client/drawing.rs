//! Decides what is drawn of each predicted actor. `movement/ticked.rs` does that for one field.

use std::time::Duration;

use netcore_runtime::schema::FieldMask;
use netcore_runtime::world::{PredictionAccess, StateKind, World};

use super::landing::{landing, lands_alike};
use crate::movement::prediction::members::{Member, Side};
use crate::movement::prediction::simulation::{Pass, Simulation, TickRules, TickRun};
use crate::movement::prediction::time::TickNumber;
use crate::movement::ticked::{DrawFrame, visit_ticked};

impl Simulation {
    pub(super) fn draw_predictions(&mut self, world: &mut World, dt: Duration) {
        for member in self.members.iter().filter(|member| member.is_active) {
            let Some(copy) = member.predicted() else { continue };
            let stepping =
                member.pawn.as_ref().and_then(|it| self.rules.pawns[it.kind].stepping.as_ref());
            let smoothing = stepping.map_or(self.rules.smoothing(), |stepping| stepping.smoothing);
            let frame = DrawFrame {
                time: self.client.span.end.as_secs_f64(),
                glide_step: if smoothing.is_zero() { 1.0 } else { dt.div_duration_f64(smoothing) },
                weight: copy.weight,
                trusted_until: self.tick.time_of(copy.trusted).as_secs_f64(),
            };
            for object in &member.objects {
                visit_ticked(world, object.handle, |field, _| field.draw(frame));
                PredictionAccess::of(world).mark(object.handle);
            }
        }
    }

    /// Notes the paths that are drawn, before the ticks after `from` run again.
    pub(super) fn prepare_corrections(&mut self, world: &mut World, from: TickNumber) {
        let rules = TickRules::of(&self.rules, self.tick, world);
        for member in self.members.iter_mut().filter(|member| member.is_drawn()) {
            let Some(copy) = member.predicted() else { continue };
            let trusted_until = self.tick.time_of(copy.trusted).as_secs_f64();
            let replayed_from = self.tick.time_of(from).as_secs_f64();
            let old_landing = landing(world, rules, member, self.newest);
            for object in &member.objects {
                visit_ticked(world, object.handle, |field, _| {
                    field.prepare_correction(trusted_until, replayed_from)
                });
            }
            if let Some(copy) = member.predicted_mut() {
                copy.old_landing = old_landing;
            }
        }
    }

    /// Starts a glide for each actor whose present a replay has changed, or for all.
    pub(super) fn redraw_corrected(&mut self, world: &mut World, is_for_all: bool) {
        let rules = TickRules::of(&self.rules, self.tick, world);
        for member in self.members.iter_mut() {
            let Side::Predicted(copy) = &mut member.side else { continue };
            let is_corrected = std::mem::take(&mut copy.is_corrected) || is_for_all;
            if let Some(confirmed) = copy.confirmed {
                copy.trusted = confirmed.tick.min(self.newest);
            }
            if !is_corrected || !member.is_drawn() {
                continue;
            }
            if member.is_active {
                redraw(world, rules, member, self.newest, self.client.span.start);
                continue;
            }
            // It is hidden as destroyed, so nothing follows its jumps until it comes back.
            for object in &member.objects {
                visit_ticked(world, object.handle, |field, _| field.forget_drawn());
            }
        }
    }
}

/// Dates the teleports of a tick that has run again.
#[inline]
pub(super) fn date_replayed_jumps(
    world: &mut World,
    rules: TickRules<'_>,
    member: &Member,
    run: TickRun,
) {
    let time = || (run.pass == Pass::Replay).then(|| rules.state_time(member, run.number).time);
    for object in member.objects.iter().filter(|object| object.is_drawn) {
        visit_ticked(world, object.handle, |field, _| field.date_replayed_jump(&time));
    }
}

/// Gives each interpolated field of a member the samples of its corrected ticks. `time` is the moment
/// that stands for what was last drawn.
fn redraw(
    world: &mut World,
    rules: TickRules<'_>,
    member: &Member,
    newest: TickNumber,
    time: Duration,
) {
    let Some(copy) = member.predicted() else { return };
    let trusted_until = rules.tick.time_of(copy.trusted).as_secs_f64();
    let last = rules.state_time(member, newest);
    let first = rules.tick.covering(time.saturating_sub(Duration::from_secs_f64(last.period)));
    // What lies before the server's newest state is the mistaken path, which a jump may part from it.
    let first = first.max(copy.since).max(copy.trusted);
    let lands_alike = lands_alike(world, rules, member, newest);
    for object in member.objects.iter().filter(|object| object.is_drawn) {
        let mut is_jump = false;
        visit_ticked(world, object.handle, |field, _| {
            is_jump |= field.begin_correction(trusted_until, lands_alike);
        });
        // The history does not say between which two ticks a jump lies.
        let first = if is_jump { newest } else { first.min(newest) };
        for tick in first.minus(1).up_to(newest) {
            let state = object.history.at(tick);
            PredictionAccess::of(world).load(
                object.handle,
                StateKind::Predicted,
                state,
                FieldMask::ALL,
            );
            let at = rules.state_time(member, tick);
            visit_ticked(world, object.handle, |field, _| field.add_sample(at, true));
        }
        visit_ticked(world, object.handle, |field, _| field.end_correction(time.as_secs_f64()));
    }
}
