//! The rules, on Avian. Only the server's entities have bodies, and their `Transform`s replicate.

use avian2d::prelude::*;
use bevy::prelude::*;
use netcore_bevy::prelude::*;

use crate::game::{Ball, Player};
use crate::pitch::{BALL_RADIUS, GOAL, Heading, KICK_OFF, PITCH, PLAYER_RADIUS};

const ACCELERATION: f32 = 900.0;

/// The player who touched the ball last.
#[derive(Component)]
struct TouchedBy(Entity);

pub(crate) fn plugin(app: &mut App) {
    let physics = PhysicsPlugins::default().with_length_unit(50.0);
    app.add_plugins(physics.set(PhysicsInterpolationPlugin::interpolate_all()))
        .insert_resource(Gravity::ZERO)
        .add_systems(OnEnter(NetState::Hosting), build_walls)
        .add_systems(FixedUpdate, (add_bodies, run, score).run_if(is_server));
}

fn build_walls(mut commands: Commands) {
    for outward in [Vec2::X, Vec2::NEG_X, Vec2::Y, Vec2::NEG_Y] {
        let at = Transform::from_translation((outward * (PITCH + 50.0)).extend(0.0));
        let size = outward.abs() * 100.0 + outward.perp().abs() * 1000.0;
        commands.spawn((RigidBody::Static, Collider::rectangle(size.x, size.y), at));
    }
}

fn add_bodies(
    players: Query<Entity, Added<Player>>,
    balls: Query<Entity, Added<Ball>>,
    mut commands: Commands,
) {
    for player in players {
        let body = (RigidBody::Dynamic, Collider::circle(PLAYER_RADIUS), LinearDamping(3.0));
        commands.entity(player).insert((body, AngularDamping(2.0)));
    }
    for ball in balls {
        let body = (RigidBody::Dynamic, Collider::circle(BALL_RADIUS), LinearDamping(0.6));
        let bounce = Restitution::new(0.9).with_combine_rule(CoefficientCombine::Max);
        commands.entity(ball).insert((body, bounce, CollisionEventsEnabled)).observe(note_touch);
    }
}

fn run(players: Query<(&Heading, &mut LinearVelocity)>, time: Res<Time>) {
    for (heading, mut velocity) in players {
        velocity.0 += heading.0.normalize_or_zero() * ACCELERATION * time.delta_secs();
    }
}

fn note_touch(touch: On<CollisionStart>, players: Query<&Player>, mut commands: Commands) {
    if players.contains(touch.collider2) {
        commands.entity(touch.collider1).insert(TouchedBy(touch.collider2));
    }
}

/// A ball in either goal counts for whoever touched it last.
fn score(
    balls: Query<(Entity, &Position, &TouchedBy), With<Ball>>,
    mut players: Query<&mut Player>,
    mut commands: Commands,
) {
    for (ball, at, TouchedBy(scorer)) in balls {
        if at.x.abs() > PITCH.x - 2.0 * BALL_RADIUS && at.y.abs() < GOAL {
            if let Ok(mut scorer) = players.get_mut(*scorer) {
                scorer.goals += 1;
            }
            commands.entity(ball).despawn();
            commands.spawn((Replicated, Ball, KICK_OFF));
        }
    }
}
