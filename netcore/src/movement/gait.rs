//! The character mover: walking, jumping and falling, with the game's own collision.

use glam::Vec3;
use netcore_runtime::world::Actor;

use super::character::wrap;
use super::{Character, CharacterInput, Interpolated, Predict, Step};

/// A move that ends this near its goal was not blocked.
const TOLERANCE: f32 = 1e-4;

/// A pawn that walks, jumps and falls. This gives it [`Predict`], with a [`CharacterInput`].
///
/// ```
/// use netcore::prelude::*;
///
/// #[derive(Replicate, Default)]
/// struct Hero {
///     #[replicated(location)]
///     body: Interpolated<Character>,
/// }
///
/// impl Actor for Hero {}
///
/// impl CharacterMover for Hero {
///     fn character(&mut self) -> &mut Interpolated<Character> {
///         &mut self.body
///     }
/// }
///
/// let mut instance = GameInstance::standalone(Game::new("heroes").predict::<Hero>());
/// let hero = instance.world().spawn(Hero::default());
/// instance.world().set_input(hero, CharacterInput::toward(Vec2::X).jumping(true));
/// instance.tick(std::time::Duration::from_millis(200));
///
/// let location = instance.world().location(hero).unwrap();
/// assert!(location.x > 0.0 && location.z > 0.0);
/// ```
#[allow(unused_variables, reason = "the defaults name their arguments for the docs")]
pub trait CharacterMover: Actor {
    /// The replicated field that holds the body.
    fn character(&mut self) -> &mut Interpolated<Character>;

    /// How it moves now. Read only fields that its owner is sent.
    fn gait(&self) -> Gait {
        Gait::new()
    }

    /// Where a move from `from` towards `to` ends, as in [`Gait::step`]. By default there is only a
    /// floor, where `z` is zero.
    fn collide(&self, from: Vec3, to: Vec3, step: Step<'_>) -> Vec3 {
        to.with_z(to.z.max(0.0))
    }
}

#[diagnostic::do_not_recommend]
impl<T: CharacterMover> Predict for T {
    type Input = CharacterInput;
    type State = Character;

    fn state(&mut self) -> &mut Interpolated<Character> {
        self.character()
    }

    fn step(&self, character: &mut Character, input: &CharacterInput, step: Step<'_>) {
        self.gait()
            .step_on_platforms(character, input, step, |from, to| self.collide(from, to, step));
    }

    fn merge(earlier: &CharacterInput, later: &mut CharacterInput) {
        later.jump |= earlier.jump;
        later.yaw = later.yaw.or(earlier.yaw);
    }
}

/// How a [`Character`] moves. The defaults are for metres.
///
/// A method panics when given a number that is negative or NaN.
#[derive(Debug, Clone, Copy, PartialEq)]
#[must_use]
pub struct Gait {
    speed: f32,
    acceleration: f32,
    air_acceleration: f32,
    jump_speed: f32,
    gravity: f32,
    fall_speed: f32,
    pub(super) step_down: f32,
}

impl Default for Gait {
    fn default() -> Self {
        Self::new()
    }
}

macro_rules! settings {
    ($($(#[$doc:meta])+ $name:ident,)+) => {$(
        $(#[$doc])+
        #[track_caller]
        pub const fn $name(self, $name: f32) -> Self {
            assert!($name >= 0.0, concat!("a gait's ", stringify!($name), " must be zero or more"));
            Self { $name, ..self }
        }
    )+};
}

impl Gait {
    /// Walks, jumps about a metre high, and falls.
    pub const fn new() -> Self {
        Self {
            speed: 6.0,
            acceleration: 60.0,
            air_acceleration: 15.0,
            jump_speed: 6.5,
            gravity: 20.0,
            fall_speed: 50.0,
            step_down: 0.3,
        }
    }

    /// Without gravity: the character is always grounded, never jumps, and keeps its `z`.
    pub const fn top_down() -> Self {
        Self::new().gravity(0.0)
    }

    settings! {
        /// The top walking speed: 6 by default.
        speed,
        /// How fast it speeds up, turns and stops on the ground: 60 by default. It may be infinite.
        acceleration,
        /// The same in the air: 15 by default.
        air_acceleration,
        /// The upward speed at the start of a jump: 6.5 by default.
        jump_speed,
        /// The downward acceleration: 20 by default. Zero is [`Gait::top_down`].
        gravity,
        /// The top falling speed: 50 by default.
        fall_speed,
        /// How far it follows the ground down in one step, in place of falling: 0.3 by default.
        step_down,
    }

    /// Moves `character` for `dt` seconds. Call it from your own [`Predict::step`] if the input or
    /// the state has more to it.
    ///
    /// `collide(from, to)` says where a move ends. It is asked about the level part of the step and
    /// then the upright part, and may slide along a wall or lift the body up a slope. `from` has been
    /// rounded, so it can lie 0.0005 inside what the last move stopped at.
    pub fn step(
        &self,
        character: &mut Character,
        input: &CharacterInput,
        dt: f32,
        mut collide: impl FnMut(Vec3, Vec3) -> Vec3,
    ) {
        character.yaw = input.yaw.map_or(character.yaw, wrap);
        character.grounded |= self.gravity == 0.0;
        self.walk(character, input, dt, &mut collide);
        if self.gravity == 0.0 {
            character.velocity.z = 0.0;
        } else {
            self.fall(character, input, dt, &mut collide);
        }
    }

    fn walk(
        &self,
        Character { location, velocity, grounded, .. }: &mut Character,
        input: &CharacterInput,
        dt: f32,
        collide: &mut impl FnMut(Vec3, Vec3) -> Vec3,
    ) {
        let wanted = input.direction.clamp_length_max(1.0) * self.speed;
        let acceleration = if *grounded { self.acceleration } else { self.air_acceleration };
        let mut level = velocity.truncate().move_towards(wanted, acceleration * dt);
        let from = *location;
        let goal = *location + (level * dt).extend(0.0);
        *location = collide(from, goal);
        if !location.truncate().abs_diff_eq(goal.truncate(), TOLERANCE) {
            // Being pushed out of a wall must not launch it.
            level = ((*location - from).truncate() / dt).clamp_length_max(level.length());
        }
        *velocity = level.extend(velocity.z);
    }

    fn fall(
        &self,
        Character { location, velocity, grounded, .. }: &mut Character,
        input: &CharacterInput,
        dt: f32,
        collide: &mut impl FnMut(Vec3, Vec3) -> Vec3,
    ) {
        if *grounded && input.jump {
            velocity.z = velocity.z.max(self.jump_speed);
        }
        let start = velocity.z;
        velocity.z = (start - self.gravity * dt).max(-self.fall_speed);
        let rise = start.midpoint(velocity.z) * dt;
        let mut attempt = |rise: f32| {
            let goal = *location + Vec3::Z * rise;
            let end = collide(*location, goal);
            (end, (end.z - goal.z).abs() > TOLERANCE)
        };
        let is_walking = *grounded && start <= 0.0;
        let footing = is_walking.then(|| attempt(rise - self.step_down));
        let (end, is_blocked) =
            footing.filter(|&(_, found)| found).unwrap_or_else(|| attempt(rise));
        *location = end;
        *grounded = is_blocked && rise < 0.0;
        if is_blocked {
            velocity.z = 0.0;
        }
    }
}
