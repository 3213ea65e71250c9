//! Lifts, ferries and turntables that carry characters.
//!
//! A platform's place is a function of the time, so every machine can work it out for any moment: that
//! of a step, of a late step on the server, or of a rider who is drawn in the past.
//!
//! - `riding`: a character's step on and around platforms.
//! - `drawing`: a rider who is drawn earlier than their platform.

mod drawing;
mod riding;

use std::time::Duration;

use glam::{Quat, Vec2, Vec3};
use netcore_runtime::wire::NetId;
use netcore_runtime::world::{Actor, World};

pub(super) use self::drawing::{Ride, RiderFrame, carry_rider, draw_riders};
use super::interpolation::replicated_field;
use super::prediction::Tick;
use super::{Character, Interpolated, Movement};
use crate::game::Game;

/// A character in the air is carried along up to this height above a deck, so a jump ends where it began.
const CARRY_HEIGHT: f32 = 3.0;

/// An actor that moves by the clock, and carries each [`CharacterMover`](super::CharacterMover) on it.
/// List it with [`Game::platform`].
///
/// ```
/// use std::time::Duration;
/// use netcore::prelude::*;
/// use netcore::{MovingPlatform, PlatformPose};
///
/// #[derive(Replicate, Default)]
/// struct Ferry {
///     #[replicated(location, precision = 0.001)]
///     movement: Interpolated<Movement>,
/// }
///
/// impl Actor for Ferry {}
///
/// impl MovingPlatform for Ferry {
///     fn movement(&mut self) -> &mut Interpolated<Movement> {
///         &mut self.movement
///     }
///
///     fn pose_at(&self, time: Duration) -> PlatformPose {
///         PlatformPose::at(Vec3::X * 10.0 * time.as_secs_f64().sin() as f32)
///     }
///
///     fn deck(&self, at: Vec2) -> Option<f32> {
///         (at.abs().max_element() < 2.0).then_some(0.2)
///     }
/// }
///
/// let mut instance = GameInstance::standalone(Game::new("river").platform::<Ferry>());
/// let ferry = instance.world().spawn(Ferry::default());
/// instance.tick(Duration::from_millis(100));
/// assert!(instance.world().location(ferry).unwrap().x > 0.9);
/// ```
pub trait MovingPlatform: Actor {
    /// The replicated field in which netcore keeps the pose, for relevancy and for drawing.
    fn movement(&mut self) -> &mut Interpolated<Movement>;

    /// Where it is at a moment of the server's time. It may depend on replicated fields, such as the time
    /// at which a lift was called. It is asked about moments up to a few seconds in the past.
    fn pose_at(&self, time: Duration) -> PlatformPose;

    /// The height of its walkable surface above its origin, at a point in its own frame. `None` beside it.
    fn deck(&self, at: Vec2) -> Option<f32>;
}

/// Where a [`MovingPlatform`] is, and how it is turned.
#[derive(Debug, Clone, Copy, PartialEq, Default)]
#[non_exhaustive]
pub struct PlatformPose {
    /// The place of its origin.
    pub location: Vec3,
    /// Radians about `z`.
    pub yaw: f32,
}

impl PlatformPose {
    /// At `location`, and not turned.
    pub fn at(location: Vec3) -> Self {
        Self { location, yaw: 0.0 }
    }

    /// Turned by `yaw` as well.
    #[must_use]
    pub fn facing(self, yaw: f32) -> Self {
        Self { yaw, ..self }
    }

    fn to_local(self, point: Vec3) -> Vec3 {
        Quat::from_rotation_z(-self.yaw) * (point - self.location)
    }

    fn to_world(self, point: Vec3) -> Vec3 {
        self.location + Quat::from_rotation_z(self.yaw) * point
    }
}

/// A [`MovingPlatform`] of any type.
trait AnyPlatform {
    fn pose(&self, time: Duration) -> PlatformPose;
    fn deck_height(&self, at: Vec2) -> Option<f32>;
}

impl<T: MovingPlatform> AnyPlatform for T {
    fn pose(&self, time: Duration) -> PlatformPose {
        self.pose_at(time)
    }

    fn deck_height(&self, at: Vec2) -> Option<f32> {
        self.deck(at)
    }
}

type VisitPlatforms = for<'w> fn(&'w World, &mut dyn FnMut(NetId, &'w dyn AnyPlatform));

/// The game's types of platform.
#[derive(Debug, Clone, Default)]
pub(super) struct Platforms(Vec<VisitPlatforms>);

/// The platform that carries a character.
#[derive(Clone, Copy)]
struct Carrier<'w> {
    id: NetId,
    platform: &'w dyn AnyPlatform,
    /// The character's place in the platform's frame.
    local: Vec3,
    /// How far that is above the deck.
    height: f32,
}

impl Platforms {
    pub(super) fn is_empty(&self) -> bool {
        self.0.is_empty()
    }

    fn visit<'w>(&self, world: &'w World, mut visit: impl FnMut(NetId, &'w dyn AnyPlatform)) {
        for visit_type in &self.0 {
            visit_type(world, &mut visit);
        }
    }

    /// The platform whose deck the character stands on, within `tolerance`, or is in the air over.
    fn carrier<'w>(
        &self,
        world: &'w World,
        character: &Character,
        time: Duration,
        tolerance: f32,
    ) -> Option<Carrier<'w>> {
        let reach = if character.grounded { tolerance } else { CARRY_HEIGHT };
        let mut nearest: Option<Carrier<'w>> = None;
        self.visit(world, |id, platform| {
            let local = platform.pose(time).to_local(character.location);
            let Some(deck) = platform.deck_height(local.truncate()) else { return };
            let height = local.z - deck;
            // Machines go through the platforms in different orders, so the id breaks a tie.
            let is_nearer = nearest.is_none_or(|other| (height, id) < (other.height, other.id));
            if (-tolerance..=reach).contains(&height) && is_nearer {
                nearest = Some(Carrier { id, platform, local, height });
            }
        });
        nearest
    }
}

impl Game {
    /// Lists an actor type that moves by the clock and carries characters. Every client that has such an
    /// actor predicts it.
    ///
    /// # Panics
    /// If [`MovingPlatform::movement`] is not a `#[replicated]` field.
    #[track_caller]
    pub fn platform<T: MovingPlatform>(self) -> Self {
        let mut game = self.actor::<T>();
        if game.prediction_rules().is_platform::<T>() {
            return game;
        }
        game.setup.add_predictable::<T>(Some(replicated_field(T::movement).key));
        let visit: VisitPlatforms = |world, visit| {
            for (id, platform) in world.iter::<T>() {
                visit(id.id(), platform);
            }
        };
        game.with_prediction(|rules| {
            rules.platforms.0.push(visit);
            rules.add_platform::<T>(move_platforms::<T>);
        })
    }
}

fn move_platforms<T: MovingPlatform>(tick: &mut Tick<'_>) {
    let time = tick.time();
    let dt = tick.dt();
    for id in tick.refs::<T>() {
        let Some(platform) = tick.get(id) else { continue };
        let pose = platform.pose_at(time);
        let before = platform.pose_at(time.saturating_sub(Duration::from_secs_f32(dt)));
        let Some(mut platform) = tick.get_mut(id) else { continue };
        **platform.movement() = Movement {
            rotation: Quat::from_rotation_z(pose.yaw),
            velocity: (pose.location - before.location) / dt,
            ..Movement::at(pose.location)
        };
    }
}
