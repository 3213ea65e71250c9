//! Turns a value from its wire form into its stored form.

use std::time::Duration;

use netcore_runtime::wire::{DecodeError, Decoder, Format, NetId, NetValue, WireType};

use super::Malformed;
use super::bytes::{Output, Parsed, zigzag};
use super::nested::LiveType;
use super::value_type::ValueType;

impl From<DecodeError> for Malformed {
    fn from(_: DecodeError) -> Self {
        Self("a value is not what its type describes")
    }
}

/// Appends the stored form of the value in `wire`.
pub(crate) fn store(of: &WireType, wire: &[u8], out: &mut Vec<u8>) -> Parsed<()> {
    convert(&LiveType::root(of), &mut Decoder::of_bytes(wire), out)
}

fn read<T: NetValue>(input: &mut Decoder<'_>) -> Parsed<T> {
    Ok(T::decode(input, &Format::PLAIN)?)
}

fn convert(at: &LiveType<'_>, input: &mut Decoder<'_>, out: &mut Vec<u8>) -> Parsed<()> {
    match at.of {
        WireType::Bool => out.push(read::<bool>(input)?.into()),
        WireType::Integer(integer) => match input.integer(integer)? {
            value if integer.is_signed() => out.number(zigzag(value as i64)),
            value => out.number(value as u64),
        },
        WireType::Float(float) => store_float(&ValueType::of(at.of), input.float(float)?, out),
        WireType::String { .. } | WireType::Serde { .. } => out.run(&read::<Vec<u8>>(input)?),
        WireType::Id(_) => out.id(read::<NetId>(input)?),
        WireType::Alias("char", _) => out.number(read::<char>(input)?.into()),
        WireType::Alias("u128", _) => out.extend(read::<u128>(input)?.to_le_bytes()),
        WireType::Alias("i128", _) => out.extend(read::<i128>(input)?.to_le_bytes()),
        WireType::Alias("Duration", _) => {
            let duration = read::<Duration>(input)?;
            out.number(duration.as_secs());
            out.number(duration.subsec_nanos().into());
        }
        WireType::Alias(_, form) => each(at, [&**form], input, out)?,
        WireType::Vector { component, count, .. } => {
            each(at, std::iter::repeat_n(&**component, *count), input, out)?;
        }
        WireType::Option(inner) => {
            let is_some = input.is_some()?;
            out.push(is_some.into());
            each(at, is_some.then_some(&**inner), input, out)?;
        }
        WireType::Array(element, len) => items(at, *len, &[element], input, out)?,
        WireType::List { element, .. } => items(at, input.count()?, &[element], input, out)?,
        WireType::Map { key, value, .. } => items(at, input.count()?, &[key, value], input, out)?,
        WireType::Tuple(parts) if parts.is_empty() => out.push(0),
        WireType::Tuple(parts) => each(at, parts, input, out)?,
        WireType::Struct(_, fields) if fields.is_empty() => out.push(0),
        WireType::Struct(_, fields) => each(at, fields.iter().map(|it| &it.1), input, out)?,
        WireType::Enum(_, variants) => {
            let index = input.variant(variants.len() as u32)? as usize;
            out.index(index);
            each(at, variants[index].1.iter().map(|it| &it.1), input, out)?;
        }
        WireType::Recursive(..) => return Err(Malformed("a recursive type leads nowhere")),
    }
    Ok(())
}

fn each<'a>(
    at: &LiveType<'_>,
    parts: impl IntoIterator<Item = &'a WireType>,
    input: &mut Decoder<'_>,
    out: &mut Vec<u8>,
) -> Parsed<()> {
    parts.into_iter().try_for_each(|part| convert(&at.enter(part)?, input, out))
}

/// Stores a list as a 1 before each item and a 0 at the end. Without a count at the start, adding
/// an item changes the bytes in one place only, which keeps the patch small.
fn items(
    at: &LiveType<'_>,
    count: usize,
    parts: &[&WireType],
    input: &mut Decoder<'_>,
    out: &mut Vec<u8>,
) -> Parsed<()> {
    for _ in 0..count {
        out.push(1);
        input.item(|input| each(at, parts.iter().copied(), input, out))??;
    }
    out.push(0);
    Ok(())
}

fn store_float(of: &ValueType, value: f64, out: &mut Vec<u8>) {
    match *of {
        ValueType::Stepped { per_unit, .. } => {
            let per_unit = f64::from(per_unit);
            // Up to here a step count is exact as a float, and its code has room for one more.
            let steps = (value * per_unit).round().clamp(-9e15, 9e15) as i64;
            if (steps as f64 / per_unit).to_bits() == value.to_bits() {
                return out.number(zigzag(steps) + 1);
            }
            out.push(0);
            out.extend(value.to_le_bytes());
        }
        ValueType::F32 => out.extend((value as f32).to_le_bytes()),
        _ => out.extend(value.to_le_bytes()),
    }
}
