//! Values as replays and snapshots store them, and the ways to and from the wire form of the running
//! game. `docs/reference/formats.md` has the bytes.
//!
//! - `value_type`: the types of stored values.
//! - `store`: from wire form to stored form.
//! - `fit`: whether a stored type can become the game's type.
//! - `restore`: from stored form to wire form. `direct` is its short cut.
//! - `json`: shows a stored value without the game.
//! - `bytes`, `scalar` and `nested`: read numbers and single values, and follow recursive types.
//! - `name`: makes a file's text safe to print.

pub(crate) mod bytes;
mod direct;
mod fit;
mod json;
mod name;
mod nested;
mod restore;
pub(crate) mod scalar;
mod store;
mod value_type;

#[cfg(feature = "snapshot")]
pub(crate) use self::direct::Steps;
pub(crate) use self::fit::{Loss, fits, has_new_layout, losses};
pub(crate) use self::json::{StoredValue, write_json};
pub(crate) use self::name::SafeName;
pub(crate) use self::nested::{LiveType, StoredType};
pub(crate) use self::restore::Conversion;
pub(crate) use self::store::store;
pub(crate) use self::value_type::{StoredMember, ValueType};

/// What is wrong with some stored bytes, as a clause.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[error("{0}")]
pub(crate) struct Malformed(pub(crate) &'static str);
