//! Collisions, by rapier.
//!
//! The fields are the truth, as only they are sent. Each tick copies them into rapier's bodies, steps, and
//! copies the result back. What rapier keeps besides, such as its contacts, is saved and loaded for a rollback.

use netcore::Vec2;
use netcore::prelude::*;
use rapier2d::prelude::*;

use super::pitch::{self, BALL_RADIUS, PLAYER_RADIUS};
use super::rules::KICK_SPEED;
use super::{Ball, Player};

const PLAYER_MASS: f32 = 8.0;
const BALL_MASS: f32 = 1.0;
/// A contact is looked for this far ahead. Else the ball would answer a touch one tick late.
const LOOK_AHEAD: f32 = 0.5;

/// All that rapier carries from one step to the next. Its own `PhysicsWorld` cannot be cloned.
#[derive(Clone, Default)]
pub(super) struct Physics {
    islands: IslandManager,
    broad_phase: DefaultBroadPhase,
    narrow_phase: NarrowPhase,
    bodies: RigidBodySet,
    colliders: ColliderSet,
    ccd_solver: CCDSolver,
    /// The ball's body, and then the players' in the order of `Tick::refs`.
    handles: Vec<RigidBodyHandle>,
}

pub(super) fn start(world: &mut World) {
    world.insert_map_resource(Physics::default());
    // It has only working memory, so it needs no saving.
    world.insert_map_resource(PhysicsPipeline::new());
}

pub(super) fn step(tick: &mut Tick<'_>) {
    let Some(&ball) = tick.refs::<Ball>().first() else { return };
    let players = tick.refs::<Player>();
    // Not `with_resource`: that lends a `World`, and the fields are to be written through the tick.
    let mut physics = std::mem::take(tick.resource_mut::<Physics>().unwrap());
    if physics.handles.len() != 1 + players.len() {
        // Building it anew gives the bodies the same order on every machine, whenever that joined.
        physics = Physics::new(players.len());
    }

    let Ball { at, velocity } = tick.get(ball).unwrap();
    physics.set_motion(0, **at, *velocity);
    for (index, &id) in players.iter().enumerate() {
        let Player { at, velocity, .. } = tick.get(id).unwrap();
        physics.set_motion(1 + index, **at, *velocity);
    }

    let dt = tick.dt();
    physics.advance(tick.resource_mut().unwrap(), dt);

    let mut ball = tick.get_mut(ball).unwrap();
    let (at, velocity) = physics.motion(0);
    *ball.at = at;
    ball.velocity = velocity.clamp_length_max(KICK_SPEED);
    for (index, &id) in players.iter().enumerate() {
        let mut player = tick.get_mut(id).unwrap();
        (*player.at, player.velocity) = physics.motion(1 + index);
    }
    *tick.resource_mut().unwrap() = physics;
}

impl Physics {
    pub(super) fn save(world: &World) -> Self {
        world.resource().cloned().unwrap_or_default()
    }

    pub(super) fn load(world: &mut World, saved: &Self) {
        world.insert_map_resource(saved.clone());
    }

    fn new(players: usize) -> Self {
        let mut physics = Self::default();
        for mirror in [Vec2::ONE, Vec2::NEG_ONE, Vec2::new(1.0, -1.0), Vec2::new(-1.0, 1.0)] {
            for wall in pitch::quarter_walls() {
                let corners: Vec<_> = wall.iter().map(|&it| to_rapier(it * mirror)).collect();
                let wall = ColliderBuilder::convex_hull(&corners).expect("a wall has an area");
                physics.colliders.insert(wall.friction(0.0).restitution(0.6));
            }
        }
        physics.add_disc(ColliderBuilder::ball(BALL_RADIUS).mass(BALL_MASS).restitution(0.8));
        for _ in 0..players {
            physics.add_disc(ColliderBuilder::ball(PLAYER_RADIUS).mass(PLAYER_MASS));
        }
        physics
    }

    /// A disc neither turns nor sleeps, as no field would carry that to the other machines.
    fn add_disc(&mut self, disc: ColliderBuilder) {
        let body = RigidBodyBuilder::dynamic()
            .lock_rotations()
            .can_sleep(false)
            .soft_ccd_prediction(LOOK_AHEAD);
        let handle = self.bodies.insert(body);
        self.colliders.insert_with_parent(disc.friction(0.0), handle, &mut self.bodies);
        self.handles.push(handle);
    }

    fn set_motion(&mut self, index: usize, at: Vec2, velocity: Vec2) {
        let body = &mut self.bodies[self.handles[index]];
        body.set_translation(to_rapier(at), true);
        body.set_linvel(to_rapier(velocity), true);
    }

    fn motion(&self, index: usize) -> (Vec2, Vec2) {
        let body = &self.bodies[self.handles[index]];
        (body.translation().to_array().into(), body.linvel().to_array().into())
    }

    fn advance(&mut self, pipeline: &mut PhysicsPipeline, dt: f32) {
        // Both of these reuse the results of earlier steps. After a mistake, a client's differ from the
        // server's, and no field corrects them. That would cause further rollbacks.
        let parameters = IntegrationParameters {
            dt,
            warmstart_coefficient: 0.0,
            contact_recycling: false,
            ..IntegrationParameters::default()
        };
        pipeline.step(
            Vector::ZERO,
            &parameters,
            &mut self.islands,
            &mut self.broad_phase,
            &mut self.narrow_phase,
            &mut self.bodies,
            &mut self.colliders,
            &mut ImpulseJointSet::new(),
            &mut MultibodyJointSet::new(),
            &mut SoftBodySet::new(),
            &mut self.ccd_solver,
            &(),
            &(),
        );
    }
}

/// rapier has another version of glam than netcore.
fn to_rapier(vector: Vec2) -> Vector {
    vector.to_array().into()
}
