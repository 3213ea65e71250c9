//! A short cut from stored form to wire form, for a type that has not changed.
//!
//! `restore` walks both types for each value, and that would be most of the time that restoring a snapshot
//! takes. Here the walk is done once, and leaves a flat list of steps.

use netcore_runtime::wire::{Encoder, Format, Integer, NetValue, WireType};

use super::Malformed;
use super::bytes::{Input, Parsed, unzigzag};
#[cfg(feature = "snapshot")]
use super::value_type::ValueType;

const UNFIT: Malformed = Malformed("a value is too long or too deep for its type");

#[derive(PartialEq)]
pub(crate) struct Steps(Vec<Step>);

#[derive(PartialEq)]
enum Step {
    Bool,
    Integer(Integer),
    F32,
    F64,
    U128,
    Text { max_len: Option<usize> },
    Id,
    Option(Steps),
    List { item: Steps, max_len: Option<usize> },
    Enum(Vec<Steps>),
}

impl Steps {
    /// `None` for the rarer types, which take the long way.
    pub(crate) fn of<'a>(parts: impl IntoIterator<Item = &'a WireType>) -> Option<Self> {
        let mut steps = Self(Vec::new());
        for part in parts {
            steps.add(part)?;
        }
        Some(steps)
    }

    fn add(&mut self, of: &WireType) -> Option<()> {
        let step = match of {
            WireType::Vector { component, count, .. } => {
                return (0..*count).try_for_each(|_| self.add(component));
            }
            WireType::Struct(_, fields) if !fields.is_empty() => {
                return fields.iter().try_for_each(|(_, field)| self.add(field));
            }
            WireType::Tuple(parts) if !parts.is_empty() => {
                return parts.iter().try_for_each(|part| self.add(part));
            }
            WireType::Bool => Step::Bool,
            WireType::Integer(integer) => Step::Integer(*integer),
            WireType::Float(float) if float.is_plain() && float.is_single() => Step::F32,
            WireType::Float(float) if float.is_plain() => Step::F64,
            WireType::Alias("u128", _) => Step::U128,
            WireType::String { max_len } => Step::Text { max_len: *max_len },
            WireType::Id(_) => Step::Id,
            WireType::Option(inner) => Step::Option(Self::of([&**inner])?),
            WireType::List { element, max_len } => {
                Step::List { item: Self::of([&**element])?, max_len: *max_len }
            }
            WireType::Map { key, value, max_len } => {
                Step::List { item: Self::of([&**key, &**value])?, max_len: *max_len }
            }
            WireType::Enum(_, variants) => {
                let mut steps = Vec::new();
                for (_, fields) in variants {
                    steps.push(Self::of(fields.iter().map(|(_, field)| field))?);
                }
                Step::Enum(steps)
            }
            _ => return None,
        };
        self.0.push(step);
        Some(())
    }

    pub(crate) fn run(
        &self,
        input: &Input<'_>,
        out: &mut Encoder,
        is_clamped: &mut bool,
    ) -> Parsed<()> {
        const PLAIN: &Format = &Format::PLAIN;
        for step in &self.0 {
            match step {
                Step::Bool => input.flag()?.encode(out, PLAIN),
                Step::Integer(integer) => {
                    let code = input.number()?;
                    let value = match integer.is_signed() {
                        true => i128::from(unzigzag(code)),
                        false => i128::from(code),
                    };
                    *is_clamped |= out.integer(integer, value);
                }
                Step::F32 => f32::from_le_bytes(input.array()?).encode(out, PLAIN),
                Step::F64 => f64::from_le_bytes(input.array()?).encode(out, PLAIN),
                Step::U128 => u128::from_le_bytes(input.array()?).encode(out, PLAIN),
                // Decoding the wire form checks that it is UTF-8.
                Step::Text { max_len } => out.bytes(input.run()?, *max_len),
                Step::Id => input.id()?.encode(out, PLAIN),
                Step::Option(inner) => {
                    let is_some = input.flag()?;
                    out.is_some(is_some);
                    if is_some {
                        inner.run(input, out, is_clamped)?;
                    }
                }
                Step::List { item, max_len } => {
                    if !out.count(item.skip_items(&input.clone())?, *max_len) {
                        return Err(UNFIT);
                    }
                    while input.flag()? {
                        out.item(|out| item.run(input, out, is_clamped)).ok_or(UNFIT)??;
                    }
                }
                Step::Enum(variants) => {
                    let index = input.index()?;
                    let fields = variants.get(index).ok_or(UNFIT)?;
                    out.variant(index as u32, variants.len() as u32);
                    fields.run(input, out, is_clamped)?;
                }
            }
        }
        Ok(())
    }

    /// Reads past a list of such items, and returns how many it has. The wire form starts with that.
    fn skip_items(&self, input: &Input<'_>) -> Parsed<usize> {
        let mut count = 0;
        while input.flag()? {
            self.skip(input)?;
            count += 1;
        }
        Ok(count)
    }

    fn skip(&self, input: &Input<'_>) -> Parsed<()> {
        for step in &self.0 {
            match step {
                Step::Bool => _ = input.byte()?,
                Step::Integer(_) => _ = input.number()?,
                Step::F32 => _ = input.array::<4>()?,
                Step::F64 => _ = input.array::<8>()?,
                Step::U128 => _ = input.array::<16>()?,
                Step::Text { .. } => _ = input.run()?,
                Step::Id => _ = input.id()?,
                Step::Option(inner) => {
                    if input.flag()? {
                        inner.skip(input)?;
                    }
                }
                Step::List { item, .. } => _ = item.skip_items(input)?,
                Step::Enum(variants) => variants.get(input.index()?).ok_or(UNFIT)?.skip(input)?,
            }
        }
        Ok(())
    }
}

/// A stored type does not say how wide its integers are. With a list of that, a snapshot's values can be
/// converted as they are read, without the game and off its thread.
#[cfg(feature = "snapshot")]
impl Steps {
    /// Appends the width of each integer, in order.
    pub(crate) fn list_integer_bits(&self, bits: &mut Vec<u8>) {
        for step in &self.0 {
            match step {
                Step::Integer(integer) => bits.push(integer.bits()),
                Step::Option(inner) | Step::List { item: inner, .. } => {
                    inner.list_integer_bits(bits)
                }
                Step::Enum(variants) => variants.iter().for_each(|it| it.list_integer_bits(bits)),
                _ => {}
            }
        }
    }

    /// The steps to the exact wire form, by what `list_integer_bits` gave.
    pub(crate) fn of_stored<'a>(
        parts: impl IntoIterator<Item = &'a ValueType>,
        bits: &mut &[u8],
    ) -> Option<Self> {
        let mut steps = Self(Vec::new());
        for part in parts {
            steps.add_stored(part, bits)?;
        }
        Some(steps)
    }

    fn add_stored(&mut self, of: &ValueType, bits: &mut &[u8]) -> Option<()> {
        let step = match of {
            // A file could nest long vectors, to ask for any number of steps.
            ValueType::Vector { component, count: count @ 1..=4 } if component.is_number() => {
                return (0..*count).try_for_each(|_| self.add_stored(component, bits));
            }
            ValueType::Struct { fields, .. } if !fields.is_empty() => {
                return fields.iter().try_for_each(|field| self.add_stored(&field.of, bits));
            }
            ValueType::Tuple(parts) if !parts.is_empty() => {
                return parts.iter().try_for_each(|part| self.add_stored(part, bits));
            }
            ValueType::Bool => Step::Bool,
            ValueType::Unsigned => {
                Step::Integer(Integer::of_type(*bits.split_off_first()?, false)?)
            }
            ValueType::Signed => Step::Integer(Integer::of_type(*bits.split_off_first()?, true)?),
            ValueType::F32 => Step::F32,
            ValueType::F64 => Step::F64,
            ValueType::U128 => Step::U128,
            ValueType::String => Step::Text { max_len: None },
            ValueType::Id => Step::Id,
            ValueType::Option(inner) => Step::Option(Self::of_stored([&**inner], bits)?),
            ValueType::List(element) => {
                Step::List { item: Self::of_stored([&**element], bits)?, max_len: None }
            }
            ValueType::Map { key, value } => {
                Step::List { item: Self::of_stored([&**key, &**value], bits)?, max_len: None }
            }
            ValueType::Enum { variants, .. } => {
                let mut steps = Vec::new();
                for variant in variants {
                    steps.push(Self::of_stored(variant.fields.iter().map(|it| &it.of), bits)?);
                }
                Step::Enum(steps)
            }
            _ => return None,
        };
        self.0.push(step);
        Some(())
    }
}
