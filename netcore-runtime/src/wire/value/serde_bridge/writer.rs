//! Writes postcard within limits of depth and size, and with hash tables in a fixed order.

use postcard::{Error, Result};
use serde::ser::{self, Serialize, Serializer};

use super::MAX_EMPTY_ELEMENTS;
use super::outline::{Name, WrittenShape};
use crate::wire::limits::MAX_DEPTH;
use crate::wire::{EncodeError, MAX_VALUE_BYTES};

pub(super) fn write<T: Serialize>(value: &T) -> std::result::Result<Vec<u8>, EncodeError> {
    let mut writer = Writer::default();
    match (value.serialize(&mut writer), writer.exceeded) {
        (Ok(()), None) => Ok(writer.bytes),
        (_, exceeded) => Err(exceeded.unwrap_or(EncodeError::Serde)),
    }
}

pub(super) fn outline<T: Serialize>(value: &T) -> WrittenShape {
    let mut writer = Writer { written: Some(WrittenShape::default()), ..Writer::default() };
    _ = value.serialize(&mut writer);
    writer.written.unwrap_or_default()
}

/// Only by writing a value does serde show its floats.
pub(super) fn floats_are_finite<T: Serialize>(value: &T) -> bool {
    let mut writer = Writer::default();
    _ = value.serialize(&mut writer);
    !writer.has_non_finite
}

#[derive(Default)]
struct Writer {
    bytes: Vec<u8>,
    depth: u32,
    /// Of all sequences and maps.
    elements: usize,
    has_non_finite: bool,
    exceeded: Option<EncodeError>,
    /// `Some` while an outline is made.
    written: Option<WrittenShape>,
}

impl Writer {
    fn exceed(&mut self, limit: EncodeError) -> Result<()> {
        self.exceeded.get_or_insert(limit);
        Err(Error::SerializeBufferFull)
    }

    fn scalar<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        self.bytes = postcard::to_extend(value, std::mem::take(&mut self.bytes))?;
        if self.bytes.len() > MAX_VALUE_BYTES {
            return self.exceed(EncodeError::TooLarge);
        }
        Ok(())
    }

    /// Writes a value that is inside another.
    fn inner<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
        if self.depth == MAX_DEPTH {
            return self.exceed(EncodeError::TooDeep);
        }
        self.depth += 1;
        let written = value.serialize(&mut *self);
        self.depth -= 1;
        written
    }

    /// Writes a field of a struct, or with no name one of a tuple.
    fn field<T: Serialize + ?Sized>(&mut self, name: Option<Name>, value: &T) -> Result<()> {
        if let Some(written) = &mut self.written {
            written.field_count += 1;
            written.fields.extend(name);
        }
        self.inner(value)
    }

    fn variant(&mut self, owner: Name, index: u32, name: Name) -> Result<()> {
        if let Some(written) = &mut self.written {
            *written.variants.entry((owner, index, name)).or_default() += 1;
        }
        self.scalar(&index)
    }

    fn length(&mut self, len: Option<usize>) -> Result<()> {
        let len = len.ok_or(Error::SerializeSeqLengthUnknown)?;
        self.elements = self.elements.saturating_add(len);
        if self.elements > MAX_VALUE_BYTES + MAX_EMPTY_ELEMENTS {
            return self.exceed(EncodeError::TooLarge);
        }
        self.scalar(&len)
    }

    /// Writes a sequence or a map. Only hash tables are sorted, as any other order may mean
    /// something; they are known by the name of the type that serde is handed.
    fn collect<I: IntoIterator>(
        &mut self,
        items: I,
        write: impl Fn(&mut Self, I::Item) -> Result<()>,
    ) -> Result<()> {
        let name = std::any::type_name::<I>().trim_start_matches('&');
        let is_table =
            name.starts_with("std::collections::hash") || name.starts_with("hashbrown::");
        let mut items = items.into_iter();
        let (least, most) = items.size_hint();
        self.length(most.filter(|&most| most == least))?;
        if !is_table {
            return items.try_for_each(|item| write(self, item));
        }
        let start = self.bytes.len();
        let mut bounds = vec![0];
        for item in items {
            write(self, item)?;
            bounds.push(self.bytes.len().saturating_sub(start));
        }
        let unsorted = self.bytes.split_off(start);
        let mut entries: Vec<_> = bounds.windows(2).map(|at| &unsorted[at[0]..at[1]]).collect();
        entries.sort_unstable();
        self.bytes.extend(entries.into_iter().flatten());
        Ok(())
    }
}

/// Makes postcard write bytes with their length.
struct Bytes<'a>(&'a [u8]);

impl Serialize for Bytes<'_> {
    fn serialize<S: Serializer>(&self, serializer: S) -> std::result::Result<S::Ok, S::Error> {
        serializer.serialize_bytes(self.0)
    }
}

macro_rules! scalars {
    ($($method:ident($ty:ty))+) => {$(
        fn $method(self, value: $ty) -> Result<()> {
            self.scalar(&value)
        }
    )+};
}

impl Serializer for &mut Writer {
    type Ok = ();
    type Error = Error;
    type SerializeSeq = Self;
    type SerializeTuple = Self;
    type SerializeTupleStruct = Self;
    type SerializeTupleVariant = Self;
    type SerializeMap = Self;
    type SerializeStruct = Self;
    type SerializeStructVariant = Self;

    scalars! {
        serialize_bool(bool) serialize_char(char) serialize_str(&str)
        serialize_i8(i8) serialize_i16(i16) serialize_i32(i32) serialize_i64(i64)
        serialize_u8(u8) serialize_u16(u16) serialize_u32(u32) serialize_u64(u64)
        serialize_i128(i128) serialize_u128(u128)
    }

    fn serialize_f32(self, value: f32) -> Result<()> {
        self.has_non_finite |= !value.is_finite();
        self.scalar(&value)
    }

    fn serialize_f64(self, value: f64) -> Result<()> {
        self.has_non_finite |= !value.is_finite();
        self.scalar(&value)
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn serialize_bytes(self, bytes: &[u8]) -> Result<()> {
        self.scalar(&Bytes(bytes))
    }

    fn serialize_none(self) -> Result<()> {
        self.scalar(&false)
    }

    fn serialize_some<T: Serialize + ?Sized>(self, value: &T) -> Result<()> {
        self.scalar(&true)?;
        self.inner(value)
    }

    fn serialize_unit(self) -> Result<()> {
        Ok(())
    }

    fn serialize_unit_struct(self, _: Name) -> Result<()> {
        Ok(())
    }

    fn serialize_unit_variant(self, owner: Name, index: u32, name: Name) -> Result<()> {
        self.variant(owner, index, name)
    }

    fn serialize_newtype_struct<T: Serialize + ?Sized>(self, _: Name, value: &T) -> Result<()> {
        self.inner(value)
    }

    fn serialize_newtype_variant<T: Serialize + ?Sized>(
        self,
        owner: Name,
        index: u32,
        name: Name,
        value: &T,
    ) -> Result<()> {
        self.variant(owner, index, name)?;
        self.inner(value)
    }

    fn serialize_seq(self, len: Option<usize>) -> Result<Self> {
        self.length(len).map(|()| self)
    }

    fn serialize_map(self, len: Option<usize>) -> Result<Self> {
        self.length(len).map(|()| self)
    }

    fn serialize_tuple(self, _: usize) -> Result<Self> {
        Ok(self)
    }

    fn serialize_tuple_struct(self, _: Name, _: usize) -> Result<Self> {
        Ok(self)
    }

    fn serialize_struct(self, _: Name, _: usize) -> Result<Self> {
        Ok(self)
    }

    fn serialize_tuple_variant(
        self,
        owner: Name,
        index: u32,
        name: Name,
        _: usize,
    ) -> Result<Self> {
        self.variant(owner, index, name).map(|()| self)
    }

    fn serialize_struct_variant(
        self,
        owner: Name,
        index: u32,
        name: Name,
        _: usize,
    ) -> Result<Self> {
        self.variant(owner, index, name).map(|()| self)
    }

    fn collect_seq<I: IntoIterator<Item: Serialize>>(self, items: I) -> Result<()> {
        self.collect(items, |this, item| this.inner(&item))
    }

    fn collect_map<K: Serialize, V: Serialize, I: IntoIterator<Item = (K, V)>>(
        self,
        entries: I,
    ) -> Result<()> {
        self.collect(entries, |this, (key, value)| {
            this.inner(&key).and_then(|()| this.inner(&value))
        })
    }
}

/// Postcard writes the parts of a value one after another, without names.
macro_rules! parts {
    ($($trait:ident { $($method:ident => $write:ident($($none:expr)?))+ })+) => {$(
        impl ser::$trait for &mut Writer {
            type Ok = ();
            type Error = Error;

            $(fn $method<T: Serialize + ?Sized>(&mut self, value: &T) -> Result<()> {
                self.$write($($none,)? value)
            })+

            fn end(self) -> Result<()> {
                Ok(())
            }
        }
    )+};
}

parts! {
    SerializeSeq { serialize_element => inner() }
    SerializeTuple { serialize_element => field(None) }
    SerializeTupleStruct { serialize_field => field(None) }
    SerializeTupleVariant { serialize_field => field(None) }
    SerializeMap { serialize_key => inner() serialize_value => inner() }
}

macro_rules! named_fields {
    ($($trait:ident)+) => {$(
        impl ser::$trait for &mut Writer {
            type Ok = ();
            type Error = Error;

            fn serialize_field<T: Serialize + ?Sized>(&mut self, name: Name, value: &T) -> Result<()> {
                self.field(Some(name), value)
            }

            fn skip_field(&mut self, item: Name) -> Result<()> {
                self.exceed(EncodeError::SerdeSkips { attribute: "skip_serializing_if", item })
            }

            fn end(self) -> Result<()> {
                Ok(())
            }
        }
    )+};
}

named_fields!(SerializeStruct SerializeStructVariant);
