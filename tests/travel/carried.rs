//! The actors that a game has seamless travel carry.

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::{bad, on_both_links};
use netcore_test_support::seeds::seeds;

use crate::voyage::{SlowDisk, log, ms, step_until, take_log};

#[derive(Replicate, Default)]
struct Chest {
    #[replicated(location)]
    at: Vec3,
    #[replicated(notify = on_rep_gold)]
    gold: u32,
    #[replicated]
    letters: NetVec<u32>,
    #[replicated]
    tallies: NetMap<u8, u32>,
    #[replicated(cond = OwnerOnly)]
    code: u32,
}

impl Chest {
    fn on_rep_gold(&mut self, ctx: &mut Ctx<Self>) {
        log(ctx.world(), format!("gold {}", self.gold));
    }
}

impl Actor for Chest {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Lock::default());
    }

    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        log(ctx.world(), "begins");
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, why: EndPlay) {
        log(ctx.world(), format!("ends: {why:?}"));
    }
}

#[derive(Replicate, Default)]
struct Lock {
    #[replicated]
    turns: u32,
}

impl Subobject for Lock {}

#[derive(Replicate, Default)]
struct Gem {}

impl Subobject for Gem {}

/// Carries every chest, on either side, and tries to with the one that `Vault` places.
fn game() -> Game {
    let load = |world: &mut World| {
        let frames = world.resource::<u32>().map_or(0, |frames| frames + 1);
        world.insert_map_resource(frames);
        if frames < world.resource::<SlowDisk>().map_or(0, |disk| disk.0) {
            Loading::Pending
        } else {
            Loading::Done
        }
    };
    Game::new("chests")
        .actor::<Chest>()
        .subobject::<Lock>()
        .subobject::<Gem>()
        .relevancy_grace(ms(200))
        .map("Cove", Map::new().load(load))
        .map(
            "Vault",
            Map::new().load(load).level("vault", |level| _ = level.place(Chest::default())),
        )
        .carry(|world, actors| actors.extend(world.iter::<Chest>().map(|(chest, _)| chest.id())))
}

fn sail(sim: &mut Sim, url: &str) {
    sim.server().server_travel(Travel::to(url).seamless()).unwrap();
}

/// A server with a chest, which has travelled, and a client that has the chest and is still loading.
fn under_way(link: Link, seed: u64) -> (Sim, ClientId, NetRef<Chest>) {
    let mut sim = Sim::dedicated(game(), seed);
    let client = sim.connect(link);
    let chest = sim.server().spawn(Chest {
        gold: 5,
        letters: [1, 2].into_iter().collect(),
        ..Chest::default()
    });
    sim.server().add_subobject(chest, Gem {});
    sim.settle();
    take_log(sim.client(client));
    sim.client(client).insert_resource(SlowDisk(60));
    sail(&mut sim, "/Cove");
    step_until(&mut sim, |sim| {
        sim.client(client).map_name().is_none() && sim.server().map_name().is_some()
    });
    assert_eq!(sim.client(client).get(chest).unwrap().gold, 5);
    (sim, client, chest)
}

#[test]
fn an_unchanged_copy_plays_on_without_any_callback() {
    on_both_links(|link, seed| {
        let (mut sim, client, chest) = under_way(link, seed);
        sim.settle();
        sim.assert_converged();
        assert_eq!(sim.client(client).get(chest).unwrap().letters[..], [1, 2]);
        assert_eq!(take_log(sim.client(client)), [""; 0]);
        assert_eq!(take_log(sim.server()), ["begins"]);
    });
}

#[test]
fn a_copy_catches_up_with_what_happened_while_its_client_loaded() {
    on_both_links(|link, seed| {
        let (mut sim, client, chest) = under_way(link, seed);
        let world = sim.server();
        let old_gem = world.subobject::<Gem>(chest).unwrap();
        world.destroy(old_gem);
        let new_gem = world.add_subobject(chest, Gem {});
        world.get_mut(chest).unwrap().gold = 6;
        world.get_mut(chest).unwrap().letters.remove(0);
        sim.settle();
        sim.server().get_mut(chest).unwrap().letters.push(3);
        sim.settle();
        sim.assert_converged();
        assert_eq!(sim.client(client).subobject::<Gem>(chest), Some(new_gem));
        assert_eq!(take_log(sim.client(client)), ["gold 6"]);
    });
}

#[test]
fn a_copy_ends_if_its_actor_has_gone_or_is_out_of_sight_by_then() {
    on_both_links(|link, seed| {
        for is_destroyed in [true, false] {
            let (mut sim, client, chest) = under_way(link, seed);
            if is_destroyed {
                sim.server().destroy(chest)
            } else {
                sim.server().get_mut(chest).unwrap().at = Vec3::X * 1e6
            }
            sim.settle();
            sim.assert_converged();
            assert_eq!(take_log(sim.client(client)), ["ends: Travel"]);
        }
    });
}

#[test]
fn a_client_carries_its_own_actors_and_nobody_carries_a_levels() {
    let mut sim = Sim::dedicated(game().default_map("Vault"), 1);
    let client = sim.connect(bad());
    sim.settle();
    let own = sim.client(client).spawn_local(Chest::default());
    sim.client(client).insert_resource(SlowDisk(60));
    for _ in 0..2 {
        sail(&mut sim, "/Cove");
        sim.run_for(ms(1000));
    }
    sim.settle();
    assert_eq!(sim.client(client).refs::<Chest>(), [own]);
    assert_eq!(sim.server().iter::<Chest>().count(), 0);

    sim.server().server_travel("/Cove").unwrap();
    sim.settle();
    assert!(!sim.client(client).contains(own));
}

fn meddle(world: &mut World, rng: &mut Rng) {
    let chests = world.refs::<Chest>();
    let Some(chest) = rng.choice(chests).filter(|_| rng.u8(..8) > 0) else {
        world.spawn(Chest::default());
        return;
    };
    match rng.u8(..10) {
        0 => world.destroy(chest),
        1 => world.get_mut(chest).unwrap().at = Vec3::X * if rng.u8(..3) == 0 { 1e6 } else { 0.0 },
        2 => world.get_mut(chest).unwrap().letters.push(rng.u32(..)),
        3 => _ = world.get_mut(chest).unwrap().tallies.insert(rng.u8(..4), rng.u32(..)),
        4 => _ = world.add_subobject(chest, Gem {}),
        5 => {
            if let Some(gem) = world.subobject::<Gem>(chest) {
                world.destroy(gem);
            }
        }
        6 => {
            if let Some(owner) = rng.choice(world.controllers()) {
                world.set_owner(chest, owner);
            }
        }
        7 => world
            .set_dormancy(chest, if rng.bool() { Dormancy::DormantAll } else { Dormancy::Awake }),
        8 => {
            if let Some(lock) = world.subobject::<Lock>(chest) {
                world.get_mut(lock).unwrap().turns += 1;
            }
        }
        _ => world.get_mut(chest).unwrap().code += 1,
    }
}

#[test]
fn carried_actors_converge_whatever_happens_to_them_on_the_way() {
    for seed in seeds(40) {
        let mut sim = Sim::listen(game(), seed);
        let mut rng = Rng::with_seed(seed);
        let clients = [sim.connect(bad()), sim.connect(bad()), sim.connect(Link::perfect())];
        for _ in 0..3 {
            for _ in 0..150 {
                meddle(sim.server(), &mut rng);
                if rng.u8(..25) == 0 {
                    sim.client(rng.choice(clients).unwrap())
                        .insert_resource(SlowDisk(rng.u32(..20)));
                    sail(&mut sim, if rng.bool() { "/Cove" } else { "/Vault" });
                }
                sim.step();
            }
            sim.run_for(ms(500));
            sim.settle();
            sim.assert_converged();
            assert!(clients.iter().all(|&client| sim.disconnect_reason(client).is_none()));
        }
    }
}

#[test]
fn a_copy_ends_if_its_actor_stops_replicating_while_its_spawn_is_lost() {
    let link = Link::perfect().latency(ms(100));
    // The outage starts around the frame in which the server first sends the chest.
    for frames in 58..72 {
        let (mut sim, client, chest) = under_way(link, 1);
        for _ in 0..frames {
            sim.step();
        }
        sim.set_link(client, link.loss(1.0));
        sim.run_for(ms(300));
        sim.server().set_replicates(chest, false);
        sim.set_link(client, link);
        sim.settle();
        let is_kept = sim.client(client).contains(chest);
        let expected: &[&str] = if is_kept { &[] } else { &["ends: Travel"] };
        assert_eq!(take_log(sim.client(client)), expected);
    }
}
