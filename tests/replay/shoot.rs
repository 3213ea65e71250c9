//! Records a random match, and notes what the server had at each tick.

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{Link, Sim};

use crate::cast::{Door, Foreign, Gem, Hero, Plan, drain_log, game, picture};
use crate::tape::Taping;

pub(crate) struct Tick {
    pub(crate) time: Duration,
    pub(crate) picture: Vec<String>,
    /// The multicasts that ran, without the state that they met.
    pub(crate) shouts: Vec<String>,
}

pub(crate) fn shouts(world: &mut World) -> Vec<String> {
    let lines = drain_log(world).into_iter().filter(|line| line.starts_with("shout"));
    lines.map(|line| line.split(' ').take(2).collect()).collect()
}

fn change_hero(world: &mut World, rng: &mut Rng, hero: NetRef<Hero>, other: NetRef<Hero>) {
    let word =
        |rng: &mut Rng| (0..rng.usize(..70)).map(|_| rng.char('a'..='é')).collect::<String>();
    let mut it = world.get_mut(hero).unwrap();
    match rng.u8(..12) {
        0 => it.health = rng.u16(..60_000),
        1 => it.name = word(rng),
        2 => it.plan = Plan::Follow(other),
        3 => {
            let wait = Duration::new(rng.u64(..), rng.u32(..1_000_000_000));
            it.plan = Plan::Then { wait, next: Box::new(it.plan.clone()) };
        }
        4 => {
            for _ in 0..rng.u8(..30) {
                it.bag.push(rng.i32(..));
            }
        }
        5 if !it.bag.is_empty() => {
            let at = rng.usize(..it.bag.len());
            it.bag.remove(at);
        }
        6 => _ = it.skills.insert(rng.lowercase().into(), rng.u8(..)),
        7 => {
            let floats = (f32::from_bits(rng.u32(..)), f64::from_bits(rng.u64(..)));
            let maybe = rng.bool().then(|| rng.bool());
            let pair = [rng.i8(..), rng.i8(..)];
            it.sundries =
                (floats.0, floats.1, rng.char(..), rng.i128(..), rng.u128(..), maybe, pair, ());
        }
        8 => _ = it.marks.insert((rng.u8(..3), rng.u8(..3)), word(rng).into_bytes()),
        9 => it.foreign = Foreign(rng.u32(..), word(rng)),
        // Far beyond any cull distance, and on the grid of the precision.
        _ => it.position = Vec3::new(rng.i32(-900_000..900_000) as f32 / 4.0, 0.25, -7.0),
    }
}

fn act(world: &mut World, rng: &mut Rng) {
    let heroes = world.refs::<Hero>();
    let Some((&hero, &other)) = rng.choice(&heroes).zip(rng.choice(&heroes)) else {
        world.spawn(Hero::default());
        return;
    };
    let gem =
        rng.choice(world.refs::<Gem>()).filter(|&gem| world.replicates(gem)).unwrap_or_default();
    let door = rng.choice(world.refs::<Door>()).unwrap_or_default();
    match rng.u8(..60) {
        0..=2 if heroes.len() < 8 => {
            _ = world.spawn(Hero { health: rng.u16(..9), ..Hero::default() })
        }
        3 => world.destroy(hero),
        4 | 5 => _ = world.add_subobject(hero, Gem { carats: rng.u32(..) }),
        6 => _ = world.add_subobject(gem, Gem::default()),
        7 | 8 => world.destroy(gem),
        9..=11 => {
            if let Some(mut gem) = world.get_mut(gem) {
                gem.carats = rng.u32(..);
            }
        }
        12 | 13 => _ = world.rpc(gem).sparkle(),
        14..=17 => _ = world.rpc(hero).shout(rng.u32(..).to_string()),
        18 => world.set_owner(hero, other),
        19 => world.set_instigator(hero, other),
        20 => world.attach(hero, door),
        21 => world.set_hidden(hero, rng.bool()),
        22 => {
            world.set_dormancy(hero, *rng.choice(&[Dormancy::Awake, Dormancy::DormantAll]).unwrap())
        }
        23 if rng.u8(..12) == 0 => world.destroy(door),
        24..=26 if world.replicates(door) => world.get_mut(door).unwrap().angle = rng.u8(..),
        _ => change_hero(world, rng, hero, other),
    }
}

/// The recording starts in the middle of the game, beside a client on a bad link.
pub(crate) fn shoot(seed: u64, ticks: usize) -> (Vec<u8>, Vec<Tick>) {
    let mut sim = Sim::dedicated(game(), seed);
    let mut rng = Rng::with_seed(seed);
    sim.connect(Link::perfect().latency(Duration::from_millis(60)).loss(0.2));
    let mut tick = |sim: &mut Sim| {
        for _ in 0..rng.u8(..6) {
            act(sim.server(), &mut rng);
        }
        sim.step();
        let time = sim.server().elapsed();
        let picture = picture(sim.server());
        Tick { time, picture, shouts: shouts(sim.server()) }
    };
    for _ in 0..seed * 20 {
        _ = tick(&mut sim);
    }
    let taping = Taping::start(sim.server());
    sim.step();
    let time = sim.server().elapsed();
    let picture = picture(sim.server());
    let first = Tick { time, picture, shouts: Vec::new() };
    let mut all: Vec<_> = [first].into_iter().chain((1..ticks).map(|_| tick(&mut sim))).collect();
    for tick in all.iter_mut() {
        tick.time -= time;
    }
    (taping.finish(), all)
}
