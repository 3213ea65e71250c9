//! Asks a `Deserialize` what it expects at one place in its type, and then stops it with an error.

use std::any::type_name;
use std::cell::Cell;

use postcard::{Error, Result};
use serde::de::{
    DeserializeOwned, DeserializeSeed, Deserializer, EnumAccess, IntoDeserializer, MapAccess,
    SeqAccess, VariantAccess, Visitor,
};

use super::outline::{Name, Names};

/// A made-up value nests no deeper, as a type's first variant may hold the type again.
const MAX_FILLER_DEPTH: u32 = 16;
const STOP: Error = Error::WontImplement;

#[derive(Debug, Clone, Copy)]
pub(super) enum ProbedShape {
    Scalar(Name),
    Option,
    Sequence,
    Map,
    Tuple(usize),
    Struct(Names),
    Enum(Names),
}

/// What a type expects at one place.
#[derive(Debug, Clone, Copy)]
pub(super) struct Node {
    /// Empty unless it is a struct or an enum.
    pub(super) name: Name,
    /// Tells apart the types of one name, within one build.
    pub(super) rust_type: Name,
    pub(super) shape: ProbedShape,
}

/// `path` says which part to take at each level: a field, an element or a variant.
pub(super) fn probe<T: DeserializeOwned>(path: &[usize]) -> Option<Node> {
    // By name, a field is reached without making up the values before it.
    [FieldOrder::ByName, FieldOrder::ByPosition].into_iter().find_map(|order| {
        let found = Cell::new(None);
        _ = T::deserialize(Probe { task: Task::Seek(path), order, found: &found });
        found.get()
    })
}

#[derive(Clone, Copy, PartialEq)]
enum FieldOrder {
    ByName,
    ByPosition,
}

#[derive(Clone, Copy)]
enum Task<'a> {
    Seek(&'a [usize]),
    /// Makes up a value that stands before the one sought.
    Fill {
        depth: u32,
    },
}

#[derive(Clone, Copy)]
struct Probe<'a> {
    task: Task<'a>,
    order: FieldOrder,
    found: &'a Cell<Option<Node>>,
}

impl<'a> Probe<'a> {
    /// Stops if this is the place that is sought. `T` is the type that is expected here.
    fn enter<T>(self, name: Name, shape: ProbedShape) -> Result<ProbeParts<'a>> {
        let sought = match self.task {
            Task::Seek([]) => {
                self.found.set(Some(Node { name, rust_type: type_name::<T>(), shape }));
                return Err(STOP);
            }
            Task::Seek([part, ..]) => Some(*part),
            Task::Fill { depth: MAX_FILLER_DEPTH.. } => return Err(STOP),
            Task::Fill { .. } => None,
        };
        Ok(ProbeParts { whole: self, sought, next: 0, len: usize::from(sought.is_some()) })
    }

    fn tuple<'de, V: Visitor<'de>>(self, name: Name, len: usize, visitor: V) -> Result<V::Value> {
        visitor
            .visit_seq(ProbeParts { len, ..self.enter::<V::Value>(name, ProbedShape::Tuple(len))? })
    }
}

/// The parts of one value.
struct ProbeParts<'a> {
    whole: Probe<'a>,
    sought: Option<usize>,
    next: usize,
    len: usize,
}

impl<'a> ProbeParts<'a> {
    fn probe_for(&self, part: usize) -> Probe<'a> {
        let task = match self.whole.task {
            Task::Seek([first, rest @ ..]) if *first == part => Task::Seek(rest),
            Task::Seek(_) => Task::Fill { depth: 0 },
            Task::Fill { depth } => Task::Fill { depth: depth + 1 },
        };
        Probe { task, ..self.whole }
    }
}

macro_rules! scalars {
    ($($method:ident $name:literal $visit:ident($($filler:expr)?);)+) => {$(
        fn $method<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
            self.enter::<V::Value>("", ProbedShape::Scalar($name))?;
            visitor.$visit($($filler)?)
        }
    )+};
}

impl<'de> Deserializer<'de> for Probe<'_> {
    type Error = Error;

    // A one suits the types that take no zero.
    scalars! {
        deserialize_bool "bool" visit_bool(false);
        deserialize_char "char" visit_char('1');
        deserialize_f32 "f32" visit_f32(1.0);
        deserialize_f64 "f64" visit_f64(1.0);
        deserialize_i8 "i8" visit_i8(1);
        deserialize_i16 "i16" visit_i16(1);
        deserialize_i32 "i32" visit_i32(1);
        deserialize_i64 "i64" visit_i64(1);
        deserialize_i128 "i128" visit_i128(1);
        deserialize_u8 "u8" visit_u8(1);
        deserialize_u16 "u16" visit_u16(1);
        deserialize_u32 "u32" visit_u32(1);
        deserialize_u64 "u64" visit_u64(1);
        deserialize_u128 "u128" visit_u128(1);
        deserialize_str "str" visit_str("1");
        deserialize_string "str" visit_str("1");
        deserialize_bytes "bytes" visit_bytes(&[1; 16]);
        deserialize_byte_buf "bytes" visit_bytes(&[1; 16]);
        deserialize_unit "()" visit_unit();
        deserialize_any "any" visit_unit();
        deserialize_ignored_any "any" visit_unit();
        deserialize_identifier "any" visit_unit();
    }

    fn is_human_readable(&self) -> bool {
        false
    }

    fn deserialize_option<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        let parts = self.enter::<V::Value>("", ProbedShape::Option)?;
        match parts.sought {
            Some(_) => visitor.visit_some(parts.probe_for(0)),
            None => visitor.visit_none(),
        }
    }

    fn deserialize_unit_struct<V: Visitor<'de>>(self, name: Name, visitor: V) -> Result<V::Value> {
        self.enter::<V::Value>(name, ProbedShape::Scalar(""))?;
        visitor.visit_unit()
    }

    fn deserialize_newtype_struct<V: Visitor<'de>>(
        self,
        name: Name,
        visitor: V,
    ) -> Result<V::Value> {
        visitor
            .visit_newtype_struct(self.enter::<V::Value>(name, ProbedShape::Tuple(1))?.probe_for(0))
    }

    fn deserialize_seq<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_seq(self.enter::<V::Value>("", ProbedShape::Sequence)?)
    }

    fn deserialize_map<V: Visitor<'de>>(self, visitor: V) -> Result<V::Value> {
        visitor.visit_map(self.enter::<V::Value>("", ProbedShape::Map)?)
    }

    fn deserialize_tuple<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.tuple("", len, visitor)
    }

    fn deserialize_tuple_struct<V: Visitor<'de>>(
        self,
        name: Name,
        len: usize,
        visitor: V,
    ) -> Result<V::Value> {
        self.tuple(name, len, visitor)
    }

    fn deserialize_struct<V: Visitor<'de>>(
        self,
        name: Name,
        fields: Names,
        visitor: V,
    ) -> Result<V::Value> {
        let parts = self.enter::<V::Value>(name, ProbedShape::Struct(fields))?;
        match parts.sought.filter(|_| self.order == FieldOrder::ByName) {
            Some(field) => {
                let name = fields.get(field).copied();
                visitor.visit_map(OneField { name, value: parts.probe_for(field) })
            }
            None => visitor.visit_seq(ProbeParts { len: fields.len(), ..parts }),
        }
    }

    fn deserialize_enum<V: Visitor<'de>>(
        self,
        name: Name,
        variants: Names,
        visitor: V,
    ) -> Result<V::Value> {
        visitor.visit_enum(self.enter::<V::Value>(name, ProbedShape::Enum(variants))?)
    }
}

impl<'de> SeqAccess<'de> for ProbeParts<'_> {
    type Error = Error;

    fn next_element_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        if self.next == self.len {
            return Ok(None);
        }
        self.next += 1;
        seed.deserialize(self.probe_for(self.next - 1)).map(Some)
    }
}

/// A map's key is its part 0, and its value part 1.
impl<'de> MapAccess<'de> for ProbeParts<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.next_element_seed(seed)
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.probe_for(1))
    }

    /// Reaches the value without making up a key.
    fn next_entry_seed<K: DeserializeSeed<'de>, V: DeserializeSeed<'de>>(
        &mut self,
        key: K,
        value: V,
    ) -> Result<Option<(K::Value, V::Value)>> {
        match self.sought {
            None => Ok(None),
            Some(0) => key.deserialize(self.probe_for(0)).and(Err(STOP)),
            Some(_) => value.deserialize(self.probe_for(1)).and(Err(STOP)),
        }
    }
}

/// A struct as a map that has only the field sought.
struct OneField<'a> {
    name: Option<Name>,
    value: Probe<'a>,
}

impl<'de> MapAccess<'de> for OneField<'_> {
    type Error = Error;

    fn next_key_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<Option<S::Value>> {
        self.name.take().map(|name| seed.deserialize(name.into_deserializer())).transpose()
    }

    fn next_value_seed<S: DeserializeSeed<'de>>(&mut self, seed: S) -> Result<S::Value> {
        seed.deserialize(self.value)
    }
}

impl<'de, 'a> EnumAccess<'de> for ProbeParts<'a> {
    type Error = Error;
    type Variant = Probe<'a>;

    fn variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<(S::Value, Probe<'a>)> {
        let variant = self.sought.unwrap_or(0);
        let tag = seed.deserialize(IntoDeserializer::<Error>::into_deserializer(variant as u32))?;
        Ok((tag, self.probe_for(variant)))
    }
}

impl<'de> VariantAccess<'de> for Probe<'_> {
    type Error = Error;

    fn unit_variant(self) -> Result<()> {
        self.enter::<()>("", ProbedShape::Scalar("")).map(drop)
    }

    fn newtype_variant_seed<S: DeserializeSeed<'de>>(self, seed: S) -> Result<S::Value> {
        seed.deserialize(self)
    }

    fn tuple_variant<V: Visitor<'de>>(self, len: usize, visitor: V) -> Result<V::Value> {
        self.tuple("", len, visitor)
    }

    fn struct_variant<V: Visitor<'de>>(self, fields: Names, visitor: V) -> Result<V::Value> {
        self.deserialize_struct("", fields, visitor)
    }
}
