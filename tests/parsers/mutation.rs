//! Makes inputs by chance, with no guidance from coverage.

use fastrand::Rng;

/// One of `seeds`, with a few random changes.
pub fn mutated(seeds: &[Vec<u8>], rng: &mut Rng) -> Vec<u8> {
    let mut input = rng.choice(seeds).expect("a target has seeds").clone();
    for _ in 0..rng.u8(1..3) {
        mutate(&mut input, rng);
    }
    input
}

fn mutate(bytes: &mut Vec<u8>, rng: &mut Rng) {
    let at = rng.usize(..bytes.len());
    match rng.u8(..10) {
        0 => _ = bytes.splice(at..=at, [0xff; 9]),
        1 => bytes.copy_within(at / 2..at, at / 3),
        2 => bytes.truncate(at + 1),
        3 => bytes.insert(at, rng.u8(..)),
        4 | 5 => bytes[at] = rng.u8(..8),
        _ => bytes[at] ^= 1 << rng.u8(..8),
    }
}
