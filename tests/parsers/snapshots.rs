//! Reads snapshots, prints them, and restores them into a running match.
//!
//! An input's first byte says what the rest is: a file, or parts of one without the checksum, which
//! random changes would never get past.
//!
//! ```text
//! parts:  the header's JSON, MARK, the objects
//! ```

use std::sync::LazyLock;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore::snapshot::Snapshot;

use crate::Outcome;
use crate::game::{Gun, Ship, game};
use crate::play::random_server_move;
use crate::printable::assert_printable;

const FILE: u8 = b'F';
const MARK: &[u8] = b"\xfeOBJ";
const SIGNATURE_LEN: usize = 16;
const ENVELOPE_LEN: usize = 28;

static SAMPLE: LazyLock<Vec<u8>> = LazyLock::new(|| take(0));

fn start(seed: u64) -> (Sim, ClientId) {
    let mut sim = Sim::dedicated(game(), seed);
    let client = sim.connect(Link::perfect());
    sim.run_until(|sim| sim.client(client).local_controller().is_some());
    (sim, client)
}

fn take(seed: u64) -> Vec<u8> {
    let (mut sim, _) = start(seed);
    let rng = &mut Rng::with_seed(seed);
    let world = sim.server();
    let ship = world.spawn(Ship::default());
    let gun = world.add_subobject(ship, Gun::default());
    world.lasting_ref(gun);
    world.join_group(gun, Group::of(ship));
    world.set_subobject_condition(gun, Cond::NetGroup);
    for _ in 0..60 {
        random_server_move(world, rng);
    }
    world.snapshot(world.actors()).unwrap().to_bytes()
}

/// A good file's header, and all that follows it.
fn unpack(file: &[u8]) -> (&[u8], &[u8]) {
    let content = &file[ENVELOPE_LEN..];
    let digits = content.iter().position(|&byte| byte < 0x80).unwrap() + 1;
    let len = content[..digits].iter().rfold(0, |len, &byte| len << 7 | usize::from(byte & 0x7f));
    content[digits..].split_at(len)
}

/// The reverse of [`unpack`]. An empty header stands for the game's own, which keeps inputs short.
fn pack(header: &[u8], objects: &[u8]) -> Vec<u8> {
    let header = if header.is_empty() { unpack(&SAMPLE).0 } else { header };
    let len =
        [header.len() as u8 | 0x80, (header.len() >> 7) as u8 | 0x80, (header.len() >> 14) as u8];
    let content = [&len, header, objects].concat();
    let checksum = crc32fast::hash(&content).to_le_bytes();
    [&SAMPLE[..SIGNATURE_LEN], &(content.len() as u64).to_le_bytes(), &checksum, &content].concat()
}

pub(crate) fn run(input: &[u8]) -> Outcome {
    let Some((&form, bytes)) = input.split_first() else { return Outcome::Refused };
    let file = match bytes.windows(MARK.len()).position(|window| window == MARK) {
        Some(mark) if form != FILE => pack(&bytes[..mark], &bytes[mark + MARK.len()..]),
        _ => bytes.to_vec(),
    };
    let Ok(snapshot) = Snapshot::from_bytes(&file).map_err(assert_printable) else {
        return Outcome::Refused;
    };
    let mut json = Vec::new();
    snapshot.write_json(&mut json).unwrap();
    for line in str::from_utf8(&json).unwrap().split('\n') {
        assert_printable(line);
    }
    restore(&snapshot, form % 2 == 0)
}

/// A refusal must change nothing, and what is restored must be fit to send and to save again.
fn restore(snapshot: &Snapshot, reverts: bool) -> Outcome {
    let (mut sim, client) = start(0);
    let world = sim.server();
    world.spawn(Ship::default());
    let before = world.snapshot_world().unwrap().to_bytes();
    match if reverts { world.revert_to(snapshot) } else { world.restore(snapshot) } {
        Ok(restored) => restored.skipped().iter().for_each(assert_printable),
        Err(error) => {
            assert_printable(error);
            assert_eq!(world.snapshot_world().unwrap().to_bytes(), before);
            return Outcome::Refused;
        }
    }
    Snapshot::from_bytes(&world.snapshot_world().unwrap().to_bytes()).unwrap();
    for _ in 0..4 {
        sim.step();
    }
    assert_eq!(sim.disconnect_reason(client), None);
    Outcome::Accepted
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let mut seeds = vec![[&[FILE], &SAMPLE[..]].concat()];
    for seed in 0..8 {
        let file = take(seed);
        let (header, objects) = unpack(&file);
        let is_usual = header == unpack(&SAMPLE).0 && seed > 1;
        let header = if is_usual { &[] } else { header };
        seeds.push([&[seed as u8], header, MARK, objects].concat());
    }
    seeds
}
