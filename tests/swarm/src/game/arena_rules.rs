//! The arena's `simulate`. Without inputs, everything comes to rest.

use netcore::prelude::*;

use super::arena::{Dart, FLOOR_HEIGHT, Fighter, Puck, Shot, Stopwatch};
use super::arena_log::{ArenaLog, Cause, Spark};

/// Two effects of one source lie further apart than this, so that a client cannot take one for the other.
const RELOAD_TICKS: u8 = 20;
const RECHARGE_TICKS: u8 = 60;
const FLIGHT_TICKS: u8 = 24;
/// A puck that gets this far from the middle is put back there.
const GOAL_LINE: f32 = 7.0;

pub(super) fn simulate(tick: &mut Tick<'_>) {
    for fighter in tick.refs::<Fighter>() {
        walk(tick, fighter);
        fire(tick, fighter);
    }
    for puck in tick.refs::<Puck>() {
        slide(tick, puck);
    }
    for dart in tick.refs::<Dart>() {
        fly(tick, dart);
    }
    ArenaLog::note_simulated(tick);
}

fn walk(tick: &mut Tick<'_>, id: NetRef<Fighter>) {
    let controls = tick.input(id);
    let stride = controls.heading.clamp_length_max(1.0) * Fighter::SPEED * tick.dt();
    let mut fighter = tick.get_mut(id).unwrap();
    *fighter.at += stride.extend(0.0);
    fighter.recharging = fighter.recharging.saturating_sub(1);
    if controls.blink && fighter.recharging == 0 {
        fighter.recharging = RECHARGE_TICKS;
        let opposite = (-fighter.at.truncate()).extend(fighter.at.z + FLOOR_HEIGHT);
        fighter.at.teleport(opposite);
    }
    run_stopwatches(tick, id.id(), stride != Vec2::ZERO);
}

fn fire(tick: &mut Tick<'_>, id: NetRef<Fighter>) {
    let controls = tick.input(id);
    let shot = Shot { fighter: id.id(), tick: tick.number() as u32 };
    let mut fighter = tick.get_mut(id).unwrap();
    fighter.reloading = fighter.reloading.saturating_sub(1);
    if !controls.fire || fighter.reloading > 0 {
        return;
    }
    fighter.reloading = RELOAD_TICKS;
    fighter.shots = fighter.shots.wrapping_add(1);
    let is_mine = fighter.shots.is_multiple_of(3);
    // A dart that started on its fighter's floor could be corrected to another, without a teleport.
    let at = fighter.at.with_z(0.0).into();
    let old_mine = fighter.mine;

    let heading = controls.heading.normalize_or(Vec2::X);
    let dart = Dart { at, heading, shot, flight: FLIGHT_TICKS, is_mine, serial: None };
    let dart = tick.spawn(id, dart);
    if is_mine {
        tick.destroy(old_mine);
        tick.get_mut(id).unwrap().mine = dart;
    }
    spark(tick, id.id(), Cause::Fired, shot);
}

fn slide(tick: &mut Tick<'_>, id: NetRef<Puck>) {
    for fighter in tick.refs::<Fighter>() {
        let is_walking = tick.input(fighter).heading != Vec2::ZERO;
        let (fighter, mut puck) = tick.get_pair_mut(fighter, id).unwrap();
        let gap = (*puck.at - *fighter.at).truncate();
        if is_walking && gap.length() < 1.0 {
            puck.velocity = gap.normalize_or(Vec2::X) * Puck::SPEED;
        }
    }
    let dt = tick.dt();
    let mut puck = tick.get_mut(id).unwrap();
    puck.velocity = puck.velocity.move_towards(Vec2::ZERO, 6.0 * dt);
    let stride = puck.velocity * dt;
    *puck.at += stride.extend(0.0);
    if puck.at.truncate().length() > GOAL_LINE {
        puck.goals = puck.goals.wrapping_add(1);
        let middle = Vec3::Z * (puck.at.z + FLOOR_HEIGHT);
        puck.at.teleport(middle);
    }
    run_stopwatches(tick, id.id(), stride != Vec2::ZERO);
}

fn fly(tick: &mut Tick<'_>, id: NetRef<Dart>) {
    let dt = tick.dt();
    let mut dart = tick.get_mut(id).unwrap();
    let is_flying = dart.flight > 0;
    if is_flying {
        dart.flight -= 1;
        let stride = dart.heading.clamp_length_max(1.0) * Dart::SPEED * dt;
        *dart.at += stride.extend(0.0);
    }
    let is_spent = dart.flight == 0 && !dart.is_mine;
    let at = *dart.at;
    let shot = dart.shot;
    run_stopwatches(tick, id.id(), is_flying);

    if is_spent {
        for (_, mut fighter) in tick.iter_mut::<Fighter>() {
            if fighter.at.distance(at) < 2.0 {
                fighter.wounds = fighter.wounds.wrapping_add(1);
            }
        }
        spark(tick, id.id(), Cause::Burst, shot);
        tick.destroy(id);
    }
}

fn run_stopwatches(tick: &mut Tick<'_>, actor: NetId, is_moving: bool) {
    let time = tick.time().as_secs_f32();
    let is_server = tick.is_server();
    for id in tick.subobjects::<Stopwatch>(actor).collect::<Vec<_>>() {
        let mut stopwatch = tick.get_mut(id).unwrap();
        stopwatch.hand.velocity = if is_moving { Vec3::X } else { Vec3::ZERO };
        if is_moving {
            stopwatch.hand.location.x = time;
            stopwatch.ticks = stopwatch.ticks.wrapping_add(1);
            stopwatch.server_ticks += u16::from(is_server);
        }
    }
}

fn spark(tick: &mut Tick<'_>, source: NetId, cause: Cause, shot: Shot) {
    // A torn-off actor is its client's own, and so is all on a machine that is between servers.
    let is_private = match tick.net_mode() {
        NetMode::Standalone => true,
        _ => !tick.is_server() && tick.has_authority(source),
    };
    let spark = Spark { cause, shot, tick: tick.number() as u32, is_private };
    tick.effect(source, spark);
}
