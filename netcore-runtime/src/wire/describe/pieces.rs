//! Puts a value together from the pieces of others of its type, by its [`WireType`] alone.
//!
//! A *piece* is a member of a struct, a tuple or an array, at any depth. Whatever has a varying shape,
//! such as an `Option`, an enum or a list, is one piece. So all values of a type have the same pieces.

use std::ops::Range;

use smallvec::SmallVec;

use crate::wire::{BitReader, DecodeError, Decoder, Format, NetId, NetValue, WireType};

/// A value's wire form. A short one needs no allocation.
pub type PackedBytes = SmallVec<[u8; 24]>;

/// One piece, in each of `N` values.
#[derive(Debug)]
pub struct Piece<'a, const N: usize> {
    /// Its place among the pieces.
    pub index: usize,
    /// Whether it is a float, a vector or a signed integer.
    pub is_continuous: bool,
    bits: [BitReader<'a>; N],
}

impl<const N: usize> Piece<'_, N> {
    /// Whether two of the values have the same piece here.
    pub fn is_same_in(&self, one: usize, other: usize) -> bool {
        let mut one = self.bits[one].clone();
        let mut other = self.bits[other].clone();
        one.remaining() == other.remaining()
            && (0..one.remaining()).all(|_| one.read_bit() == other.read_bit())
    }
}

/// The value that has each piece from the one of `values` whose index `choose` returns. `None` if one
/// of them cannot be read, or if the type is recursive.
pub fn recombine<const N: usize>(
    wire_type: &WireType,
    values: [&[u8]; N],
    mut choose: impl FnMut(&Piece<'_, N>) -> usize,
) -> Option<PackedBytes> {
    let splits = values.map(|bytes| Splitter::split(wire_type, bytes));
    let splits: SmallVec<[Spans; N]> = splits.into_iter().collect::<Option<_>>()?;
    let mut out = PackedBytes::new();
    let mut written = 0;
    for (index, span) in splits.first()?.iter().enumerate() {
        let bits = std::array::from_fn(|at| slice(values[at], &splits[at][index].bits));
        let piece = Piece { index, is_continuous: span.is_continuous, bits };
        let mut chosen = piece.bits[choose(&piece)].clone();
        while let Ok(bit) = chosen.read_bit() {
            out.resize(written / 8 + 1, 0);
            out[written / 8] |= u8::from(bit) << (written % 8);
            written += 1;
        }
    }
    Some(out)
}

fn slice<'a>(bytes: &'a [u8], bits: &Range<usize>) -> BitReader<'a> {
    let mut reader = BitReader::of_bits(bytes, bits.end);
    let skipped = reader.take(bits.start);
    debug_assert!(skipped.is_ok(), "a piece lies inside its value");
    reader
}

struct Span {
    bits: Range<usize>,
    is_continuous: bool,
}

type Spans = SmallVec<[Span; 16]>;

struct Splitter<'a> {
    input: Decoder<'a>,
    total_bits: usize,
    spans: Spans,
}

impl Splitter<'_> {
    fn split(wire_type: &WireType, bytes: &[u8]) -> Option<Spans> {
        let input = Decoder::of_bytes(bytes);
        let mut splitter = Splitter { input, total_bits: bytes.len() * 8, spans: Spans::new() };
        splitter.add_pieces(wire_type).ok()?;
        Some(splitter.spans)
    }

    fn add_pieces(&mut self, wire_type: &WireType) -> Result<(), DecodeError> {
        match wire_type {
            WireType::Struct(_, fields) => {
                fields.iter().try_for_each(|(_, field)| self.add_pieces(field))
            }
            WireType::Tuple(fields) => fields.iter().try_for_each(|field| self.add_pieces(field)),
            // An element of no bits is padded, and the padding would belong to no piece.
            WireType::Array(element, len) if !is_empty(element) => {
                (0..*len).try_for_each(|_| self.add_pieces(element))
            }
            _ => {
                let start = self.position();
                skip(wire_type, &mut self.input)?;
                let bits = start..self.position();
                self.spans.push(Span { bits, is_continuous: is_continuous(wire_type) });
                Ok(())
            }
        }
    }

    fn position(&self) -> usize {
        self.total_bits - self.input.bits.remaining()
    }
}

fn is_empty(wire_type: &WireType) -> bool {
    skip(wire_type, &mut Decoder::of_bytes(&[])).is_ok()
}

fn is_continuous(wire_type: &WireType) -> bool {
    match wire_type {
        WireType::Float(_) | WireType::Vector { .. } => true,
        WireType::Integer(integer) => integer.is_signed(),
        _ => false,
    }
}

/// Reads past a value whose type is not recursive.
pub(crate) fn skip(wire_type: &WireType, input: &mut Decoder<'_>) -> Result<(), DecodeError> {
    let skip_elements = |element: &[&WireType], count: usize, input: &mut Decoder<'_>| {
        (0..count).try_for_each(|_| {
            input.element(|input| element.iter().try_for_each(|part| skip(part, input)))
        })
    };
    match wire_type {
        WireType::Bool => input.bits.read_bit().map(drop),
        WireType::Integer(integer) => input.integer(integer).map(drop),
        WireType::Float(float) => input.float(float).map(drop),
        WireType::Id(_) => NetId::decode(input, &Format::PLAIN).map(drop),
        WireType::String { .. } | WireType::Serde { .. } => {
            let bytes = input.count()?;
            input.bits.take(bytes * 8).map(drop)
        }
        WireType::Alias(_, form) => skip(form, input),
        WireType::Vector { component, count, .. } => {
            (0..*count).try_for_each(|_| skip(component, input))
        }
        WireType::Option(inner) if input.is_some()? => skip(inner, input),
        WireType::Option(_) => Ok(()),
        WireType::Array(element, len) => skip_elements(&[element], *len, input),
        WireType::List { element, .. } => skip_elements(&[element], input.count()?, input),
        WireType::Map { key, value, .. } => skip_elements(&[key, value], input.count()?, input),
        WireType::Tuple(fields) => fields.iter().try_for_each(|field| skip(field, input)),
        WireType::Struct(_, fields) => fields.iter().try_for_each(|(_, field)| skip(field, input)),
        WireType::Enum(_, variants) => {
            let (_, fields) = &variants[input.variant(variants.len() as u32)? as usize];
            fields.iter().try_for_each(|(_, field)| skip(field, input))
        }
        WireType::Recursive(..) => Err(DecodeError::Invalid("a value of a recursive type")),
    }
}
