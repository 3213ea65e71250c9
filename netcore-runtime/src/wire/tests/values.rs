use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::fmt::Debug;
use std::marker::PhantomData;
use std::time::Duration;

use fastrand::Rng;
use glam::{DQuat, DVec3, I8Vec2, IVec4, Quat, U64Vec2, Vec2, Vec3, Vec3A};

use super::{Chain, Team, any_u64, decode, describe, encode, noise, ranged, sent};
use crate::wire::describe::render;
use crate::wire::{BitReader, Format, NetId, NetValue, Slot};

/// The value arrives, no part of its bits does, and noise decodes to something sendable or not
/// at all. Returns how it renders.
#[track_caller]
fn check_bits<T: NetValue + PartialEq + Debug>(value: &T, rng: &mut Rng) -> String {
    assert_eq!(&sent(value, &Format::PLAIN), value);
    let bits = encode(value, &Format::PLAIN).unwrap();
    for len in 0..bits.len() {
        let part = bits.reader().take(len).unwrap();
        assert!(decode::<T>(part, &Format::PLAIN).is_err(), "{len} bits of {value:?}");
    }
    for format in [Format::PLAIN, ranged(1.0, 90.0).precision(0.5).max_len(3)] {
        let bytes = noise(rng);
        let text = render(&describe::<T>(&format), BitReader::new(&bytes));
        if let Ok(decoded) = decode::<T>(BitReader::new(&bytes), &format) {
            assert!(!text.starts_with("<unreadable"), "{text} for {decoded:?}");
            sent(&decoded, &format);
        }
    }
    render(&describe::<T>(&Format::PLAIN), bits.reader())
}

#[track_caller]
fn check<T: NetValue + PartialEq + Debug>(value: T, rng: &mut Rng) {
    assert_eq!(check_bits(&value, rng), format!("{value:?}"));
}

#[test]
fn scalars_round_trip_and_render_as_debug_does() {
    let rng = &mut Rng::with_seed(5);
    for _ in 0..200 {
        let n = any_u64(rng);
        check((n as u8, n as u16, n as u32, n, n as usize), rng);
        check((n as i8, n as i16, n as i32, n as i64, n as isize), rng);
        check((u128::from(n) << (n % 65), i128::from(n as i64) << (n % 64)), rng);
        check((n as i32 as f32 / 3.0, n as f64 / 7.0, rng.bool(), ()), rng);
        check((rng.char(..), Duration::new(n, n as u32 % 1_000_000_000)), rng);
        check((0..n % 9).map(|_| rng.char(..)).collect::<String>(), rng);
        check((NetId::first(Slot(n as u32 >> 9)).successor(), NetId::default()), rng);
    }
    check("\u{1b}[2J\n".to_string(), rng);
}

#[test]
fn containers_round_trip_and_render_as_debug_does() {
    let rng = &mut Rng::with_seed(6);
    for _ in 0..200 {
        let bytes: Vec<u8> = noise(rng).into_iter().take(6).collect();
        let n = bytes.len();
        check(bytes.iter().map(|&byte| vec![byte; n / 2]).collect::<Vec<_>>(), rng);
        check(bytes.iter().map(|&byte| byte.checked_sub(9)).collect::<VecDeque<_>>(), rng);
        check((vec![(); n], [(); 2], [n as u8; 3], Box::new([n; 2])), rng);
        check((Chain::with_boxes(n), [Team::Red, Team::Green, Team::Blue]), rng);
        check(
            bytes.iter().take(1).map(|&key| (key, n.to_string())).collect::<BTreeMap<_, _>>(),
            rng,
        );

        check_bits(&bytes.iter().map(|&key| (key, n)).collect::<BTreeMap<_, _>>(), rng);
        check_bits(&bytes.iter().map(|key| (key.to_string(), n)).collect::<HashMap<_, _>>(), rng);
        check_bits(&bytes.iter().copied().collect::<BTreeSet<_>>(), rng);
        check_bits(&bytes.iter().copied().collect::<HashSet<_>>(), rng);
        check_bits(&(PhantomData::<u8>, NetId::first(Slot(n as u32)).cast::<Team>()), rng);
    }
}

#[test]
fn vectors_round_trip_and_render_as_debug_does() {
    let rng = &mut Rng::with_seed(7);
    for _ in 0..100 {
        let x = rng.f32() * 100.0;
        let n = any_u64(rng);
        check((Vec2::new(x, -x), Vec3::new(x, 1.0, 0.0), Vec3A::splat(x)), rng);
        check((DVec3::splat(x.into()), IVec4::new(n as i32, 0, -1, 7)), rng);
        check((I8Vec2::splat(n as i8), U64Vec2::new(n, 0)), rng);
        check((Quat::from_rotation_y(x), DQuat::IDENTITY), rng);
    }
}

#[test]
fn equal_hash_tables_have_equal_bits() {
    let table = || (0..50).map(|key| (key, HashSet::from([key, 7, 300]))).collect();
    let bits = || encode::<HashMap<u32, HashSet<u32>>>(&table(), &Format::PLAIN).unwrap();
    assert_eq!(bits(), bits());
}

#[test]
fn rendering_stops_when_the_text_is_full() {
    let long = encode(&vec![7_u8; 1 << 20], &Format::PLAIN).unwrap();
    let text = render(&describe::<Vec<u8>>(&Format::PLAIN), long.reader());
    assert!(text.starts_with("[7, 7") && text.ends_with('…') && text.chars().count() == 401);

    let endless = vec![255; 1 << 20];
    assert!(render(&describe::<Chain>(&Format::PLAIN), BitReader::new(&endless)).ends_with('…'));
}
