//! A game of heroes who kick a ball and fire bolts.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore::{Effect, Rollback};

use crate::join;

pub(crate) const SPEED: f32 = 6.0;
pub(crate) const BOLT_SPEED: f32 = 20.0;
/// Nothing gets further than this from the middle.
pub(crate) const WALL: f32 = 20.0;

#[derive(NetValue, Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Controls {
    #[net(precision = 0.01)]
    pub(crate) walk: Vec2,
    pub(crate) fire: bool,
}

pub(crate) const FIRE: Controls = Controls { walk: Vec2::ZERO, fire: true };

pub(crate) fn walk(walk: Vec2) -> Controls {
    Controls { walk, fire: false }
}

#[derive(Replicate, Default)]
pub(crate) struct Hero {
    #[replicated(location, predicted, precision = 0.001)]
    pub(crate) at: Interpolated<Vec2>,
    #[replicated(predicted, cond = OwnerOnly)]
    pub(crate) ammo: u8,
    /// In ticks.
    #[replicated(predicted)]
    pub(crate) reloading: u8,
    #[replicated(predicted)]
    pub(crate) last_bolt: NetRef<Bolt>,
    #[replicated]
    pub(crate) wounds: u8,
    /// Only the server knows of it.
    pub(crate) is_stunned: bool,
    /// The reference that the last `aim_at` had.
    pub(crate) aimed_at: NetRef<Bolt>,
}

impl Actor for Hero {}

impl Driven for Hero {
    type Input = Controls;
}

#[rpcs]
impl Hero {
    #[rpc(server, reliable)]
    pub(crate) fn aim_at(&mut self, bolt: NetRef<Bolt>) {
        self.aimed_at = bolt;
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Ball {
    #[replicated(location, predicted, precision = 0.001)]
    pub(crate) at: Interpolated<Vec2>,
    #[replicated(predicted, precision = 0.01)]
    pub(crate) velocity: Vec2,
}

impl Actor for Ball {
    fn settings() -> ActorSettings {
        ActorSettings::new().predicted_by(PredictedBy::Everyone)
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Bolt {
    #[replicated(location, predicted, precision = 0.001)]
    pub(crate) at: Interpolated<Vec2>,
    /// The ticks that it has left.
    #[replicated(predicted)]
    pub(crate) life: u8,
}

impl Actor for Bolt {
    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        let id = ctx.this().id();
        Diary::of(ctx).began.push(id);
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
        Diary::of(ctx).ended.push(reason);
    }
}

#[rpcs]
impl Bolt {
    #[rpc(server, reliable)]
    pub(crate) fn detonate(&mut self) {
        self.life = 0;
    }

    #[rpc(multicast, reliable)]
    fn fizzle(&mut self, ctx: &mut Ctx<Self>) {
        Diary::of(ctx).fizzles += 1;
    }
}

#[derive(NetValue)]
pub(crate) struct Bang;

impl Effect for Bang {
    fn run(&self, world: &mut World, _: NetId) {
        let shown = world.shown_time();
        Diary::of(world).bangs.push(shown);
    }

    fn cancel(&self, world: &mut World, _: NetId) {
        Diary::of(world).cancelled += 1;
    }
}

/// What has happened on one machine.
#[derive(Debug, Default)]
pub(crate) struct Diary {
    pub(crate) began: Vec<NetId>,
    pub(crate) ended: Vec<EndPlay>,
    pub(crate) fizzles: u32,
    /// The shown time at each.
    pub(crate) bangs: Vec<std::time::Duration>,
    pub(crate) cancelled: u32,
    pub(crate) first_runs: Vec<u64>,
    pub(crate) replayed_ticks: u64,
}

impl Diary {
    pub(crate) fn of(world: &mut World) -> &mut Self {
        if world.resource::<Self>().is_none() {
            world.insert_resource(Self::default());
        }
        world.resource_mut().unwrap()
    }
}

fn simulate(tick: &mut Tick<'_>) {
    let (number, is_replay) = (tick.number(), tick.is_replay());
    match is_replay {
        true => Diary::of(tick).replayed_ticks += 1,
        false => Diary::of(tick).first_runs.push(number),
    }
    for hero in tick.refs::<Hero>() {
        move_hero(tick, hero);
    }
    for ball in tick.refs::<Ball>() {
        roll(tick, ball);
    }
    for bolt in tick.refs::<Bolt>() {
        fly(tick, bolt);
    }
}

fn move_hero(tick: &mut Tick<'_>, id: NetRef<Hero>) {
    let dt = tick.dt();
    let controls = tick.input(id);
    let mut hero = tick.get_mut(id).unwrap();
    if hero.is_stunned {
        return;
    }
    let goal = *hero.at + controls.walk.clamp_length_max(1.0) * SPEED * dt;
    *hero.at = goal.clamp(Vec2::splat(-WALL), Vec2::splat(WALL));
    hero.reloading = hero.reloading.saturating_sub(1);
    if controls.fire && hero.reloading == 0 && hero.ammo > 0 {
        hero.ammo -= 1;
        hero.reloading = 6;
        let at = hero.at.clone();
        let bolt = tick.spawn(id, Bolt { at, life: 45 });
        tick.get_mut(id).unwrap().last_bolt = bolt;
        tick.effect(id, Bang);
    }
}

fn roll(tick: &mut Tick<'_>, id: NetRef<Ball>) {
    let dt = tick.dt();
    for hero in tick.refs::<Hero>() {
        let (hero, mut ball) = tick.get_pair_mut(hero, id).unwrap();
        if hero.at.distance(*ball.at) < 1.0 {
            ball.velocity = (*ball.at - *hero.at).normalize_or(Vec2::X) * 8.0;
        }
    }
    let mut ball = tick.get_mut(id).unwrap();
    ball.velocity = ball.velocity.move_towards(Vec2::ZERO, 6.0 * dt);
    let goal = *ball.at + ball.velocity * dt;
    *ball.at = goal.clamp(Vec2::splat(2.0 - WALL), Vec2::splat(WALL - 2.0));
    ball.velocity = Vec2::select(ball.at.cmpeq(goal), ball.velocity, -ball.velocity);
}

/// A bolt flies along `y`, and wounds the first other hero that it meets.
fn fly(tick: &mut Tick<'_>, id: NetRef<Bolt>) {
    let dt = tick.dt();
    let mut bolt = tick.get_mut(id).unwrap();
    bolt.at.y += BOLT_SPEED * dt;
    bolt.life = bolt.life.saturating_sub(1);
    let (at, is_spent) = (*bolt.at, bolt.life == 0);
    let is_target = |hero: NetRef<Hero>| tick.instigator(id) != Some(hero.id());
    let hit = tick.iter::<Hero>().find(|&(hero, it)| is_target(hero) && it.at.distance(at) < 0.5);
    let hit = hit.map(|(hero, _)| hero);
    if let Some(hero) = hit {
        tick.get_mut(hero).unwrap().wounds += 1;
    }
    if is_spent && tick.is_server() {
        tick.rpc(id).fizzle();
    }
    if is_spent || hit.is_some() {
        tick.destroy(id);
    }
}

pub(crate) fn game() -> Game {
    let game = Game::new("pitch").driven::<Hero>().actor::<Ball>().actor::<Bolt>();
    game.effect::<Bang>().simulate(simulate).on_join(|world, controller| {
        let place = world.iter::<Hero>().count() as f32;
        let hero =
            world.spawn(Hero { at: (Vec2::X * -3.0 * place).into(), ammo: 200, ..Hero::default() });
        world.possess(controller, hero);
    })
}

pub(crate) fn joined(link: Link, seed: u64) -> (Sim, ClientId, NetRef<Hero>) {
    let mut sim = Sim::dedicated(game(), seed);
    let (client, hero) = join(&mut sim, link);
    (sim, client, hero)
}

/// Returns when the clients have it.
pub(crate) fn add_ball(sim: &mut Sim, at: Vec2) -> NetRef<Ball> {
    let ball = sim.server().spawn(Ball { at: at.into(), velocity: Vec2::ZERO });
    sim.run_for(crate::ms(1000));
    ball
}

/// Steers for the ball, a little to one side.
pub(crate) fn chase(world: &mut World, hero: NetRef<Hero>, ball: NetRef<Ball>, side: f32) {
    let way = *world.get(ball).unwrap().at - *world.get(hero).unwrap().at;
    world.set_input(hero, walk(Vec2::from_angle(side).rotate(way.normalize_or_zero())));
}

/// Fires for one frame.
pub(crate) fn fire(sim: &mut Sim, client: ClientId, hero: NetRef<Hero>) {
    sim.client(client).set_input(hero, FIRE);
    sim.step();
    sim.client(client).set_input(hero, Controls::default());
}

#[track_caller]
pub(crate) fn assert_never_rolled_back(world: &World) {
    assert_eq!(world.recent_rollbacks(), Vec::<Rollback>::new());
}
