//! Random travels, joins and leaves on two servers. The game itself panics if anything of one map
//! turns up in another.

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::bad;
use netcore_test_support::seeds::seeds;

use crate::voyage::*;

fn travel(rng: &mut Rng) -> Travel {
    let travel = Travel::to(format!("/{}", rng.choice(MAPS).unwrap().0));
    if rng.u8(..3) > 0 { travel.seamless() } else { travel }
}

fn make_move(sim: &mut Sim, rng: &mut Rng, east: ClientId, clients: &mut Vec<ClientId>) {
    let client = rng.choice(clients.iter().copied()).unwrap();
    let server = if rng.bool() { sim.join_url() } else { "east".into() };
    match rng.u8(..14) {
        0..=2 => sim.server().server_travel(travel(rng)).unwrap(),
        3 => sim.client(east).server_travel(travel(rng)).unwrap(),
        4 if clients.len() < 6 => {
            clients.push(sim.open(&server, if rng.bool() { bad() } else { Link::perfect() }))
        }
        5 => sim.client(client).client_travel(server).unwrap(),
        6 => sim.client(client).browse("/Port").unwrap(),
        7 => sim.client(client).insert_resource(SlowDisk(rng.u32(..60))),
        8 => sim.server().insert_resource(SlowDisk(rng.u32(..10))),
        9 => _ = sim.client(client).add_local_player(""),
        10 => {
            let world = sim.client(client);
            if let Some(guest) = rng.choice(world.controllers()) {
                world.remove_local_player(guest);
            }
        }
        11 => {
            let world = sim.server();
            match rng.choice(world.controllers()) {
                Some(controller) if rng.bool() => world.kick(controller, "go"),
                Some(controller) => _ = world.send_player(controller, "east"),
                None => {}
            }
        }
        12 => sim.set_stalled(client, true),
        _ => set_busy(sim, &[&[east], &clients[..]].concat(), rng.u8(..4) > 0),
    }
}

fn play(seed: u64) {
    let mut rng = Rng::with_seed(seed);
    let mut sim = if rng.bool() { Sim::listen(game(), seed) } else { Sim::dedicated(game(), seed) };
    let east = sim.add_server("east", "/Reef");
    let mut clients = vec![sim.connect(bad()), sim.connect(bad())];
    for _ in 0..3 {
        for step in 0..25 {
            make_move(&mut sim, &mut rng, east, &mut clients);
            let longest = *rng.choice(&[1, 100, 700]).unwrap();
            sim.run_for(ms(rng.u64(..longest)));
            // No stall lasts until it is a time-out.
            if step % 4 == 0 {
                for &client in clients.iter() {
                    sim.set_stalled(client, false);
                }
            }
        }
        set_busy(&mut sim, &[&[east], &clients[..]].concat(), false);
        sim.settle();
        sim.assert_converged();

        let mut players = sim.server().controllers().len() + sim.client(east).controllers().len();
        players -= usize::from(sim.server().net_mode() == NetMode::ListenServer);
        for &client in &clients {
            let reason = sim.disconnect_reason(client);
            let world = sim.client_ref(client);
            assert!(matches!(reason, None | Some(DisconnectReason::Kicked(_))), "{reason:?}");
            assert_in(world, world.map_name().unwrap());
            players -= if world.is_server() { 0 } else { world.controllers().len() };
        }
        assert_eq!(players, 0, "the servers have the players that the clients have");
    }
}

#[test]
fn random_travels_joins_and_leaves_converge() {
    for seed in seeds(40) {
        play(seed);
    }
}

#[test]
fn the_same_seed_gives_the_same_bytes_and_tokens() {
    let run = |seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let client = sim.connect(bad());
        for travel in [Travel::to("/Reef").seamless(), Travel::to("/Cove")] {
            sim.settle();
            sim.server().server_travel(travel).unwrap();
        }
        sim.settle();
        (sim.bytes_to(client), sim.bytes_from(client), sim.client(client).reconnect_token())
    };
    assert_eq!(run(1), run(1));
    assert_ne!(run(1).2, run(2).2);
}

#[test]
fn damaged_packets_during_travel_never_panic() {
    // The game's own checks would object to damaged values.
    let game = Game::new("bare").map("A", Map::new()).map("B", Map::new());
    for seed in 0..150 {
        let mut sim = Sim::dedicated(game.clone(), seed);
        let mut rng = Rng::with_seed(seed);
        let honest = sim.connect(Link::perfect());
        let damaged = sim.connect(Link::perfect());
        sim.client(damaged).add_local_player("name=Bo").unwrap();
        sim.run_for(ms(33 * (seed % 10)));
        sim.intercept(damaged, move |_, packet| {
            if rng.u8(..6) == 0 {
                let at = rng.usize(..packet.len());
                packet[at] ^= 1 << rng.u8(..8);
            }
        });
        for url in ["/B", "/A", "/B"] {
            sim.server().server_travel(Travel::to(url).seamless()).unwrap();
            sim.run_for(ms(500));
        }
        sim.run_for(ms(10_000));
        assert_eq!(sim.check_converged(honest), Ok(()));
    }
}
