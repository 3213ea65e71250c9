//! Seeded property tests of the wire layer. A failure names its seed or its value.

mod bits;
mod delta;
mod lanes;
mod limits;
mod numbers;
mod refusals;
mod serde_bridge;
mod values;

use super::{
    BitReader, BitWriter, DecodeError, Decoder, Describer, EncodeError, Encoder, Format, Native,
    NetValue, Part, Via, WireType,
};

fn encode_via<T, V: Via<T>>(value: &T, format: &Format) -> Result<BitWriter, EncodeError> {
    let mut out = Encoder::default();
    out.run(|out| V::encode(value, out, format)).map(|()| out.bits)
}

fn encode<T: NetValue>(value: &T, format: &Format) -> Result<BitWriter, EncodeError> {
    encode_via::<T, Native>(value, format)
}

fn decode<T: NetValue>(mut bits: BitReader<'_>, format: &Format) -> Result<T, DecodeError> {
    Decoder::run(&mut bits, |input| T::decode(input, format))
}

/// The value as it arrives. Its decoder must read just what its encoder wrote.
#[track_caller]
fn sent_via<T, V: Via<T>>(value: &T, format: &Format) -> T {
    let bits = encode_via::<T, V>(value, format).expect("the sender accepts it");
    let mut input = bits.reader();
    let arrived = Decoder::run(&mut input, |input| V::decode(input, format));
    let arrived = arrived.expect("the receiver accepts what the sender does");
    assert_eq!(input.remaining(), 0);
    arrived
}

#[track_caller]
fn sent<T: NetValue>(value: &T, format: &Format) -> T {
    sent_via::<T, Native>(value, format)
}

fn describe<T: NetValue>(format: &Format) -> WireType {
    T::describe(&mut Describer::new(&|_| None), format)
}

fn ranged(min: f64, max: f64) -> Format {
    Format::PLAIN.range((min, max), (min as i128, max as i128))
}

/// Numbers of every magnitude.
fn any_u64(rng: &mut fastrand::Rng) -> u64 {
    let value = rng.u64(..) >> rng.u32(..64);
    if rng.bool() { value } else { !value }
}

/// Bytes in which zeros and ones are common, as they make long and deep values.
fn noise(rng: &mut fastrand::Rng) -> Vec<u8> {
    (0..rng.usize(..48)).map(|_| [0, 1, 255, rng.u8(..), rng.u8(..)][rng.usize(..5)]).collect()
}

/// A recursive type, written as the derive would.
#[derive(Debug, PartialEq)]
struct Chain {
    next: Option<Box<Chain>>,
}

impl Chain {
    fn with_boxes(count: usize) -> Self {
        (0..count).fold(Self { next: None }, |next, _| Self { next: Some(Box::new(next)) })
    }
}

impl NetValue for Chain {
    fn encode(&self, out: &mut Encoder, _: &Format) {
        self.next.encode(out, &Format::PLAIN);
    }

    fn decode(input: &mut Decoder<'_>, _: &Format) -> Result<Self, DecodeError> {
        Ok(Self { next: NetValue::decode(input, &Format::PLAIN)? })
    }

    fn describe(describer: &mut Describer<'_>, _: &Format) -> WireType {
        let next = Part::new("next", Format::PLAIN, Option::<Box<Self>>::describe);
        describer.structure::<Self>("Chain", &[next])
    }
}

/// An enum without fields, written as the derive would.
#[derive(Debug, Clone, Copy, PartialEq)]
enum Team {
    Red,
    Green,
    Blue,
}

impl NetValue for Team {
    fn encode(&self, out: &mut Encoder, _: &Format) {
        out.variant(*self as u32, 3);
    }

    fn decode(input: &mut Decoder<'_>, _: &Format) -> Result<Self, DecodeError> {
        Ok([Self::Red, Self::Green, Self::Blue][input.variant(3)? as usize])
    }

    fn describe(describer: &mut Describer<'_>, _: &Format) -> WireType {
        describer.enumeration::<Self>("Team", &[("Red", &[]), ("Green", &[]), ("Blue", &[])])
    }
}
