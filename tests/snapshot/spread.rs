//! A snapshot that is taken over frames is the world of its last frame.

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore::snapshot::{Snapshot, SpreadSnapshot};
use netcore_test_support::seeds::seeds;

use crate::island::{self, Chest, Item, golds, item, json};

fn game() -> Game {
    let cave =
        |level: &mut LevelBuilder<'_>| _ = [7; 20].map(|gold| level.place(Chest::with(gold)));
    island::game().level("cave", cave).map("/Land", Map::new()).map("/Sea", Map::new())
}

/// The order of actors differs between the two ways of taking a snapshot.
fn sorted_lines(snapshot: &Snapshot) -> Vec<String> {
    let mut lines: Vec<_> =
        json(snapshot).lines().map(|it| it.trim_end_matches(',').into()).collect();
    lines.sort_unstable();
    lines
}

fn random_move(world: &mut World, player: NetId, rng: &mut Rng) {
    let chests = world.refs::<Chest>();
    let [one, other] = [(); 2].map(|()| chests[rng.usize(..chests.len())]);
    match rng.u8(..13) {
        0 => _ = world.spawn(Chest::with(1)),
        1 => world.destroy(one),
        2 => _ = world.add_subobject(one, item("gem")),
        3 => world.destroy(rng.choice(world.refs::<Item>()).unwrap_or_default()),
        4 => world.get_mut(one).unwrap().far = world.lasting_ref(other),
        5 => world.set_owner(one, other),
        6 => world.possess(player, one),
        7 => world.join_group(one, Group::of(other)),
        8 => world.configure(one, |settings| settings.priority(2.0)),
        9 => world.set_owner(one, world.pawn_of(player).unwrap_or_default()),
        10 => _ = world.move_subobject(rng.choice(world.refs::<Item>()).unwrap_or_default(), one),
        _ => world.get_mut(one).unwrap().gold += 1,
    }
}

#[test]
fn it_equals_a_snapshot_taken_at_once_in_its_last_frame() {
    for seed in seeds(40) {
        let rng = &mut Rng::with_seed(seed);
        let mut sim = Sim::dedicated(game(), seed);
        let client = sim.connect(Link::perfect());
        sim.settle();
        let player = match seed % 2 {
            0 => sim.controller(client).id(),
            _ => sim.server().spawn(PlayerController::default()).id(),
        };
        for _ in 0..60 {
            sim.server().spawn(Chest::with(1));
        }
        let mut spread = SpreadSnapshot::new();
        let mut steps = 0;
        let snapshot = loop {
            // Some of the moves come between a step and its frame's send, and some before the step.
            for is_sent in [true, false] {
                for _ in 0..rng.u64(..2 + seed % 8) {
                    random_move(sim.server(), player, rng);
                }
                if is_sent {
                    sim.step();
                }
            }
            steps += 1;
            assert!(steps < 200, "seed {seed} never finishes");
            if let Some(snapshot) = spread.step(sim.server(), Duration::ZERO).unwrap() {
                break snapshot;
            }
            assert!(spread.is_under_way());
        };
        assert!(steps > 10 && !spread.is_under_way());
        let at_once = sim.server().snapshot_world().unwrap();
        assert_eq!(sorted_lines(&snapshot), sorted_lines(&at_once), "seed {seed}");
    }
}

#[test]
fn it_finishes_while_every_actor_changes_in_every_frame() {
    let mut sim = Sim::dedicated(game(), 1);
    let mut spread = SpreadSnapshot::new();
    let snapshot = (0..20).find_map(|_| {
        for (_, mut chest) in sim.server().iter_mut::<Chest>() {
            chest.gold += 1;
        }
        sim.step();
        spread.step(sim.server(), Duration::ZERO).unwrap()
    });
    let mut second = Sim::dedicated(game(), 2);
    second.server().restore(&snapshot.unwrap()).unwrap();
    assert_eq!(golds(second.server()), golds(sim.server()));
}

#[test]
fn it_follows_a_travel_and_starts_again_in_another_world() {
    for url in ["/Sea", "/Land", "another world"] {
        let mut sim = Sim::dedicated(game(), 1);
        for _ in 0..30 {
            sim.server().spawn(Chest::with(1));
        }
        let mut spread = SpreadSnapshot::new();
        for _ in 0..8 {
            assert!(spread.step(sim.server(), Duration::ZERO).unwrap().is_none());
        }
        if url.starts_with('/') {
            sim.server().server_travel(Travel::to(url).seamless()).unwrap();
            sim.settle();
        } else {
            sim = Sim::dedicated(game(), 2);
        }
        let snapshot = spread.step(sim.server(), Duration::MAX).unwrap().unwrap();
        assert_eq!(golds(sim.server()), [7; 20]);
        assert_eq!(sorted_lines(&snapshot), sorted_lines(&sim.server().snapshot_world().unwrap()));
    }
}
