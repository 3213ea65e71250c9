use fastrand::Rng;

use super::{any_u64, noise};
use crate::wire::bits::low_mask;
use crate::wire::{BitReader, BitWriter, Bits, DecodeError};

fn writer_of(bits: &[bool]) -> BitWriter {
    let mut out = BitWriter::default();
    for &bit in bits.iter() {
        out.write_bit(bit);
    }
    out
}

fn random_bits(rng: &mut Rng, len: usize) -> Vec<bool> {
    (0..len).map(|_| rng.bool()).collect()
}

#[test]
fn every_code_round_trips_at_every_offset() {
    let mut rng = Rng::with_seed(1);
    for (offset, width) in (0..130).flat_map(|offset| (0..=64).map(move |width| (offset, width))) {
        let fixed = rng.u64(..);
        let varying = any_u64(&mut rng);
        let order = rng.u32(..12);
        let small = [any_u64(&mut rng) as u32, u32::MAX, 0][rng.usize(..3)];
        let bytes = noise(&mut rng);
        let mut out = writer_of(&random_bits(&mut rng, offset));
        out.write(fixed, width);
        out.write_small(small, order);
        out.write_varying(varying);
        out.write_bytes(&bytes);

        for mut input in [out.reader(), BitReader::new(out.as_bytes())] {
            input.take(offset).unwrap();
            assert_eq!(input.read(width), Ok(fixed & low_mask(width)), "at {offset}");
            assert_eq!(input.read_small(order), Ok(small), "at {offset} + {width}");
            assert_eq!(input.read_varying(), Ok(varying), "at {offset} + {width}");
            let mut read = Vec::new();
            input.read_bytes(bytes.len(), &mut read).unwrap();
            assert_eq!(read, bytes, "at {offset} + {width}");
            assert_eq!(input.read(8), Err(DecodeError::Truncated));
        }
    }
}

#[test]
fn copies_and_cuts_match_a_list_of_bits() {
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let [head, source] = [130, 400].map(|max| {
            let len = rng.usize(..max);
            random_bits(&mut rng, len)
        });
        let start = rng.usize(..=source.len());
        let end = rng.usize(start..=source.len());
        let from = writer_of(&source);
        let part = &source[start..end];

        let mut out = writer_of(&head);
        out.append_range(&from, start..end);
        out.append(&from);
        out.append_bits(&from.to_bits());
        let mut input = from.reader();
        input.take(start).unwrap();
        input.take(end - start).unwrap().copy_to(&mut out);
        let all = [&head, part, &source, &source, part].concat();
        assert_eq!(out, writer_of(&all), "seed {seed}");

        let cut = rng.usize(..=all.len());
        out.truncate(cut);
        assert_eq!(out, writer_of(&all[..cut]), "seed {seed}");

        let mut stored = Bits::default();
        assert_eq!(stored.equals(&out), cut == 0, "seed {seed}");
        stored.assign(&out);
        assert!(stored.equals(&out), "seed {seed}");
        assert_eq!(stored, out.to_bits(), "seed {seed}");
    }
}

#[test]
fn what_was_cut_off_never_shows_in_later_writes() {
    let mut rng = Rng::with_seed(5);
    let mut out = BitWriter::default();
    let mut model = Vec::new();
    for step in 0..3000 {
        let len = [rng.usize(..=64), rng.usize(..700)][rng.usize(..2)];
        let bits = [vec![true; len], random_bits(&mut rng, len)][rng.usize(..2)].clone();
        if len <= 64 {
            out.write(
                bits.iter().rfold(u64::MAX, |word, &bit| word << 1 | u64::from(bit)),
                len as u32,
            );
        } else {
            out.append(&writer_of(&bits));
        }
        model.extend(bits);
        assert_eq!(out.as_bytes(), writer_of(&model).as_bytes(), "step {step}");

        let cut = rng.usize(..=model.len());
        model.truncate([cut, cut / 64 * 64, model.len()][rng.usize(..3)]);
        out.truncate(model.len());
    }
}

#[test]
fn filling_in_equals_writing() {
    let mut rng = Rng::with_seed(2);
    for (offset, width) in (0..=64).flat_map(|offset| (0..=64).map(move |width| (offset, width))) {
        let value = rng.u64(..);
        let mut written = writer_of(&random_bits(&mut rng, offset));
        let mut filled = written.clone();
        written.write(value, width);
        filled.write(0, width);
        filled.fill_in(offset, value, width);
        assert_eq!(filled, written, "{width} bits at {offset}");
    }
}

#[test]
fn a_reader_never_passes_its_end() {
    for seed in 0..3000 {
        let mut rng = Rng::with_seed(seed);
        let bytes = noise(&mut rng);
        let mut input = BitReader::new(&bytes).take(rng.usize(..=bytes.len() * 8)).unwrap();
        for _ in 0..20 {
            let before = input.remaining();
            let read = match rng.u8(..5) {
                0 => input.read(rng.u32(1..=64)).is_ok(),
                1 => input.read_small(rng.u32(..12)).is_ok(),
                2 => input.read_varying().is_ok(),
                3 => input.take((any_u64(&mut rng) as usize).max(1)).is_ok(),
                _ => input.read_bytes((any_u64(&mut rng) as usize).max(1), &mut vec![]).is_ok(),
            };
            assert!(input.remaining() + usize::from(read) <= before, "seed {seed}");
        }
    }
}
