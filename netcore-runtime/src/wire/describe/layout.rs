//! A [`WireType`] as plain data, which another build can read from a file and compare with its own.

use serde::{Deserialize, Serialize};

use crate::wire::WireType;

type Members = Vec<(String, ValueLayout)>;

/// What a value looks like on the wire, as far as two builds must compare it.
#[derive(Debug, Clone, PartialEq, Serialize, Deserialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum ValueLayout {
    /// A value without named members, as the schema prints it.
    Plain(String),
    /// As the schema prints it, and its layout.
    Serde(String, String),
    Alias(String, Box<Self>),
    Option(Box<Self>),
    Array(Box<Self>, usize),
    List(Box<Self>, Option<usize>),
    Map(Box<Self>, Box<Self>, Option<usize>),
    Tuple(Vec<Self>),
    Struct(String, Members),
    Enum(String, Vec<(String, Members)>),
    Recursive(usize),
}

/// Which way a value travels between a server and a client of an older build.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Direction {
    ToClient,
    /// The server has to fill in the members that the client does not know.
    ToServer,
}

/// Why a value cannot be converted between two layouts.
#[derive(Debug)]
pub(crate) struct Misfit {
    /// The names of the members that lead to the place.
    pub(crate) path: Vec<String>,
    pub(crate) kind: MisfitKind,
}

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum MisfitKind {
    Retyped,
    MemberGone,
    OtherVariants,
    OtherKeys,
    /// A new member has no zero to fill in.
    NoZero,
}

impl Misfit {
    fn here(kind: MisfitKind) -> Self {
        Self { path: Vec::new(), kind }
    }

    fn within(mut self, member: &str) -> Self {
        self.path.insert(0, member.into());
        self
    }
}

impl ValueLayout {
    pub(crate) fn of(wire_type: &WireType) -> Self {
        let boxed = |inner: &WireType| Box::new(Self::of(inner));
        let members = |fields: &[(&str, WireType)]| -> Members {
            fields.iter().map(|(name, field)| ((*name).into(), Self::of(field))).collect()
        };
        match wire_type {
            WireType::Bool
            | WireType::Integer(_)
            | WireType::Float(_)
            | WireType::String { .. }
            | WireType::Id(_)
            | WireType::Vector { .. } => Self::Plain(wire_type.to_string()),
            WireType::Serde { layout, .. } => Self::Serde(wire_type.to_string(), layout.clone()),
            WireType::Alias(name, form) => Self::Alias((*name).into(), boxed(form)),
            WireType::Option(inner) => Self::Option(boxed(inner)),
            WireType::Array(element, len) => Self::Array(boxed(element), *len),
            WireType::List { element, max_len } => Self::List(boxed(element), *max_len),
            WireType::Map { key, value, max_len } => Self::Map(boxed(key), boxed(value), *max_len),
            WireType::Tuple(parts) => Self::Tuple(parts.iter().map(Self::of).collect()),
            WireType::Struct(name, fields) => Self::Struct((*name).into(), members(fields)),
            WireType::Enum(name, variants) => {
                let variants = variants.iter().map(|(name, of)| ((*name).into(), members(of)));
                Self::Enum((*name).into(), variants.collect())
            }
            WireType::Recursive(_, levels) => Self::Recursive(*levels),
        }
    }

    /// For an RPC's arguments, whose struct has a name that the game did not choose.
    pub(crate) fn of_arguments(wire_type: &WireType) -> Self {
        match Self::of(wire_type) {
            Self::Struct(_, members) => Self::Struct(String::new(), members),
            other => other,
        }
    }

    /// Checks that `new` differs from this layout only by members that it has gained or moved.
    pub(crate) fn check_growth(&self, new: &Self, direction: Direction) -> Result<(), Misfit> {
        let check = |old: &Self, new: &Self| old.check_growth(new, direction);
        match (self, new) {
            _ if self == new => Ok(()),
            (Self::Option(old), Self::Option(new)) => check(old, new),
            (Self::Alias(was, old), Self::Alias(is, new)) if was == is => check(old, new),
            (Self::Array(old, was), Self::Array(new, is)) if was == is => check(old, new),
            (Self::List(old, was), Self::List(new, is)) if was == is => check(old, new),
            // Two keys that differ only in a new member would be one key to the older build.
            (Self::Map(old, ..), Self::Map(new, ..)) if old != new => {
                Err(Misfit::here(MisfitKind::OtherKeys))
            }
            (Self::Map(_, old, was), Self::Map(_, new, is)) if was == is => check(old, new),
            (Self::Tuple(old), Self::Tuple(new)) if old.len() == new.len() => {
                old.iter().zip(new).try_for_each(|(old, new)| check(old, new))
            }
            (Self::Struct(was, old), Self::Struct(is, new)) if was == is => {
                check_members(old, new, direction)
            }
            (Self::Enum(was, old), Self::Enum(is, new)) if was == is => {
                if !old.iter().map(|it| &it.0).eq(new.iter().map(|it| &it.0)) {
                    return Err(Misfit::here(MisfitKind::OtherVariants));
                }
                old.iter().zip(new).try_for_each(|((name, old), (_, new))| {
                    check_members(old, new, direction).map_err(|misfit| misfit.within(name))
                })
            }
            _ => Err(Misfit::here(MisfitKind::Retyped)),
        }
    }

    /// Whether [`write_zero`](super::conversion::write_zero) makes a value of it.
    fn has_zero(&self) -> bool {
        let all = |members: &Members| members.iter().all(|(_, member)| member.has_zero());
        match self {
            Self::Plain(_) | Self::Option(_) | Self::List(..) | Self::Map(..) => true,
            Self::Serde(..) | Self::Recursive(_) => false,
            Self::Alias(_, inner) | Self::Array(inner, _) => inner.has_zero(),
            Self::Tuple(parts) => parts.iter().all(Self::has_zero),
            Self::Struct(name, members) => name != "NonZero" && all(members),
            Self::Enum(_, variants) => variants.first().is_some_and(|(_, members)| all(members)),
        }
    }

    /// The wire type of this layout, made from that of a type which has grown out of it. So every
    /// range and precision in it is this build's own, and none comes from a file.
    pub(crate) fn wire_type_within(&self, grown: &WireType) -> WireType {
        let boxed = |old: &Self, new: &WireType| Box::new(old.wire_type_within(new));
        let members = |old: &Members, new: &[(&'static str, WireType)]| -> Vec<_> {
            let kept = old.iter().filter_map(|(name, old)| {
                let (name, new) = new.iter().find(|(other, _)| other == name)?;
                Some((*name, old.wire_type_within(new)))
            });
            kept.collect()
        };
        match (self, grown) {
            (Self::Alias(_, old), WireType::Alias(name, new)) => {
                WireType::Alias(name, boxed(old, new))
            }
            (Self::Option(old), WireType::Option(new)) => WireType::Option(boxed(old, new)),
            (Self::Array(old, _), WireType::Array(new, len)) => {
                WireType::Array(boxed(old, new), *len)
            }
            (Self::List(old, _), WireType::List { element, max_len }) => {
                WireType::List { element: boxed(old, element), max_len: *max_len }
            }
            (Self::Map(_, old, _), WireType::Map { key, value, max_len }) => {
                WireType::Map { key: key.clone(), value: boxed(old, value), max_len: *max_len }
            }
            (Self::Tuple(old), WireType::Tuple(new)) => {
                WireType::Tuple(old.iter().zip(new).map(|(old, new)| *boxed(old, new)).collect())
            }
            (Self::Struct(_, old), WireType::Struct(name, new)) => {
                WireType::Struct(name, members(old, new))
            }
            (Self::Enum(_, old), WireType::Enum(name, new)) => {
                let variants = old.iter().zip(new);
                let variants = variants.map(|((_, old), (name, new))| (*name, members(old, new)));
                WireType::Enum(name, variants.collect())
            }
            _ => grown.clone(),
        }
    }
}

fn check_members(old: &Members, new: &Members, direction: Direction) -> Result<(), Misfit> {
    for (name, old) in old {
        let outcome = match new.iter().find(|(other, _)| other == name) {
            Some((_, new)) => old.check_growth(new, direction),
            None => Err(Misfit::here(MisfitKind::MemberGone)),
        };
        outcome.map_err(|misfit| misfit.within(name))?;
    }
    let mut gained = new.iter().filter(|(name, _)| old.iter().all(|(other, _)| other != name));
    match gained.find(|(_, member)| direction == Direction::ToServer && !member.has_zero()) {
        Some((name, _)) => Err(Misfit::here(MisfitKind::NoZero).within(name)),
        None => Ok(()),
    }
}
