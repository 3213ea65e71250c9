//! Random play, with clients of both builds on good and bad links.

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::bad;
use netcore_test_support::seeds::seeds;

use crate::new::{Aura, Dragon, Hero, Item, Quest, Stats, Sword};
use crate::{new, old, shipped, take_heard};

fn item(rng: &mut Rng) -> Item {
    Item { kind: rng.u16(..4), engraving: "é".repeat(rng.usize(..3)), count: rng.u32(..3) << 20 }
}

fn quest(rng: &mut Rng) -> Quest {
    if rng.u8(..3) > 0 {
        return Quest::Idle;
    }
    let otherwise = rng.bool().then(|| Box::new(quest(rng)));
    Quest::Fetch { then: vec![quest(rng)], otherwise, item: item(rng) }
}

fn change_stats(stats: &mut Stats, rng: &mut Rng) {
    match rng.u8(..4) {
        0 => stats.aim.x += rng.f32() * 50.0,
        1 => stats.luck = rng.i32(..),
        2 => stats.strength = rng.u8(..),
        _ => stats.facing = Quat::from_rotation_z(rng.f32() * 6.0),
    }
}

fn change_fields(hero: &mut Hero, rng: &mut Rng) {
    let key = rng.u8(..6).to_string();
    match rng.u8(..17) {
        0 => hero.shield = rng.u16(..),
        1 => hero.gold += 1,
        2 => hero.name = "n".repeat(rng.usize(..9)),
        3 => hero.title = "t".repeat(rng.usize(..9)),
        4..=6 => change_stats(&mut hero.stats, rng),
        7 => change_stats(&mut hero.secret, rng),
        8 => hero.held = item(rng),
        9 => hero.bag.insert(rng.usize(..=hero.bag.len()), item(rng)),
        10 if !hero.bag.is_empty() => _ = hero.bag.remove(rng.usize(..hero.bag.len())),
        11 => _ = hero.slots.insert(key, item(rng)),
        12 => _ = hero.slots.remove(&key),
        13 => hero.quest = quest(rng),
        14 if rng.u8(..30) == 0 => hero.hoard = (0..1500).map(|_| item(rng)).collect(),
        14 => hero.hoard.push(item(rng)),
        15 => hero.tags.push(rng.u8(..)),
        _ => hero.bag = (0..rng.u8(..4)).map(|_| item(rng)).collect(),
    }
    // The two fields are in another order in each build, and must never be seen apart.
    hero.health = hero.health.wrapping_add(1);
    hero.held.kind = hero.health;
}

fn random_move(world: &mut World, rng: &mut Rng) -> Option<()> {
    let hero = rng.choice(world.refs::<Hero>()).unwrap_or_default();
    let sword = rng.choice(world.refs::<Sword>()).unwrap_or_default();
    let aura = rng.choice(world.refs::<Aura>()).unwrap_or_default();
    let dragon = rng.choice(world.refs::<Dragon>()).unwrap_or_default();
    let controller = rng.choice(world.controllers())?;
    let parent = rng.choice([hero.id(), sword.id(), aura.id()])?;
    match rng.u8(..40) {
        0 if world.refs::<Hero>().len() < 6 => _ = world.spawn(Hero::default()),
        0 => world.destroy(hero),
        1 if world.refs::<Dragon>().len() < 2 => _ = world.spawn(Dragon::default()),
        1 => world.destroy(dragon),
        2 => _ = world.add_subobject(parent, Sword::default()),
        3 => _ = world.add_subobject(parent, Aura::default()),
        4 => world.destroy(sword),
        5 => world.destroy(aura),
        6 => world.set_owner(hero, controller),
        7 => world.set_owner(dragon, controller),
        8 => world.set_replicates(hero, rng.u8(..4) > 0),
        9 => world.set_hidden(hero, rng.u8(..4) == 0),
        10 => world.set_subobject_condition(sword, rng.choice([Cond::None, Cond::OwnerOnly])?),
        11 => world.get_mut(sword)?.gem = item(rng),
        12 => world.get_mut(sword)?.rust = rng.u8(..),
        13 => world.get_mut(sword)?.edge = rng.u8(..),
        14 => world.get_mut(aura)?.glow = rng.u8(..),
        15 => world.get_mut(dragon)?.at.x += 1.0,
        16 => world.get_mut(hero)?.friend = dragon.id(),
        17 => _ = world.rpc(sword).ring(),
        18 => _ = world.rpc(dragon).roar(),
        19 => _ = world.rpc(hero).dance(),
        20 => _ = world.rpc(hero).wave(item(rng)),
        _ => change_fields(&mut *world.get_mut(hero)?, rng),
    }
    Some(())
}

fn cheers(sim: &mut Sim, client: ClientId) -> Vec<u32> {
    let heard = take_heard(sim.client(client));
    heard.iter().filter_map(|line| line.strip_prefix("cheer ")?.parse().ok()).collect()
}

fn play(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    // A small budget has actors tracked and ranked, and threads have encodings of their own.
    let game = new::game().accepts(shipped(&old::game())).relevancy_grace(Duration::ZERO);
    let game = game.bandwidth(rng.bool().then_some(30_000)).send_threads(rng.usize(1..=2));
    let mut sim = Sim::dedicated(game, seed);
    let mut old_clients = vec![sim.connect_with(old::game(), bad())];
    let mut clients = vec![old_clients[0], sim.connect(bad()), sim.connect(Link::perfect())];
    old_clients.push(sim.connect_with(old::game(), Link::perfect()));
    clients.push(old_clients[1]);
    sim.settle();

    let mut cheered = Vec::new();
    for frame in 0..200 {
        for _ in 0..rng.u8(..8) {
            random_move(sim.server(), rng);
        }
        if rng.u8(..8) == 0 {
            let herald = sim.server().spawn(Hero::default());
            sim.server().rpc(herald).cheer(true, frame);
            cheered.push(frame);
        }
        if frame == 120 {
            old_clients.push(sim.connect_with(old::game(), bad()));
        }
        sim.step();
        for &client in &old_clients {
            let mut heroes = sim.client_ref(client).iter::<old::Hero>();
            assert!(heroes.all(|(_, hero)| hero.held.kind == hero.health), "seed {seed}");
        }
    }
    sim.settle();
    for &client in clients.iter().chain(&old_clients) {
        assert_eq!(sim.disconnect_reason(client), None, "seed {seed}");
    }
    sim.assert_converged();
    for client in clients {
        assert_eq!(cheers(&mut sim, client), cheered, "seed {seed}");
    }
}

#[test]
fn clients_of_two_builds_see_whole_states_hear_every_call_and_converge() {
    seeds(8).for_each(play);
}
