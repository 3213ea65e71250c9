//! Bots. They have what a keyboard gives: eight directions, and a kick.

use std::f32::consts::FRAC_PI_4;

use netcore::prelude::*;

use super::pitch::{self, BALL_RADIUS, PLAYER_RADIUS};
use super::rules::REACH;
use super::{Ball, Controls, Player};

/// On the server, gives each bot its input. The one of a team who is nearest to the ball goes for it.
pub(super) fn play_all(world: &mut World) {
    let Some((_, ball)) = world.iter::<Ball>().next().filter(|_| world.is_server()) else { return };
    let ball = *ball.at;
    for id in world.refs::<Player>() {
        let me = world.get(id).unwrap();
        if !me.is_bot {
            continue;
        }
        let is_ahead_of_me = |(_, mate): (_, &Player)| {
            mate.team() == me.team() && mate.at.distance(ball) < me.at.distance(ball)
        };
        // Without a breather now and then, they would leave no gap to score through.
        let controls = if sway(world, me) < -0.7 {
            Controls::default()
        } else if world.iter::<Player>().any(is_ahead_of_me) {
            defend(me, ball)
        } else {
            attack(world, id)
        };
        world.set_input(id, controls);
    }
}

/// Gets behind the ball, pushes it towards the goal, and shoots from near by.
pub(crate) fn attack(world: &World, player: NetRef<Player>) -> Controls {
    let Some((me, (_, ball))) = world.get(player).zip(world.iter::<Ball>().next()) else {
        return Controls::default();
    };
    // The aim wanders, or two bots would push against each other for ever.
    let wander = sway(world, me);
    // They also take turns to step back from a ball at a wall, where a crowd would pin it.
    if wander > 0.6 && !pitch::contains(*ball.at + ball.at.normalize_or_zero() * REACH) {
        return defend(me, *ball.at);
    }
    let to_goal = me.team().target() + Vec2::Y * 2.5 * wander - *ball.at;
    let aim = to_goal.normalize_or_zero();
    let to_ball = *ball.at - *me.at;
    let alignment = to_ball.normalize_or_zero().dot(aim);

    let ball_soon = *ball.at + ball.velocity * 0.15;
    let behind = ball_soon - aim * (PLAYER_RADIUS + BALL_RADIUS);
    let is_at_wall = !pitch::contains(behind - aim * PLAYER_RADIUS);
    let target = if alignment > 0.85 || is_at_wall {
        ball_soon
    } else if alignment > 0.0 {
        behind
    } else {
        behind + aim.perp() * REACH * -aim.perp().dot(to_ball).signum()
    };
    let has_shot = alignment > 0.9 && to_goal.length() < 20.0;
    let is_blocked = ball.velocity.length() < 2.0 && me.velocity.length() < 2.0;
    let kick = to_ball.length() < REACH && (has_shot || is_at_wall || is_blocked);
    Controls { run: nearest_of_eight(target - *me.at), kick }
}

/// Waits between the ball and the team's own goal.
fn defend(me: &Player, ball: Vec2) -> Controls {
    let way = (-me.team().target()).lerp(ball, 0.4) - *me.at;
    let run = if way.length() > 2.0 { nearest_of_eight(way) } else { Vec2::ZERO };
    Controls { run, kick: false }
}

/// Goes slowly between -1 and 1, out of step with the other players'.
fn sway(world: &World, me: &Player) -> f32 {
    (world.elapsed().as_secs_f32() * 0.9 + f32::from(me.number) * 2.0).sin()
}

fn nearest_of_eight(way: Vec2) -> Vec2 {
    Vec2::from_angle((way.to_angle() / FRAC_PI_4).round() * FRAC_PI_4).round()
}
