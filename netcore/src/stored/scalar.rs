//! Reads stored values. Every value takes at least a byte, so its length bounds the work.

use std::time::Duration;

use netcore_runtime::wire::NetId;

use super::Malformed;
use super::bytes::{Input, Parsed, unzigzag};
use super::nested::StoredType;
use super::value_type::{StoredMember, ValueType};

/// A value without parts.
#[derive(Clone, Copy)]
pub(crate) enum Scalar<'a> {
    Bool(bool),
    Integer(i128),
    U128(u128),
    F32(f64),
    F64(f64),
    Char(char),
    String(&'a str),
    Duration(Duration),
    Id(NetId),
    Postcard(&'a [u8]),
}

impl<'a> Scalar<'a> {
    pub(crate) fn read(of: &ValueType, input: &Input<'a>) -> Parsed<Self> {
        const INVALID: Malformed = Malformed("a value is not of its type");
        Ok(match *of {
            ValueType::Bool => Self::Bool(input.flag()?),
            ValueType::Unsigned => Self::Integer(input.number()?.into()),
            ValueType::Signed => Self::Integer(unzigzag(input.number()?).into()),
            ValueType::U128 => Self::U128(u128::from_le_bytes(input.array()?)),
            ValueType::I128 => Self::Integer(i128::from_le_bytes(input.array()?)),
            ValueType::F32 => Self::F32(f32::from_le_bytes(input.array()?).into()),
            ValueType::F64 => Self::F64(f64::from_le_bytes(input.array()?)),
            ValueType::Stepped { per_unit, bits } => {
                let value = match input.number()?.checked_sub(1) {
                    Some(code) => unzigzag(code) as f64 / f64::from(per_unit),
                    None => f64::from_le_bytes(input.array()?),
                };
                if bits == 32 { Self::F32(value) } else { Self::F64(value) }
            }
            ValueType::Char => {
                Self::Char(input.number()?.try_into().ok().and_then(char::from_u32).ok_or(INVALID)?)
            }
            ValueType::String => Self::String(input.text()?),
            ValueType::Duration => match (input.number()?, input.number()?) {
                (seconds, nanos @ ..1_000_000_000) => {
                    Self::Duration(Duration::new(seconds, nanos as u32))
                }
                _ => return Err(INVALID),
            },
            ValueType::Id => Self::Id(input.id()?),
            ValueType::Postcard(_) => Self::Postcard(input.run()?),
            _ => return Err(INVALID),
        })
    }

    pub(crate) fn number(self) -> Option<f64> {
        match self {
            Self::Integer(integer) => Some(integer as f64),
            Self::F32(float) | Self::F64(float) => Some(float),
            _ => None,
        }
    }
}

/// A struct, a tuple or a vector without parts is one byte.
pub(super) fn read_padding(parts: usize, input: &Input<'_>) -> Parsed<()> {
    if parts == 0 { input.byte().map(drop) } else { Ok(()) }
}

pub(super) fn read_variant<'t, T>(variants: &'t [T], input: &Input<'_>) -> Parsed<&'t T> {
    variants.get(input.index()?).ok_or(Malformed("an enum's variant is unknown"))
}

/// Reads past a value.
pub(crate) fn skip(at: &StoredType<'_>, input: &Input<'_>) -> Parsed<()> {
    let part = |of: &ValueType| skip(&at.enter(of)?, input);
    let members = |members: &[StoredMember]| members.iter().try_for_each(|member| part(&member.of));
    match at.of {
        ValueType::Vector { component, count } => {
            read_padding((*count).into(), input)?;
            (0..*count).try_for_each(|_| part(component))
        }
        ValueType::Option(inner) if input.flag()? => part(inner),
        ValueType::Option(_) => Ok(()),
        ValueType::List(element) => {
            while input.flag()? {
                part(element)?;
            }
            Ok(())
        }
        ValueType::Map { key, value } => {
            while input.flag()? {
                part(key).and_then(|()| part(value))?;
            }
            Ok(())
        }
        ValueType::Tuple(parts) => {
            read_padding(parts.len(), input)?;
            parts.iter().try_for_each(part)
        }
        ValueType::Struct { fields, .. } => {
            read_padding(fields.len(), input).and_then(|()| members(fields))
        }
        ValueType::Enum { variants, .. } => members(&read_variant(variants, input)?.fields),
        scalar => Scalar::read(scalar, input).map(drop),
    }
}
