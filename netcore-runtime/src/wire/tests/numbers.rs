use fastrand::Rng;
use glam::Quat;

use super::{any_u64, decode, encode, ranged, sent};
use crate::wire::{BitReader, DecodeError, Encoder, Format, NetValue};

fn is_clamped<T: NetValue>(value: T, format: &Format) -> bool {
    let mut out = Encoder::default();
    out.run(|out| value.encode(out, format)).unwrap();
    out.clamped
}

#[test]
fn an_integer_is_clamped_to_its_range_and_takes_its_width() {
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let [a, b, value] = [(); 3].map(|()| any_u64(&mut rng) as i64);
        let min = a.min(b);
        let max = a.max(b);
        let format = Format::PLAIN.range((min as f64, max as f64), (min.into(), max.into()));
        assert_eq!(sent(&value, &format), value.clamp(min, max), "seed {seed}");
        assert_eq!(is_clamped(value, &format), !(min..=max).contains(&value), "seed {seed}");
        let width = 64 - max.abs_diff(min).leading_zeros() as usize;
        assert_eq!(encode(&value, &format).unwrap().len(), width, "seed {seed}");
    }
}

#[test]
fn a_number_outside_its_range_is_refused_on_arrival() {
    let refused = DecodeError::Invalid("a number's range");
    assert_eq!(decode::<u8>(BitReader::new(&[127]), &ranged(0.0, 100.0)), Err(refused));
    for value in [f32::NAN, 2.0] {
        assert_eq!(
            decode::<f32>(BitReader::new(&value.to_le_bytes()), &ranged(0.0, 1.0)),
            Err(refused)
        );
    }
    let wide = encode(&u64::MAX, &Format::PLAIN).unwrap();
    assert_eq!(decode::<u32>(wide.reader(), &Format::PLAIN), Err(refused));
}

#[test]
fn a_float_rounds_to_the_nearest_step_and_stays_there() {
    for seed in 0..20_000 {
        let mut rng = Rng::with_seed(seed);
        let step = [0.001, 0.1, 0.25, 0.3, 1.0, 2.5, 49.0, 1000.0][rng.usize(..8)];
        let format = if rng.bool() { Format::PLAIN } else { ranged(-1e13, 1e13) }.precision(step);
        let value = (rng.f64() - 0.5) * 10_f64.powi(rng.i32(-4..10));
        let arrived = sent(&value, &format);
        assert!((arrived - value).abs() <= step / 2.0 + value.abs() * 1e-15, "seed {seed}");
        assert!((arrived / step - (arrived / step).round()).abs() < 1e-3, "seed {seed}");
        assert_eq!(sent(&arrived, &format), arrived, "seed {seed}");
        let single = sent(&(value as f32), &format);
        assert_eq!(sent(&single, &format), single, "seed {seed}");
    }
}

#[test]
fn round_numbers_arrive_exactly() {
    assert_eq!(sent(&0.31, &Format::PLAIN.precision(0.1)), 0.3);
    assert_eq!(sent(&0.31, &Format::PLAIN.precision(0.1_f32.into())), 0.3);
    for (value, nearest) in [(0.5_f64.next_down(), 0.0), (0.5, 1.0), (-2.5, -3.0)] {
        assert_eq!(sent(&value, &Format::PLAIN.precision(1.0)), nearest);
    }
    for size in 2..200 {
        let multiple = f64::from(size * 7);
        assert_eq!(sent(&(multiple + 0.4), &Format::PLAIN.precision(size.into())), multiple);
    }
}

#[test]
fn huge_values_and_nan_survive_a_precision() {
    let format = Format::PLAIN.precision(0.01);
    for value in [f64::INFINITY, f64::NEG_INFINITY, f64::MAX, f64::MIN, 1e20, -1.5e13] {
        assert_eq!(sent(&value, &format), value);
        assert_eq!(sent(&(value as f32), &format), value as f32);
    }
    assert!(sent(&f32::NAN, &format).is_nan());
    assert_eq!(encode(&f64::NAN, &format), encode(&-f64::NAN, &format));
}

#[test]
fn any_float_arrives_within_any_range() {
    let ends = [f64::NEG_INFINITY, -1e300, -1e20, -7.3, 0.0, 0.04, 1.1, 1e9, 1e20, f64::INFINITY];
    for seed in 0..20_000 {
        let mut rng = Rng::with_seed(seed);
        let [a, b, end] = [(); 3].map(|()| ends[rng.usize(..ends.len())]);
        let min = a.min(b);
        let max = a.max(b);
        let format = [ranged(min, max), ranged(min, max).precision(0.3)][rng.usize(..2)];
        let value = [f64::from_bits(rng.u64(..)), f64::NAN, end, rng.f64() * 9.0][rng.usize(..4)];

        let nearest = if value.is_nan() { 0.0 } else { value }.clamp(min, max);
        let arrived = sent(&value, &format);
        assert!((min..=max).contains(&arrived), "seed {seed}");
        let close = (arrived - nearest).abs() <= 0.15 + nearest.abs() * 1e-15;
        assert!(arrived == nearest || close, "seed {seed}");
        assert_eq!(is_clamped(value, &format), nearest != value, "seed {seed}");
        assert!((min as f32..=max as f32).contains(&sent(&(value as f32), &format)), "seed {seed}");
    }
}

#[test]
fn an_open_range_costs_what_no_range_does() {
    let open = encode(&12.5_f32, &ranged(0.0, f64::INFINITY).precision(0.1));
    assert_eq!(open, encode(&12.5_f32, &Format::PLAIN.precision(0.1)));
}

#[test]
fn a_plain_float_keeps_its_bits() {
    for bits in [0x7f80_0001, 0xffc0_1234, 0x8000_0000, 1] {
        assert_eq!(sent(&f32::from_bits(bits), &Format::PLAIN).to_bits(), bits);
    }
}

#[test]
fn a_rounded_rotation_is_still_a_rotation() {
    let rotation = Quat::from_euler(glam::EulerRot::XYZ, 0.3, 1.2, -2.0);
    let arrived = sent(&rotation, &Format::PLAIN.precision(0.01));
    assert!(arrived.is_normalized());
    assert!(arrived.angle_between(rotation) < 0.03);
}
