use std::time::Duration;

use netcore::glam::IVec3;
use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};

use crate::builder::Builder;
use crate::cart::{self, Cart};
use crate::chest::{self, Chest};
use crate::site::{self, BLOCKS, build, builder, join, steer};
use crate::storage;
use crate::terrain::{self, Block};

fn players<const N: usize>(seed: u64) -> (Sim, [ClientId; N]) {
    let mut sim = site::with_blocks(0, seed);
    let players = [(); N].map(|()| join(&mut sim));
    (sim, players)
}

/// The first player drives.
fn board(sim: &mut Sim, riders: &[ClientId]) -> NetRef<Cart> {
    let cart = sim.server().spawn(Cart::default());
    sim.settle();
    for &rider in riders {
        sim.client(rider).rpc(cart).get_in();
        sim.settle();
    }
    cart
}

#[test]
fn a_large_world_costs_three_bytes_a_block_to_join_and_a_few_to_edit() {
    let mut sim = site::with_blocks(BLOCKS, 1);
    let ann = join(&mut sim);
    assert_eq!(terrain::count(sim.client(ann)), 100_000);

    let roof = IVec3::new(-1, 1, 9);
    let hole = IVec3::ZERO;
    let far = IVec3::new(50, 0, 9);
    for (at, block) in [(roof, Some(Block::Glass)), (hole, None)] {
        let bytes = build(&mut sim, ann, at, block);
        assert!((1..40).contains(&bytes), "{bytes}");
    }
    assert_eq!(build(&mut sim, ann, far, Some(Block::Wood)), 0);

    let late = join(&mut sim);
    for client in [ann, late] {
        let found = [roof, hole, far].map(|at| terrain::get(sim.client(client), at));
        assert_eq!(found, [Some(Block::Glass), None, None]);
        assert!(sim.bytes_to(client) < 300_000, "{}", sim.bytes_to(client));
    }
    sim.settle();
    sim.assert_converged();
}

#[test]
fn contents_are_there_only_while_a_chest_is_open() {
    let (mut sim, [ann, bob]) = players(1);
    let [chest, other] = [["axe"], ["map"]].map(|it| chest::spawn(sim.server(), Vec2::X, &it));
    sim.settle();
    for walks_off in [false, true] {
        sim.client(ann).rpc(chest).set_open(true);
        sim.client(bob).rpc(chest).take(0);
        sim.settle();
        assert_eq!(chest::items(sim.client(ann), chest), Some(vec!["axe"]));
        assert_eq!(chest::items(sim.client(ann), other), None);
        assert_eq!(chest::items(sim.client(bob), chest), None);

        if walks_off {
            steer(&mut sim, ann, Vec2::Y, 2);
        }
        // From afar, opening it does nothing.
        sim.client(ann).rpc(chest).set_open(walks_off);
        sim.settle();
        assert_eq!(chest::items(sim.client(ann), chest), None);
    }
}

#[test]
fn of_two_who_take_the_same_item_one_gets_it() {
    for seed in 0..5 {
        let (mut sim, both) = players::<2>(seed);
        let chest = chest::spawn(sim.server(), Vec2::X, &["axe", "rope"]);
        sim.settle();
        for client in both {
            sim.client(client).rpc(chest).set_open(true);
            sim.client(client).rpc(chest).take(0);
        }
        sim.settle();
        let mut bags = both.map(|client| {
            assert_eq!(chest::items(sim.client(client), chest), Some(vec!["rope"]));
            sim.client_ref(client).get(builder(&sim, client)).unwrap().bag.join(" ")
        });
        bags.sort();
        assert_eq!(bags, ["", "axe"]);
    }
}

#[test]
fn each_driver_in_turn_predicts_the_cart_and_passengers_ride_along() {
    for seed in 0..2 {
        let (mut sim, [ann, bob, cy]) = players(seed);
        let cart = board(&mut sim, &[ann, bob, cy]);
        let passenger = builder(&sim, cy);
        for (driver, heading) in [(ann, Vec2::X), (bob, Vec2::Y)] {
            let start = *sim.server().get(cart).unwrap().at;
            cart::steer(sim.client(cy), -heading);
            cart::steer(sim.client(driver), heading);
            sim.step();
            assert_ne!(*sim.client(driver).get(cart).unwrap().at, start);
            assert_eq!(*sim.server().get(cart).unwrap().at, start);

            steer(&mut sim, driver, heading, 2);
            let end = *sim.server().get(cart).unwrap().at;
            // A client whose inputs bunch up after a loss is slowed a little.
            assert!(end.distance(start + heading * 30.0) < 1.0, "{end}");
            for client in [ann, bob, cy] {
                assert!(
                    cart::drawn_at(sim.client(client), passenger).unwrap().distance(end) < 0.01
                );
                assert_eq!(sim.client(client).corrections(cart), 0);
            }
            sim.client(driver).rpc(cart).get_out();
            sim.settle();
            let on_foot = cart::drawn_at(sim.client_ref(driver), builder(&sim, driver));
            assert!(on_foot.unwrap().distance(end) < 0.01);
        }
        assert_eq!(sim.client(cy).corrections(passenger), 0);
        sim.assert_converged();
    }
}

#[test]
fn a_passenger_takes_over_from_a_driver_who_drops_and_sees_what_is_near_the_cart() {
    let (mut sim, [ann, bob]) = players(1);
    let cart = board(&mut sim, &[ann, bob]);
    let landmark = IVec3::new(288, 0, 0);
    terrain::set(sim.server(), landmark, Some(Block::Stone));
    sim.settle();
    assert_eq!(terrain::get(sim.client(bob), landmark), None);

    cart::steer(sim.client(ann), Vec2::X);
    sim.run_for(Duration::from_secs(4));
    assert_eq!(terrain::get(sim.client(bob), landmark), Some(Block::Stone));
    sim.disconnect(ann);
    sim.settle();
    assert_eq!(sim.server().refs::<Builder>().len(), 1);
    steer(&mut sim, bob, Vec2::Y, 1);
    assert!(sim.server().get(cart).unwrap().at.y > 14.0);
}

const FAR: Vec2 = Vec2::new(1_000.0, 0.0);

/// A world in `folder`, with one player, a block and a chest at home, and a block far away.
fn homestead(folder: &std::path::Path) -> (Sim, ClientId) {
    let (mut sim, [ann]) = players(1);
    storage::open(sim.server(), folder).unwrap();
    terrain::set(sim.server(), IVec3::ZERO, Some(Block::Wood));
    terrain::set(sim.server(), FAR.as_ivec2().extend(0), Some(Block::Stone));
    chest::spawn(sim.server(), Vec2::X, &["axe", "rope"]);
    site::await_disk(&mut sim);
    (sim, ann)
}

/// Opens the one chest, and returns what the player sees in it.
fn look_in_the_chest(sim: &mut Sim, client: ClientId) -> String {
    let chest = sim.client(client).single::<Chest>().unwrap();
    assert_eq!(chest::items(sim.client(client), chest), None);
    sim.client(client).rpc(chest).set_open(true);
    sim.settle();
    chest::items(sim.client(client), chest).unwrap().join(" ")
}

#[test]
fn a_restarted_server_has_the_blocks_chests_and_carts_of_the_last_save() {
    let folder = tempfile::tempdir().unwrap();
    let (mut sim, ann) = homestead(folder.path());
    let cart = board(&mut sim, &[ann]);
    steer(&mut sim, ann, Vec2::Y, 1);
    let parked = *sim.server().get(cart).unwrap().at;
    site::save(&sim).unwrap();
    terrain::set(sim.server(), IVec3::Z, Some(Block::Glass));
    drop(sim);

    let mut sim = site::restart(folder.path(), 2).unwrap();
    let bob = join(&mut sim);
    site::await_disk(&mut sim);
    let blocks = [IVec3::ZERO, IVec3::Z].map(|at| terrain::get(sim.client(bob), at));
    assert_eq!(blocks, [Some(Block::Wood), None]);
    assert_eq!(look_in_the_chest(&mut sim, bob), "axe rope");
    let (_, cart) = sim.server_ref().iter::<Cart>().next().unwrap();
    assert_eq!((*cart.at, cart.riders.len()), (parked, 0));
    site::teleport(&mut sim, bob, FAR);
    assert_eq!(terrain::get(sim.client(bob), FAR.as_ivec2().extend(0)), Some(Block::Stone));
}

#[test]
fn each_machine_holds_only_the_chunks_near_its_players() {
    let folder = tempfile::tempdir().unwrap();
    let (mut sim, ann) = homestead(folder.path());
    let blocks = |sim: &Sim, client| [sim.server_ref(), sim.client_ref(client)].map(terrain::count);
    assert_eq!(blocks(&sim, ann), [1, 1]);
    build(&mut sim, ann, IVec3::Z, Some(Block::Glass));

    site::teleport(&mut sim, ann, FAR);
    assert_eq!(blocks(&sim, ann), [1, 1]);
    assert_eq!(sim.server().refs::<Chest>(), []);
    site::teleport(&mut sim, ann, Vec2::ZERO);
    assert_eq!(blocks(&sim, ann), [2, 2]);
    assert_eq!(look_in_the_chest(&mut sim, ann), "axe rope");

    // The server keeps the chunk at home for Bob, and Ann forgets it.
    let bob = join(&mut sim);
    site::teleport(&mut sim, ann, FAR);
    sim.run_for(Duration::from_secs(10));
    assert_eq!([blocks(&sim, ann), blocks(&sim, bob)], [[3, 1], [3, 2]]);
    sim.assert_converged();
}

#[test]
fn a_chunk_that_cannot_be_saved_stays_in_the_world() {
    let folder = tempfile::tempdir().unwrap();
    let (mut sim, ann) = homestead(folder.path());
    folder.close().unwrap();
    site::teleport(&mut sim, ann, -FAR);
    assert_eq!(terrain::get(sim.server(), IVec3::ZERO), Some(Block::Wood));
    assert_eq!(sim.server().refs::<Chest>().len(), 1);
}
