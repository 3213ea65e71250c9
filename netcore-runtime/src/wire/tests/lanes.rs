use std::time::Duration;

use fastrand::Rng;
use glam::{DVec2, IVec3, Quat, Vec3};

use super::{Team, any_u64, describe, encode, ranged};
use crate::wire::{BitWriter, Decoder, Encoder, Format, MAX_DECODED_BYTES, NetValue};

/// A value's lanes must be what its bits hold, and must give the value that its bits give.
#[track_caller]
fn assert_lanes<T: NetValue>(value: T, format: Format, count: usize) {
    let lanes = describe::<T>(&format).lanes().expect("it has lanes");
    assert_eq!(lanes.len(), count);
    let mut by_bits = Encoder::default();
    let mut by_lanes = Encoder::default();
    by_bits.run(|out| value.encode(out, &format)).unwrap();
    let taken = by_lanes.run_lanes(|out| value.encode(out, &format)).to_vec();
    assert_eq!((by_lanes.clamped, by_lanes.bits.len()), (by_bits.clamped, 0));

    let mut input = by_bits.bits.reader();
    let mut again = BitWriter::default();
    let read: Vec<_> = lanes.iter().map(|lane| lane.read(&mut input).unwrap()).collect();
    assert_eq!(taken, read);
    for (lane, &value) in lanes.iter().zip(&taken) {
        lane.write(value, &mut again);
    }
    assert_eq!(again, by_bits.bits);

    let exact = |mut input| encode(&T::decode(&mut input, &format).unwrap(), &Format::PLAIN);
    assert_eq!(exact(Decoder::of_lanes(&taken)), exact(Decoder::new(again.reader())));
}

#[test]
fn lanes_spell_out_the_encoded_bits() {
    let mut rng = Rng::with_seed(4);
    let formats = [
        Format::PLAIN,
        ranged(5.0, 5.0),
        ranged(0.0, 100.0),
        ranged(-1e6, 1e9).precision(0.01),
        ranged(0.0, f64::INFINITY).precision(0.5),
        Format::PLAIN.precision(0.1),
    ];
    for format in formats.into_iter().cycle().take(1200) {
        let n = any_u64(&mut rng);
        let x = [f32::from_bits(n as u32), n as i16 as f32 / 7.0][rng.usize(..2)];
        assert_lanes((n as u8, n as i16, n as u32, n as i64, n as usize, rng.bool()), format, 6);
        assert_lanes((x, f64::from_bits(n)), format, 2);
        assert_lanes((Vec3::splat(x), DVec2::splat(x.into()), IVec3::splat(n as i32)), format, 8);
        assert_lanes(Quat::from_rotation_x(rng.f32()), format, 4);
        assert_lanes((rng.char(..), Duration::from_nanos(n), i128::from(n)), format, 5);
        assert_lanes((Team::Blue, Box::new(n)), format, 2);
        assert_lanes([(x, true); 3], format, 6);
        assert_lanes([Box::new([n as i8 > 0; 2]), Box::new([false; 2])], format, 4);
    }
    for format in [Format::PLAIN, ranged(2.0, 100.0)] {
        assert_lanes([1_u8, 2, 200], format, 3);
        assert_lanes([([200_u8, 7], Team::Green); 2], format, 6);
    }
    assert_lanes([u64::MAX; 32], Format::PLAIN, 32);
}

#[test]
fn lanes_do_not_depend_on_what_was_encoded_before() {
    let mut out = Encoder::default();
    let boxed = Box::new(7_u64);
    let at_the_limit = |out: &mut Encoder| _ = out.charge(MAX_DECODED_BYTES);
    out.run(at_the_limit).unwrap();
    assert_eq!(out.run_lanes(|out| boxed.encode(out, &Format::PLAIN)), [7]);

    let too_large = vec![0_u8; 5 << 20];
    out.run(|out| too_large.encode(out, &Format::PLAIN)).unwrap_err();
    assert_eq!(out.run_lanes(|out| boxed.encode(out, &Format::PLAIN)), [7]);
}

#[test]
fn values_of_varying_shape_have_no_lanes() {
    assert_eq!(describe::<Option<u8>>(&Format::PLAIN).lanes(), None);
    assert_eq!(describe::<(u8, String)>(&Format::PLAIN).lanes(), None);
    assert_eq!(describe::<[u8; 33]>(&Format::PLAIN).lanes(), None);
    assert_eq!(describe::<[u8; 2]>(&ranged(5.0, 5.0)).lanes(), None);
}
