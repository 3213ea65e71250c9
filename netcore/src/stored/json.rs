//! Stored values for serde, and JSON that is safe to print.

use std::io;

use netcore_runtime::wire::NetId;
use netcore_runtime::world::is_command;
use serde::ser::{Error, SerializeMap, SerializeSeq};
use serde::{Serialize, Serializer};

use super::bytes::{Input, Parsed};
use super::nested::StoredType;
use super::scalar::{Scalar, read_padding, read_variant, skip};
use super::value_type::{StoredMember, ValueType};

/// A stored value, for serde. Bytes that are not of their type serialise as nothing.
pub(crate) struct StoredValue<'a> {
    pub(crate) of: &'a ValueType,
    pub(crate) bytes: &'a [u8],
}

impl Serialize for StoredValue<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let at = StoredType::root(self.of);
        match skip(&at, &Input::new(self.bytes)) {
            Ok(()) => ValueSerializer { at, input: &Input::new(self.bytes) }.serialize(out),
            Err(_) => out.serialize_none(),
        }
    }
}

/// Writes compact JSON, in which no character commands a terminal.
pub(crate) fn write_json(value: &impl Serialize, out: impl io::Write) -> io::Result<()> {
    Ok(value.serialize(&mut serde_json::Serializer::with_formatter(out, SafeFormatter))?)
}

struct SafeFormatter;

impl serde_json::ser::Formatter for SafeFormatter {
    fn write_string_fragment<W>(&mut self, out: &mut W, fragment: &str) -> io::Result<()>
    where
        W: ?Sized + io::Write,
    {
        for piece in fragment.split_inclusive(is_command) {
            match piece.strip_suffix(is_command).zip(piece.chars().next_back()) {
                Some((safe, command)) => write!(out, "{safe}\\u{:04x}", u32::from(command))?,
                None => out.write_all(piece.as_bytes())?,
            }
        }
        Ok(())
    }
}

/// The next value of `input`. It can be serialised once.
struct ValueSerializer<'a, 'b> {
    at: StoredType<'a>,
    input: &'a Input<'b>,
}

/// The fields of a struct or of a variant.
struct FieldsSerializer<'a, 'b> {
    whole: &'a ValueSerializer<'a, 'b>,
    fields: &'a [StoredMember],
}

fn checked<T, E: Error>(parsed: Parsed<T>) -> Result<T, E> {
    parsed.map_err(E::custom)
}

impl<'a> ValueSerializer<'a, '_> {
    fn part<E: Error>(&'a self, of: &'a ValueType) -> Result<Self, E> {
        Ok(Self { at: checked(self.at.enter(of))?, input: self.input })
    }

    fn sequence<S: Serializer>(
        &'a self,
        mut next: impl FnMut() -> Parsed<Option<&'a ValueType>>,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        let mut sequence = out.serialize_seq(None)?;
        while let Some(of) = checked(next())? {
            sequence.serialize_element(&self.part(of)?)?;
        }
        sequence.end()
    }

    /// Writes a map as an object if its keys can be JSON's keys, or else as a list of pairs.
    fn map<S: Serializer>(
        &'a self,
        key: &'a ValueType,
        value: &'a ValueType,
        out: S,
    ) -> Result<S::Ok, S::Error> {
        if key.is_integer() || matches!(key, ValueType::String | ValueType::Char) {
            let mut map = out.serialize_map(None)?;
            while checked(self.input.flag())? {
                map.serialize_entry(&self.part(key)?, &self.part(value)?)?;
            }
            return map.end();
        }
        let mut pairs = out.serialize_seq(None)?;
        while checked(self.input.flag())? {
            pairs.serialize_element(&(self.part(key)?, self.part(value)?))?;
        }
        pairs.end()
    }
}

impl Serialize for ValueSerializer<'_, '_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        // Shortens the lifetime of the parts to that of this call.
        let this: &ValueSerializer<'_, '_> = self;
        let input = self.input;
        match this.at.of {
            ValueType::Vector { component, count } => {
                checked(read_padding((*count).into(), input))?;
                let mut parts = std::iter::repeat_n(&**component, (*count).into());
                this.sequence(|| Ok(parts.next()), out)
            }
            ValueType::Option(inner) => {
                if checked(input.flag())? {
                    out.serialize_some(&this.part(inner)?)
                } else {
                    out.serialize_none()
                }
            }
            ValueType::List(element) => this.sequence(|| Ok(input.flag()?.then_some(element)), out),
            ValueType::Map { key, value } => this.map(key, value, out),
            ValueType::Tuple(parts) => {
                checked(read_padding(parts.len(), input))?;
                let mut parts = parts.iter();
                this.sequence(|| Ok(parts.next()), out)
            }
            ValueType::Struct { fields, .. } => {
                checked(read_padding(fields.len(), input))?;
                FieldsSerializer { whole: this, fields }.serialize(out)
            }
            ValueType::Enum { variants, .. } => match checked(read_variant(variants, input))? {
                variant if variant.fields.is_empty() => out.serialize_str(&variant.name),
                variant => out.collect_map([(
                    &variant.name,
                    FieldsSerializer { whole: this, fields: &variant.fields },
                )]),
            },
            scalar => checked(Scalar::read(scalar, input))?.serialize(out),
        }
    }
}

impl Serialize for FieldsSerializer<'_, '_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let Self { whole, fields } = *self;
        // A newtype is written as its content, as serde does.
        if let [only] = fields
            && &*only.name == "0"
        {
            return whole.part(&only.of)?.serialize(out);
        }
        let mut map = out.serialize_map(Some(fields.len()))?;
        for field in fields {
            map.serialize_entry(&field.name, &whole.part(&field.of)?)?;
        }
        map.end()
    }
}

/// A number that JSON cannot hold is written as text.
impl Serialize for Scalar<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        match *self {
            Self::Bool(value) => out.serialize_bool(value),
            Self::Integer(value) => match (u64::try_from(value), i64::try_from(value)) {
                (Ok(value), _) => out.serialize_u64(value),
                (_, Ok(value)) => out.serialize_i64(value),
                _ => out.collect_str(&value),
            },
            Self::U128(value) => match u64::try_from(value) {
                Ok(value) => out.serialize_u64(value),
                Err(_) => out.collect_str(&value),
            },
            Self::F32(value) | Self::F64(value) if !value.is_finite() => out.collect_str(&value),
            // It goes through its shortest digits, as a plain cast turns 0.1 into 0.10000000149.
            Self::F32(value) => {
                out.serialize_f64((value as f32).to_string().parse().unwrap_or(value))
            }
            Self::F64(value) => out.serialize_f64(value),
            Self::Char(value) => out.serialize_char(value),
            Self::String(text) => out.serialize_str(text),
            Self::Duration(duration) => out.serialize_f64(duration.as_secs_f64()),
            Self::Id(id) if id == NetId::default() => out.serialize_none(),
            Self::Id(id) => out.collect_str(&id),
            Self::Postcard(bytes) => out.serialize_str(&hex::encode(bytes)),
        }
    }
}
