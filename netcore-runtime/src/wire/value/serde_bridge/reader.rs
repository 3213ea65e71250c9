//! Reads untrusted postcard, within limits of depth, work and memory.
//!
//! Serde does not tell what a type allocates. So every element of a sequence or map counts with
//! its size, and so does every struct, enum and option, as it may be in a box. The first element
//! also counts for the spare room that comes with it. No size hint is given, so nothing is
//! allocated for elements that never come.

use postcard::de_flavors::Slice;
use postcard::{Error, Result};
use serde::de::{
    Deserialize, DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer,
    MapAccess, SeqAccess, VariantAccess, Visitor,
};

use super::MAX_EMPTY_ELEMENTS;
use super::outline::{Expected, Name, Names};
use crate::wire::EncodeError;
use crate::wire::limits::{Nesting, ValueLimits};
use crate::wire::value::maps::SPARE_ELEMENTS;

pub(super) struct Read<T> {
    pub(super) value: T,
    pub(super) heap_bytes: usize,
}

/// The value that is all of `bytes`, or why its sender should have refused it. What the type asks
/// for is noted in `expected`.
pub(super) fn read<T: DeserializeOwned>(
    bytes: &[u8],
    limits: ValueLimits,
    nesting: Nesting,
    expected: Option<&mut Expected>,
) -> std::result::Result<Read<T>, EncodeError> {
    let mut reader = Reader {
        scalars: postcard::Deserializer::from_bytes(bytes),
        limits,
        nesting,
        elements_left: bytes.len() + MAX_EMPTY_ELEMENTS,
        heap_bytes: 0,
        exceeded: None,
        expected: expected.is_some().then(Expected::default),
    };
    let value = T::deserialize(&mut reader);
    if let Some((out, noted)) = expected.zip(reader.expected) {
        *out = noted;
    }
    match (value, reader.exceeded, reader.scalars.finalize()) {
        (Ok(value), None, Ok([])) => Ok(Read { value, heap_bytes: reader.heap_bytes }),
        (_, exceeded, _) => Err(exceeded.unwrap_or(EncodeError::Serde)),
    }
}

struct Reader<'de> {
    scalars: postcard::Deserializer<'de, Slice<'de>>,
    limits: ValueLimits,
    nesting: Nesting,
    /// Of all sequences and maps. An element that is not empty has a byte of its own.
    elements_left: usize,
    heap_bytes: usize,
    exceeded: Option<EncodeError>,
    expected: Option<Expected>,
}

impl<'de> Reader<'de> {
    fn exceed<T>(&mut self, limit: EncodeError) -> Result<T> {
        self.exceeded.get_or_insert(limit);
        Err(Error::DeserializeBadEncoding)
    }

    fn note(&mut self, note: impl FnOnce(&mut Expected)) {
        if let Some(expected) = &mut self.expected {
            note(expected);
        }
    }

    fn scalar<T: Deserialize<'de>>(&mut self) -> Result<T> {
        T::deserialize(&mut self.scalars)
    }

    fn charge<T>(&mut self, count: usize) -> Result<()> {
        self.heap_bytes = self.heap_bytes.saturating_add(size_of::<T>().saturating_mul(count));
        if self.heap_bytes > self.limits.memory() {
            return self.exceed(EncodeError::TooLarge);
        }
        Ok(())
    }

    /// Reads a value that is inside another.
    fn inner<T>(&mut self, read: impl FnOnce(&mut Self) -> Result<T>) -> Result<T> {
        if !self.nesting.enter(self.limits) {
            return self.exceed(EncodeError::TooDeep);
        }
        let value = read(self);
        self.nesting.leave();
        value
    }

    fn elements(&mut self) -> Result<ReaderParts<'_, 'de>> {
        let len = self.scalar::<usize>()?;
        let Some(left) = self.elements_left.checked_sub(len) else {
            return self.exceed(EncodeError::TooLarge);
        };
        self.elements_left = left;
        Ok(ReaderParts { reader: self, left: len, next_room: 1 + SPARE_ELEMENTS, room: 0 })
    }

    fn fields<V: Visitor<'de>>(&mut self, count: usize, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(ReaderParts { reader: self, left: count, next_room: 0, room: 0 })
    }
}

macro_rules! scalars {
    ($($method:ident)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.scalars.$method(visitor)
        }
    )+};
}

impl<'de> Deserializer<'de> for &mut Reader<'de> {
    type Error = Error;

    scalars! {
        deserialize_bool deserialize_char deserialize_unit deserialize_f32 deserialize_f64
        deserialize_i8 deserialize_i16 deserialize_i32 deserialize_i64 deserialize_i128
        deserialize_u8 deserialize_u16 deserialize_u32 deserialize_u64 deserialize_u128
        deserialize_str deserialize_string deserialize_bytes deserialize_byte_buf
    }

    fn deserialize_any<V: Visitor<'de>>(self, _: V) -> Result<V::Value> {
        self.note(|expected| expected.needs_names = true);
        Err(Error::WontImplement)
    }

    serde::forward_to_deserialize_any!(ignored_any identifier);

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        self.charge::<V::Value>(1)?;
        match self.scalar()? {
            true => self.inner(|this| visitor.visit_some(this)),
            false => visitor.visit_none(),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Result<V::Value> {
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(self, _: Name, visitor: V) -> Result<V::Value> {
        self.inner(|this| visitor.visit_newtype_struct(this))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self.elements()?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(self.elements()?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.fields(len, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        _: Name,
        len: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.charge::<V::Value>(1)?;
        self.fields(len, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: Name,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value> {
        self.note(|expected| expected.fields.extend(fields));
        self.deserialize_tuple_struct(name, fields.len(), visitor)
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: Name,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value> {
        self.note(|expected| _ = expected.variants.insert(name, variants));
        self.charge::<V::Value>(1)?;
        visitor.visit_enum(self)
    }
}

impl<'de> EnumAccess<'de> for &mut Reader<'de> {
    type Error = Error;
    type Variant = Self;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Self)> {
        let index = self.scalar::<u32>()?;
        Ok((seed.deserialize(index.into_deserializer())?, self))
    }
}

impl<'de> VariantAccess<'de> for &mut Reader<'de> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        Ok(())
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        self.inner(|this| seed.deserialize(this))
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.fields(len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value> {
        self.note(|expected| expected.fields.extend(fields));
        self.fields(fields.len(), visitor)
    }
}

/// The fields of a struct or tuple, or the elements of a sequence or map.
struct ReaderParts<'a, 'de> {
    reader: &'a mut Reader<'de>,
    left: usize,
    /// For how many of its kind the present element takes room on the heap, and the next will.
    room: usize,
    next_room: usize,
}

impl<'de> ReaderParts<'_, 'de> {
    fn read<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.reader.charge::<S::Value>(self.room)?;
        self.reader.inner(|reader| seed.deserialize(reader))
    }
}

impl<'de> SeqAccess<'de> for ReaderParts<'_, 'de> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        let Some(left) = self.left.checked_sub(1) else { return Ok(None) };
        self.left = left;
        self.room = self.next_room;
        self.next_room = self.next_room.min(1);
        // Only the elements of a sequence or a map take room.
        let is_field = self.room == 0;
        self.reader.note(|expected| expected.field_count += usize::from(is_field));
        self.read(seed).map(Some)
    }
}

impl<'de> MapAccess<'de> for ReaderParts<'_, 'de> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        self.read(seed)
    }
}
