//! How a value is stored. Ranges and lengths have no part in it, so a game can change them.

use netcore_runtime::wire::WireType;
use serde::{Deserialize, Serialize};

use super::SafeName;

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ValueType {
    Bool,
    Unsigned,
    Signed,
    U128,
    I128,
    F32,
    F64,
    /// A float that is mostly a whole number of steps.
    Stepped {
        per_unit: u32,
        bits: u8,
    },
    Char,
    String,
    Duration,
    Id,
    /// The postcard bytes of the serde type with this name.
    Postcard(SafeName),
    Vector {
        component: Box<ValueType>,
        count: u8,
    },
    Option(Box<ValueType>),
    /// Also an array or a set.
    List(Box<ValueType>),
    Map {
        key: Box<ValueType>,
        value: Box<ValueType>,
    },
    Tuple(Vec<ValueType>),
    Struct {
        name: SafeName,
        fields: Vec<StoredMember>,
    },
    Enum {
        name: SafeName,
        variants: Vec<Variant>,
    },
    /// Stands for an enclosing struct or enum: 0 for the nearest, 1 for the one around that.
    Recursive(usize),
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct StoredMember {
    pub(crate) name: SafeName,
    #[serde(rename = "type")]
    pub(crate) of: ValueType,
}

#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
pub(crate) struct Variant {
    pub(crate) name: SafeName,
    pub(crate) fields: Vec<StoredMember>,
}

fn members(fields: &[(&str, WireType)]) -> Vec<StoredMember> {
    fields
        .iter()
        .map(|(name, of)| StoredMember { name: SafeName::new(name), of: ValueType::of(of) })
        .collect()
}

impl ValueType {
    pub(crate) fn of(wire: &WireType) -> Self {
        let boxed = |inner: &WireType| Box::new(Self::of(inner));
        match wire {
            WireType::Bool => Self::Bool,
            WireType::Integer(integer) if integer.is_signed() => Self::Signed,
            WireType::Integer(_) => Self::Unsigned,
            WireType::Float(float) => match (float.steps_per_unit(), float.is_single()) {
                (Some(steps), is_single) if steps == f64::from(steps as u32) => {
                    Self::Stepped { per_unit: steps as u32, bits: if is_single { 32 } else { 64 } }
                }
                (_, true) => Self::F32,
                (_, false) => Self::F64,
            },
            WireType::String { .. } => Self::String,
            WireType::Id(_) => Self::Id,
            WireType::Alias("char", _) => Self::Char,
            WireType::Alias("u128", _) => Self::U128,
            WireType::Alias("i128", _) => Self::I128,
            WireType::Alias("Duration", _) => Self::Duration,
            WireType::Alias(_, form) => Self::of(form),
            WireType::Vector { component, count, .. } => {
                Self::Vector { component: boxed(component), count: *count as u8 }
            }
            WireType::Option(inner) => Self::Option(boxed(inner)),
            WireType::Array(element, _) | WireType::List { element, .. } => {
                Self::List(boxed(element))
            }
            WireType::Tuple(fields) => Self::Tuple(fields.iter().map(Self::of).collect()),
            WireType::Map { key, value, .. } => Self::Map { key: boxed(key), value: boxed(value) },
            WireType::Struct(name, fields) => {
                Self::Struct { name: SafeName::new(name), fields: members(fields) }
            }
            WireType::Enum(name, variants) => {
                let variant = |(name, fields): &(&str, Vec<_>)| Variant {
                    name: SafeName::new(name),
                    fields: members(fields),
                };
                Self::Enum {
                    name: SafeName::new(name),
                    variants: variants.iter().map(variant).collect(),
                }
            }
            WireType::Recursive(_, levels) => Self::Recursive(*levels),
            WireType::Serde { name, .. } => Self::Postcard(SafeName::new(name)),
        }
    }

    /// The type of each serde value in it, in order.
    pub(crate) fn serde_names(&self) -> Vec<&str> {
        let inner: Vec<&Self> = match self {
            Self::Postcard(name) => return vec![name],
            Self::Option(inner) | Self::List(inner) => vec![inner],
            Self::Map { key, value } => vec![key, value],
            Self::Tuple(fields) => fields.iter().collect(),
            Self::Struct { fields, .. } => fields.iter().map(|field| &field.of).collect(),
            Self::Enum { variants, .. } => {
                variants.iter().flat_map(|it| &it.fields).map(|field| &field.of).collect()
            }
            _ => Vec::new(),
        };
        inner.into_iter().flat_map(Self::serde_names).collect()
    }

    pub(crate) fn is_integer(&self) -> bool {
        matches!(self, Self::Unsigned | Self::Signed)
    }

    pub(crate) fn is_number(&self) -> bool {
        self.is_integer() || matches!(self, Self::F32 | Self::F64 | Self::Stepped { .. })
    }
}
