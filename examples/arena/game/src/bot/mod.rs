//! What a bot does: fetch what it needs, hunt, and dodge while it shoots. It aims and reacts worse
//! than it could, so that people can win.

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;

mod route;
use self::route::Route;
use crate::fighter::{self, Fighter};
use crate::movement::Input;
use crate::name::Name;
use crate::pickup::{Item, Pickup};
use crate::pilot::Pilot;
use crate::{door, map};

const THINKS_EVERY: Duration = Duration::from_millis(200);
/// How many thoughts pass between seeing a rival and firing.
const REACTION: u32 = 3;
/// In radians, to either side.
const AIM_ERROR: f32 = 0.2;
/// No further than a player sees up and down on a small terminal.
const FIRES_WITHIN: f32 = 11.0;
const DODGES_WITHIN: f32 = 8.0;
const FETCHES_WEAPONS_WITHIN: f32 = 9.0;
const LOW_HEALTH: u8 = 40;

pub struct Brain {
    pilot: Pilot,
    rng: Rng,
    input: Input,
    /// `None` while it dodges.
    route: Option<Route>,
    thoughts_on_target: u32,
    next_thought: Duration,
}

impl Brain {
    pub fn new(name: Name, seed: u64) -> Self {
        Self {
            pilot: Pilot::new(name),
            rng: Rng::with_seed(seed),
            input: Input::default(),
            route: None,
            thoughts_on_target: 0,
            next_thought: Duration::ZERO,
        }
    }

    /// Call it every frame, with the bot's own world.
    pub fn play(&mut self, world: &mut World) {
        if let Some((id, me)) = fighter::local(world).filter(|(_, me)| me.is_alive()) {
            if world.elapsed() >= self.next_thought {
                self.next_thought = world.elapsed() + THINKS_EVERY;
                self.think(world, id, me);
            }
            if let Some(route) = &self.route {
                self.input.heading = route.heading(me.position);
            }
        }
        self.pilot.steer(world, self.input);
    }

    fn think(&mut self, world: &World, id: NetRef<Fighter>, me: &Fighter) {
        let prey = || {
            let rivals = fighter::rivals(world, id).filter(|(_, rival)| !rival.is_shielded);
            rivals.map(|(_, rival)| rival.position)
        };
        let is_exposed = |rival: &Vec2| {
            me.position.distance(*rival) <= FIRES_WITHIN
                && door::is_clear(world, me.position, *rival)
        };
        let target = nearest(me.position, prey().filter(is_exposed));
        self.shoot(target.map(|target| target - me.position));

        match (wanted_pickup(world, me), target) {
            (Some(pickup), _) => self.go_to(pickup),
            (None, Some(target)) if me.position.distance(target) <= DODGES_WITHIN => {
                self.dodge(target - me.position);
            }
            (None, _) => match nearest(me.position, prey()) {
                Some(rival) => self.go_to(rival),
                None => self.roam(me.position),
            },
        }
    }

    fn shoot(&mut self, towards: Option<Vec2>) {
        self.thoughts_on_target = towards.map_or(0, |_| self.thoughts_on_target + 1);
        self.input.firing = self.thoughts_on_target > REACTION;
        if let Some(aim) = towards.and_then(Vec2::try_normalize) {
            self.input.aim = Vec2::from_angle((self.rng.f32() * 2.0 - 1.0) * AIM_ERROR).rotate(aim);
        }
    }

    fn dodge(&mut self, towards: Vec2) {
        if self.route.take().is_some() || self.rng.u8(..3) == 0 {
            let sideways = towards.perp() * f32::from(self.rng.i8(-1..=1));
            let retreat = if towards.length() < DODGES_WITHIN / 2.0 { towards } else { Vec2::ZERO };
            self.input.heading = (sideways - retreat).normalize_or_zero().round();
        }
    }

    fn go_to(&mut self, goal: Vec2) {
        let goal = map::tile_at(goal);
        if self.route.as_ref().is_none_or(|route| route.goal != goal) {
            self.route = Some(Route::to(goal));
        }
    }

    fn roam(&mut self, from: Vec2) {
        if self.route.as_ref().is_none_or(|route| route.heading(from) == Vec2::ZERO) {
            let goal = Vec2::new(self.rng.f32(), self.rng.f32()) * map::SIZE.as_vec2();
            self.go_to(goal);
        }
    }
}

fn wanted_pickup(world: &World, me: &Fighter) -> Option<Vec2> {
    let is_wanted = |pickup: &&Pickup| {
        let distance = me.position.distance(pickup.position);
        !pickup.is_taken
            && match pickup.item {
                Item::Health => me.health <= LOW_HEALTH && distance < map::SIGHT,
                Item::Weapon(kind) => !me.can_fire(kind) && distance < FETCHES_WEAPONS_WITHIN,
            }
    };
    let pickups = world.iter::<Pickup>().map(|(_, pickup)| pickup);
    nearest(me.position, pickups.filter(is_wanted).map(|pickup| pickup.position))
}

fn nearest(to: Vec2, places: impl Iterator<Item = Vec2>) -> Option<Vec2> {
    places.min_by(|a, b| a.distance(to).total_cmp(&b.distance(to)))
}
