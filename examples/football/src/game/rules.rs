//! What happens in a tick, beside the physics. The server runs it once, and a client as often as it must.

use netcore::prelude::*;

use super::effects::{Goal, Kick};
use super::pitch::{self, BALL_RADIUS, PLAYER_RADIUS};
use super::{Ball, Player, Referee};

pub(crate) const RUN_SPEED: f32 = 8.0;
const ACCELERATION: f32 = 30.0;
pub(crate) const KICK_SPEED: f32 = 20.0;
const ROLLING_DECELERATION: f32 = 7.0;
/// From a player's centre to that of a ball that they can just kick.
pub(crate) const REACH: f32 = PLAYER_RADIUS + BALL_RADIUS + 0.6;
const RECOVERY_TICKS: u8 = 20;
/// Far longer than a round trip, so that every client knows a kick-off's tick before it gets there.
const CELEBRATION_TICKS: u8 = 90;

/// Players speed up as they are told, and the ball slows down.
pub(super) fn run(tick: &mut Tick<'_>) {
    let dt = tick.dt();
    for id in tick.refs::<Player>() {
        let wanted = tick.input(id).run.clamp_length_max(1.0) * RUN_SPEED;
        let mut player = tick.get_mut(id).unwrap();
        player.velocity = player.velocity.move_towards(wanted, ACCELERATION * dt);
        player.recovery = player.recovery.saturating_sub(1);
    }
    for id in tick.refs::<Ball>() {
        let mut ball = tick.get_mut(id).unwrap();
        ball.velocity = ball.velocity.move_towards(Vec2::ZERO, ROLLING_DECELERATION * dt);
    }
}

/// A kick sends the ball straight away from the player.
pub(super) fn kick(tick: &mut Tick<'_>) {
    let Some(&ball_id) = tick.refs::<Ball>().first() else { return };
    for id in tick.refs::<Player>() {
        let wants_to = tick.input(id).kick;
        let (mut player, mut ball) = tick.get_pair_mut(id, ball_id).unwrap();
        let at = *ball.at;
        if wants_to && player.recovery == 0 && player.at.distance(at) < REACH {
            player.recovery = RECOVERY_TICKS;
            ball.velocity = (at - *player.at).normalize_or_zero() * KICK_SPEED;
            tick.effect(id, Kick { at });
        }
    }
}

/// Gives a goal, and kicks off a little later.
pub(super) fn referee(tick: &mut Tick<'_>) {
    let Some(&id) = tick.refs::<Referee>().first() else { return };
    let Some(&ball) = tick.refs::<Ball>().first() else { return };
    let scorer = pitch::scorer(*tick.get(ball).unwrap().at);
    let mut referee = tick.get_mut(id).unwrap();
    if referee.until_kick_off > 0 {
        referee.until_kick_off -= 1;
        if referee.until_kick_off == 0 {
            kick_off(tick, ball);
        }
    } else if let Some(team) = scorer {
        referee.until_kick_off = CELEBRATION_TICKS;
        referee.goals[team as usize] += 1;
        tick.effect(id, Goal { team });
    }
}

fn kick_off(tick: &mut Tick<'_>, ball: NetRef<Ball>) {
    let mut ball = tick.get_mut(ball).unwrap();
    ball.at.teleport(Vec2::ZERO);
    ball.velocity = Vec2::ZERO;
    for id in tick.refs::<Player>() {
        let mut player = tick.get_mut(id).unwrap();
        let place = pitch::kick_off_place(player.number);
        player.at.teleport(place);
        player.velocity = Vec2::ZERO;
    }
}
