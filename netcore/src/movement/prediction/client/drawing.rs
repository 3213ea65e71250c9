//! Decides what is drawn of each predicted actor. `movement/ticked.rs` does that for one field.

use std::time::Duration;

use netcore_runtime::schema::FieldMask;
use netcore_runtime::world::{PredictionAccess, StateKind, World};

use crate::movement::prediction::members::{Member, Side};
use crate::movement::prediction::simulation::{Simulation, TickRules};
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

    /// Starts a glide for each actor whose present a replay has changed, or for all.
    pub(super) fn redraw_corrected(&mut self, world: &mut World, is_for_all: bool) {
        let rules = TickRules::of(&self.rules, self.tick, world);
        for member in self.members.iter_mut() {
            let Side::Predicted(copy) = &mut member.side else { continue };
            let is_corrected = std::mem::take(&mut copy.is_corrected) || is_for_all;
            let trusted = copy.trusted;
            copy.trusted =
                copy.confirmed.map_or(trusted, |confirmed| confirmed.tick.min(self.newest));
            if is_corrected && member.is_active {
                redraw(
                    world,
                    rules,
                    member,
                    Redraw { trusted, newest: self.newest, time: self.client.span.start },
                );
            } else {
                forget_replayed_jumps(world, member);
            }
        }
    }

    /// A replay has declared again the jumps that were drawn when their ticks first ran.
    pub(super) fn forget_replayed_jumps(&mut self, world: &mut World) {
        for member in self.members.iter() {
            forget_replayed_jumps(world, member);
        }
    }
}

fn forget_replayed_jumps(world: &mut World, member: &Member) {
    for object in &member.objects {
        visit_ticked(world, object.handle, |field, _| field.forget_undated_jump());
    }
}

#[derive(Clone, Copy)]
struct Redraw {
    /// The prediction that was drawn had been confirmed up to this tick.
    trusted: TickNumber,
    newest: TickNumber,
    /// The moment that stands for what was last drawn.
    time: Duration,
}

/// Whether the actor's correction is short beside its way from the server's last place but one. That is
/// so after a teleport that was predicted nearly right.
fn is_slight(world: &World, member: &Member) -> bool {
    const SHARE: f32 = 0.1;
    let id = member.actor.id();
    let start = member.predicted().and_then(|copy| copy.earlier_server_location);
    let places = start.zip(world.shown_location(id)).zip(world.location(id));
    places.is_some_and(|((start, drawn), present)| {
        drawn.distance(present) < SHARE * start.distance(present)
    })
}

/// Gives each interpolated field of a member the samples of its corrected ticks.
fn redraw(world: &mut World, rules: TickRules<'_>, member: &Member, redraw: Redraw) {
    let Redraw { trusted, newest, time } = redraw;
    let Some(copy) = member.predicted() else { return };
    let trusted_until = rules.tick.time_of(trusted).as_secs_f64();
    let last = rules.state_time(member, newest);
    let first = rules.tick.covering(time.saturating_sub(Duration::from_secs_f64(last.period)));
    // What lies before the server's newest state is the mistaken path, which a jump may part from it.
    let first = first.max(copy.since).max(copy.trusted);
    let is_slight = is_slight(world, member);
    for object in &member.objects {
        let mut is_jump = false;
        let mut has_fields = false;
        visit_ticked(world, object.handle, |field, _| {
            is_jump |= field.begin_correction(trusted_until, last.time, is_slight);
            has_fields = true;
        });
        if !has_fields {
            continue;
        }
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
