//! `Game::send_threads` changes who writes a packet, and nothing in it.

use std::cell::RefCell;
use std::rc::Rc;
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{Direction, Link, Sim};

#[derive(Replicate, Default)]
struct Unit {
    #[replicated(location, precision = 0.1)]
    position: Vec3,
    #[replicated(cond = OwnerOnly)]
    ammo: u16,
    #[replicated]
    cargo: Vec<u8>,
}

impl Actor for Unit {}

#[rpcs]
impl Unit {
    #[rpc(multicast, reliable)]
    fn shout(&mut self) {}
}

/// What each client was sent, and how many bytes the statistics put down to `Unit`.
fn play(threads: usize, bandwidth: Option<u32>, seed: u64) -> (Vec<Vec<Vec<u8>>>, u64) {
    let game = Game::new("threads").actor::<Unit>().relevancy_grace(Duration::ZERO);
    let game = game.map("Field", Map::new());
    let mut sim =
        Sim::dedicated(game.bandwidth(bandwidth).detailed_stats().send_threads(threads), seed);
    let mut rng = Rng::with_seed(seed);
    let mut logs = Vec::new();
    let mut clients = Vec::new();
    for at in 0..24 {
        let link = Link::perfect().latency(Duration::from_millis(10 * at)).loss(0.1);
        let client = sim.connect(link);
        let log = Rc::new(RefCell::new(Vec::new()));
        logs.push(Rc::clone(&log));
        clients.push(client);
        sim.intercept(client, move |direction, packet| {
            if direction == Direction::ToClient {
                log.borrow_mut().push(packet.clone());
            }
        });
    }
    sim.settle();
    let mut units: Vec<_> = (0..200).map(|_| sim.server().spawn(Unit::default())).collect();
    for step in 0..40 {
        if step == 20 {
            // The threads outlast the map.
            sim.server().server_travel(Travel::to("/Field").seamless()).unwrap();
            sim.settle();
            assert!(!sim.server().contains(units[0]));
            units.fill_with(|| sim.server().spawn(Unit::default()));
        }
        for _ in 0..80 {
            let at = rng.usize(..units.len());
            let owner = sim.controller(clients[rng.usize(..24)]);
            let unit = units[at];
            let world = sim.server();
            match rng.u8(..100) {
                0 => world.get_mut(unit).unwrap().cargo = vec![rng.u8(..); rng.usize(..2_000)],
                1 => _ = world.rpc(unit).shout(),
                2..5 => world.set_owner(unit, owner),
                5..7 => {
                    world.destroy(unit);
                    units[at] = world.spawn(Unit::default());
                }
                7..20 => world.get_mut(unit).unwrap().ammo += 1,
                _ => world.get_mut(unit).unwrap().position.x = rng.f32() * 16_000.0,
            }
        }
        sim.step();
    }
    sim.settle();
    sim.assert_converged();
    let counted = sim.stats().types.iter().find(|it| it.name == "Unit").unwrap().bytes;
    (logs.iter().map(|log| log.take()).collect(), counted)
}

#[test]
fn every_client_gets_the_same_bytes_from_any_number_of_threads() {
    for (seed, bandwidth) in [(1, None), (2, Some(12_000))] {
        let alone = play(1, bandwidth, seed);
        assert!(alone.1 > 100_000, "only {} bytes were compared", alone.1);
        assert!(play(4, bandwidth, seed) == alone, "seed {seed}, bandwidth {bandwidth:?}");
    }
}

#[test]
#[should_panic(expected = "send_threads of 0 is out of range: give from 1 to 256")]
fn no_thread_at_all_is_refused() {
    let _ = Game::new("threads").send_threads(0);
}
