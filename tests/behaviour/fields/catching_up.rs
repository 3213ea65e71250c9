//! A large value that keeps changing reaches its client, and then costs only its edits.

use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::probe::noise;

#[derive(Replicate, Default)]
struct Archive {
    #[replicated]
    frame: u32,
    #[replicated(notify = count_notify)]
    list: NetVec<u64>,
    #[replicated]
    map: NetMap<u32, u64>,
    #[replicated(notify = on_bytes)]
    bytes: Vec<u8>,
    #[replicated]
    log: String,
    #[replicated(cond = OwnerOnly)]
    secret: Vec<u8>,
    notifies: u32,
    /// What the last notify of `bytes` was told.
    old_bytes: Vec<u8>,
}

impl Actor for Archive {}

impl Archive {
    fn count_notify(&mut self) {
        self.notifies += 1;
    }

    fn on_bytes(&mut self, old: Vec<u8>) {
        self.old_bytes = old;
    }
}

fn game() -> Game {
    Game::new("archives").actor::<Archive>()
}

fn joined(game: Game, link: Link, seed: u64, archive: Archive) -> (Sim, ClientId, NetRef<Archive>) {
    let mut sim = Sim::dedicated(game, seed);
    let archive = sim.server().spawn(archive);
    let client = sim.connect(link);
    (sim, client, archive)
}

/// The value takes about 20 s to cross the link, and is edited in every frame meanwhile.
fn check_catches_up(start: Archive, edit: fn(&mut Archive, &mut Rng)) {
    const FRAMES: u32 = 60 * 40;
    const LAST_FRAMES: u32 = 60 * 5;
    let link = Link::perfect().latency(Duration::from_millis(25)).loss(0.02);
    let (mut sim, client, archive) = joined(game().bandwidth(Some(10_000)), link, 1, start);
    let mut rng = Rng::with_seed(1);
    let mut bytes_before = 0;
    for frame in 1..=FRAMES {
        let mut original = sim.server().get_mut(archive).unwrap();
        original.frame = frame;
        edit(&mut original, &mut rng);
        sim.step_by(Duration::from_secs(1) / 60);
        if frame == FRAMES - LAST_FRAMES {
            bytes_before = sim.bytes_to(client);
        }
    }
    let behind = FRAMES - sim.client(client).get(archive).unwrap().frame;
    let per_frame = (sim.bytes_to(client) - bytes_before) / u64::from(LAST_FRAMES);
    assert!(behind < 15, "{behind} frames behind, at {per_frame} bytes a frame");
    sim.settle();
    sim.assert_converged();
}

#[test]
fn a_list_with_an_edit_in_every_frame_catches_up() {
    let list = (0..20_000).map(|at| u64::MAX - at).collect();
    check_catches_up(Archive { list, ..Archive::default() }, |archive, rng| {
        archive.list[rng.usize(..20_000)] = rng.u64(..);
    });
}

#[test]
fn a_map_with_an_edit_in_every_frame_catches_up() {
    let map = (0..15_000).map(|key| (key, u64::MAX)).collect();
    check_catches_up(Archive { map, ..Archive::default() }, |archive, rng| {
        archive.map.insert(rng.u32(..15_000), rng.u64(..));
    });
}

#[test]
fn a_plain_vec_that_is_edited_in_place_catches_up() {
    check_catches_up(Archive { bytes: noise(180_000, 1), ..Archive::default() }, |archive, rng| {
        archive.bytes[rng.usize(..180_000)] ^= 1;
    });
}

#[test]
fn a_string_that_grows_catches_up() {
    check_catches_up(Archive { log: "x".repeat(180_000), ..Archive::default() }, |archive, _| {
        archive.log.push_str("a line\n");
    });
}

#[test]
fn a_patched_value_is_always_one_that_the_server_had_with_the_other_fields() {
    on_both_links(|link, seed| {
        let start = Archive { bytes: noise(5_000, seed), ..Archive::default() };
        let mut by_frame = vec![start.bytes.clone()];
        let (mut sim, client, archive) = joined(game(), link, seed, start);
        // Several patches come in one of its frames.
        sim.set_client_rate(client, 12);
        let mut rng = Rng::with_seed(seed);
        for frame in 1..300 {
            let mut bytes = by_frame.last().unwrap().clone();
            let at = rng.usize(..bytes.len());
            match rng.u8(..40) {
                // It crosses the length from which values are patched.
                0 => bytes.resize(rng.usize(3_000..7_000), 0),
                1 => bytes.insert(at, 1),
                2..=9 => bytes.push(0),
                10..=14 => _ = bytes.pop(),
                _ => bytes[at] = rng.u8(..),
            }
            let mut original = sim.server().get_mut(archive).unwrap();
            original.frame = frame;
            original.bytes.clone_from(&bytes);
            by_frame.push(bytes);
            sim.step();

            if let Some(copy) = sim.client(client).get(archive) {
                assert!(copy.bytes == by_frame[copy.frame as usize], "frame {}", copy.frame);
                assert!(copy.old_bytes.is_empty() || by_frame.contains(&copy.old_bytes));
            }
        }
        sim.settle();
        sim.assert_converged();
    });
}

#[test]
fn a_patch_undoes_a_clients_own_write() {
    let start = Archive { bytes: vec![1; 5_000], ..Archive::default() };
    let (mut sim, client, archive) = joined(game(), Link::perfect(), 0, start);
    sim.settle();
    sim.client(client).get_mut(archive).unwrap().bytes.clear();
    sim.server().get_mut(archive).unwrap().bytes[7] = 2;
    let before = sim.bytes_to(client);
    sim.settle();
    assert!(sim.bytes_to(client) - before < 200);
    sim.assert_converged();
}

#[test]
fn a_client_that_lacks_the_wire_form_gets_the_whole_value() {
    on_both_links(|link, seed| {
        let large =
            || Archive { bytes: vec![1; 5_000], secret: vec![2; 5_000], ..Archive::default() };
        let game = game().level("vault", move |level| _ = level.place(large()));
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        sim.settle();
        let controller = sim.controller(client);
        sim.server().spawn(large());
        let archives: Vec<_> = sim.server().iter::<Archive>().map(|(id, _)| id).collect();
        for round in 0..6 {
            for &archive in &archives {
                let world = sim.server();
                // It owns them in every other pair of rounds.
                if round & 2 == 0 {
                    world.clear_owner(archive);
                } else {
                    world.set_owner(archive, controller);
                }
                let mut archive = world.get_mut(archive).unwrap();
                archive.bytes[500 * round] = 3;
                archive.secret[500 * round] = 4;
            }
            sim.settle();
            sim.assert_converged();
        }
    });
}
