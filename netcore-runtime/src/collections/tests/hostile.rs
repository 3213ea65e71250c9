//! Batches and wholes that no sender wrote.

use std::fmt::Debug;

use fastrand::Rng;

use super::End;
use super::vec_model::assert_explains;
use crate::collections::{NetMap, NetVec};
use crate::schema::Field;
use crate::wire::{BitReader, Decoder, Format};

/// Corrupts what `edit` leads to. The client refuses it and stays as it was, or takes it and
/// equals its shadow.
fn corrupt<C>(edit: impl Fn(&mut Rng, &mut C))
where
    C: Field<Old: Default> + Default + Clone + PartialEq + Debug,
{
    let mut taken = 0;
    let mut refused = 0;
    for seed in 0..300 {
        let rng = &mut Rng::with_seed(seed);
        let (mut server, mut client) = End::pair(C::default());
        for _ in 0..40 {
            for _ in 0..3 {
                edit(rng, &mut server.value);
            }
            let batch = server.capture().unwrap().filter(|_| rng.u8(..4) > 0);
            let mut bytes = batch.as_ref().unwrap_or(&server.whole()).as_bytes().to_vec();
            let at = rng.usize(..bytes.len());
            match rng.u8(..5) {
                0 => bytes.truncate(at),
                1 => bytes[at] ^= 1 << rng.u8(..8),
                2 => rng.fill(&mut bytes),
                _ => {}
            }
            if rng.u8(..5) == 0 {
                edit(rng, &mut client.value);
            }
            let before = (client.value.clone(), client.whole());
            let applied = match batch {
                Some(_) => client.apply_batch(BitReader::new(&bytes)),
                None => client.apply_whole(BitReader::new(&bytes)),
            };
            if applied.is_ok() {
                let whole = client.whole();
                let mirrored = (C::CODEC.decode)(&mut Decoder::new(whole.reader()), &Format::PLAIN);
                assert_eq!(mirrored.unwrap().downcast_ref(), Some(&client.value), "seed {seed}");
                taken += 1;
            } else {
                assert_eq!((client.value.clone(), client.whole()), before, "seed {seed}");
                refused += 1;
            }
        }
    }
    assert!(taken > 1000 && refused > 1000, "{taken} taken, {refused} refused");
}

#[test]
fn a_list_survives_corrupt_input() {
    corrupt(|rng, list: &mut NetVec<Option<String>>| {
        let at = rng.usize(..=list.len());
        let value = rng.bool().then(|| rng.u8(..).to_string());
        match rng.u8(..4) {
            0 if at < list.len() => drop(list.remove(at)),
            1 if at < list.len() => list[at] = value,
            _ => list.insert(at, value),
        }
    });
}

#[test]
fn a_map_survives_corrupt_input() {
    corrupt(|rng, map: &mut NetMap<u32, Vec<bool>>| match rng.u8(..3) {
        0 => drop(map.remove(&rng.u32(..20))),
        _ => drop(map.insert(rng.u32(..20), vec![true; rng.usize(..4)])),
    });
}

/// A quadratic diff would take 10^10 steps for each.
#[test]
fn wholes_that_are_hard_to_compare_are_applied() {
    let shapes: [fn(u32) -> u32; 5] =
        [|n| n, |n| 100_000 - n, |n| n % 2, |n| u32::from(n % 1000 == 0), |n| n % 50_000 * 2];
    let (mut server, mut client) = End::pair(NetVec::new());
    for (seed, shape) in (0..).zip(shapes) {
        let old = std::mem::replace(&mut server.value, (0..100_000).map(shape).collect());
        server.capture().unwrap();
        client.apply_whole(server.whole().reader()).unwrap();
        assert!(client.value == server.value);
        assert_explains(&client.take_changes(), &old, &server.value, seed);
    }
}
