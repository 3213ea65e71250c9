//! What a bot does: fetch what it needs, hunt, and dodge while it shoots. It aims and reacts worse
//! than it could, so that people can win.

mod route;

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;

use self::route::Route;
use crate::fighter::Fighter;
use crate::movement::Input;
use crate::pickup::Item;
use crate::pilot;
use crate::plan::{self, Plan};
use crate::round::Stage;
use crate::view::{Scene, Standings};

const THINKS_EVERY: Duration = Duration::from_millis(200);
/// How many thoughts pass between seeing a rival and firing.
const REACTION: u32 = 2;
/// In radians, to either side.
const AIM_ERROR: f32 = 0.15;
/// No further than a player sees up and down on a small terminal.
const FIRES_WITHIN: f32 = 11.0;
const DODGES_WITHIN: f32 = 8.0;
const FETCHES_WEAPONS_WITHIN: f32 = 9.0;
const LOW_HEALTH: u8 = 40;

/// Plays as a person does: it sees a [`Scene`], and acts through [`pilot`].
pub struct Bot {
    rng: Rng,
    input: Input,
    /// `None` while it dodges.
    route: Option<Route>,
    thoughts_on_target: u32,
    next_thought: Duration,
}

impl Bot {
    /// One seed always plays the same way.
    pub fn new(seed: u64) -> Self {
        Self {
            rng: Rng::with_seed(seed),
            input: Input::default(),
            route: None,
            thoughts_on_target: 0,
            next_thought: Duration::ZERO,
        }
    }

    /// Call it every frame, with the bot's own world.
    pub fn play(&mut self, world: &mut World) {
        if world.elapsed() >= self.next_thought
            && let Some((scene, standings)) = Scene::of(world).zip(Standings::of(world))
        {
            self.next_thought = world.elapsed() + THINKS_EVERY;
            if standings.stage == Stage::Lobby && standings.me().is_some_and(|me| !me.is_ready) {
                pilot::set_ready(world, true);
            }
            self.think(&scene, standings.stage);
        }
        let place = world.local_pawn::<Fighter>().and_then(|me| world.location(me));
        if let Some((route, place)) = self.route.as_ref().zip(place) {
            self.input.heading = route.heading(place.truncate());
        }
        pilot::steer(world, self.input);
    }

    fn think(&mut self, scene: &Scene, stage: Stage) {
        let here = scene.focus;
        let plan = scene.terrain.plan;
        self.route.take_if(|route| route.plan.name != plan.name);
        if stage != Stage::Fight {
            self.shoot(None);
            return self.roam(here, plan);
        }
        let is_exposed = |&rival: &Vec2| {
            here.distance(rival) <= FIRES_WITHIN && scene.terrain.is_clear(here, rival)
        };
        let target = nearest(here, scene.targets().filter(is_exposed)).map(|rival| rival - here);
        self.shoot(target);

        match (wanted_pickup(scene), target) {
            (Some(pickup), _) => self.go_to(pickup, plan),
            (None, Some(towards)) if towards.length() <= DODGES_WITHIN => self.dodge(towards),
            (None, _) => match nearest(here, scene.targets()) {
                Some(rival) => self.go_to(rival, plan),
                None => self.roam(here, plan),
            },
        }
    }

    fn shoot(&mut self, towards: Option<Vec2>) {
        self.thoughts_on_target = towards.map_or(0, |_| self.thoughts_on_target + 1);
        self.input.firing = self.thoughts_on_target > REACTION;
        let error = Vec2::from_angle((self.rng.f32() * 2.0 - 1.0) * AIM_ERROR);
        self.input.aim = towards.map_or(self.input.heading, |towards| error.rotate(towards));
    }

    fn dodge(&mut self, towards: Vec2) {
        if self.route.take().is_some() || self.rng.u8(..3) == 0 {
            let sideways = towards.perp() * f32::from(self.rng.i8(-1..=1));
            let retreat = if towards.length() < DODGES_WITHIN / 2.0 { towards } else { Vec2::ZERO };
            self.input.heading = (sideways - retreat).normalize_or_zero().round();
        }
    }

    fn go_to(&mut self, goal: Vec2, plan: &'static Plan) {
        let goal = plan::tile_at(goal);
        if self.route.as_ref().is_none_or(|route| route.goal != goal) {
            self.route = Some(Route::to(goal, plan));
        }
    }

    fn roam(&mut self, from: Vec2, plan: &'static Plan) {
        if self.route.as_ref().is_none_or(|route| route.heading(from) == Vec2::ZERO) {
            let goal = Vec2::new(self.rng.f32(), self.rng.f32()) * plan.size().as_vec2();
            self.go_to(goal, plan);
        }
    }
}

fn wanted_pickup(scene: &Scene) -> Option<Vec2> {
    let me = scene.me()?;
    let is_wanted = |(place, item): &&(Vec2, Option<Item>)| match *item {
        Some(Item::Health) => me.health <= LOW_HEALTH,
        Some(Item::Weapon(kind)) => {
            scene.rounds(kind).is_none() && me.position.distance(*place) < FETCHES_WEAPONS_WITHIN
        }
        None => false,
    };
    nearest(me.position, scene.pickups.iter().filter(is_wanted).map(|&(place, _)| place))
}

fn nearest(to: Vec2, places: impl Iterator<Item = Vec2>) -> Option<Vec2> {
    places.min_by(|a, b| a.distance(to).total_cmp(&b.distance(to)))
}
