//! Reads and writes the fields of the game's objects without knowing their types.

use std::fmt;
use std::sync::Arc;

use netcore::prelude::*;

/// A field's value, in a form that is equal on every machine.
#[derive(Clone, PartialEq)]
pub(crate) enum Value {
    Number(u32),
    /// A point, in the steps of a half that it is sent in.
    Steps([i32; 3]),
    Text(String),
    Target(Option<NetId>),
    List(Vec<u32>),
}

/// Long values are cut short.
impl fmt::Debug for Value {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self {
            Self::Number(number) => number.fmt(f),
            Self::Steps(steps) => write!(f, "{steps:?}"),
            Self::Text(text) => write!(f, "\"{text:.12}\" of {}", text.len()),
            Self::Target(target) => write!(f, "{target:?}"),
            Self::List(list) => write!(f, "{:?} of {}", &list[..list.len().min(4)], list.len()),
        }
    }
}

#[derive(Debug, Clone, PartialEq)]
pub(crate) struct Field {
    pub(crate) name: &'static str,
    pub(crate) cond: Cond,
    pub(crate) value: Value,
}

pub(crate) type Fields = Arc<[Field]>;

/// A field to write to.
pub(crate) enum FieldMut<'a> {
    Number(&'a mut u32),
    Point(&'a mut Vec3),
    Text(&'a mut String),
    Target(&'a mut Option<NetId>),
    List(&'a mut NetVec<u32>),
    Map(&'a mut NetMap<u8, u32>),
}

pub(crate) trait FieldType {
    fn value(&self) -> Value;
    fn place(&mut self) -> FieldMut<'_>;

    /// The same as `self.value() == *value`. Long values override it, to avoid the copy.
    fn equals(&self, value: &Value) -> bool {
        self.value() == *value
    }
}

macro_rules! kind {
    ($type:ty, $place:ident, $value:expr $(, $variant:ident)?) => {
        impl FieldType for $type {
            fn value(&self) -> Value {
                let value: fn(&Self) -> Value = $value;
                value(self)
            }

            fn place(&mut self) -> FieldMut<'_> {
                FieldMut::$place(self)
            }

            $(fn equals(&self, value: &Value) -> bool {
                matches!(value, Value::$variant(other) if **other == **self)
            })?
        }
    };
}

kind!(u32, Number, |&number| Value::Number(number));
kind!(Vec3, Point, |point| Value::Steps(point.to_array().map(|axis| (axis * 2.0).round() as i32)));
kind!(String, Text, |text| Value::Text(text.clone()), Text);
kind!(Option<NetId>, Target, |&target| Value::Target(target));
kind!(NetVec<u32>, List, |list| Value::List(list.to_vec()), List);
kind!(NetMap<u8, u32>, Map, |map| {
    Value::List(map.iter().flat_map(|(&key, &value)| [key.into(), value]).collect())
});
