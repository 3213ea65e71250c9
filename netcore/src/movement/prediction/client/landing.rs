//! Tells whether a teleport on a corrected path is the one that has been drawn, by where the two land.
//!
//! The present is a poor guide to that. Players soon run from a kick-off in ways that nobody predicted.

use glam::Vec3;
use netcore_runtime::schema::FieldMask;
use netcore_runtime::world::{PredictionAccess, PredictionView, StateKind, World};
use std::time::Duration;

use crate::movement::prediction::members::Member;
use crate::movement::prediction::simulation::TickRules;
use crate::movement::prediction::time::TickNumber;
use crate::movement::ticked::visit_ticked;

/// The landings are alike if the gap between them explains no more than this share of the correction.
const SHARE_OF_CORRECTION: f32 = 0.25;
/// They are also alike if the whole correction is shorter than this share of the teleport.
const SHARE_OF_JUMP: f32 = 0.1;

/// Where the actor was after its unconfirmed teleport, if it has one. If the server's newest state is
/// later than that, it is the place at that state's tick, which both paths have.
pub(super) fn landing(
    world: &mut World,
    rules: TickRules<'_>,
    member: &Member,
    newest: TickNumber,
) -> Option<Vec3> {
    let jump = unconfirmed_jump(world, rules, member)?;
    let confirmed = member.predicted()?.confirmed.map_or(jump, |confirmed| confirmed.tick);
    location_after(world, member, jump.max(confirmed).min(newest))
}

/// Call it after a replay, which leaves the actor's fields with their present values.
pub(super) fn lands_alike(
    world: &mut World,
    rules: TickRules<'_>,
    member: &Member,
    newest: TickNumber,
) -> bool {
    let Some(copy) = member.predicted() else { return false };
    let Some(old_landing) = copy.old_landing else { return false };
    let id = member.actor.id();
    let Some((drawn, present)) = world.shown_location(id).zip(world.location(id)) else {
        return false;
    };
    let correction = drawn.distance(present);
    if copy
        .earlier_server_location
        .is_some_and(|start| correction < SHARE_OF_JUMP * start.distance(present))
    {
        return true;
    }
    // Without a jump of its own, the new path has the server's, before its newest state.
    let tick = unconfirmed_jump(world, rules, member).unwrap_or(copy.trusted).min(newest);
    location_after(world, member, tick).is_some_and(|new_landing| {
        new_landing.distance(old_landing) <= SHARE_OF_CORRECTION * correction
    })
}

fn unconfirmed_jump(
    world: &mut World,
    rules: TickRules<'_>,
    member: &Member,
) -> Option<TickNumber> {
    let trusted_until = rules.tick.time_of(member.predicted()?.trusted).as_secs_f64();
    let mut newest = None;
    visit_ticked(world, member.actor, |field, _| {
        let time = field.newest_jump(trusted_until);
        newest = newest.max(time.and_then(|time| Duration::try_from_secs_f64(time).ok()));
    });
    Some(rules.tick.covering(newest?))
}

/// The actor's location in its history. Its fields stay as they are.
fn location_after(world: &mut World, member: &Member, tick: TickNumber) -> Option<Vec3> {
    let actor =
        member.objects.first().filter(|object| object.handle.index() == member.actor.index())?;
    let mut present = Vec::new();
    PredictionView::of(world).save(actor.handle, StateKind::Predicted, &mut present);
    let load = |world: &mut World, state: &[u64]| {
        PredictionAccess::of(world).load(actor.handle, StateKind::Predicted, state, FieldMask::ALL);
    };
    load(world, actor.history.at(tick));
    let location = PredictionView::of(world).location(actor.handle);
    load(world, &present);
    location
}
