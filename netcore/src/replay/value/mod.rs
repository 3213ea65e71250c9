//! Values as they are stored, and the ways to and from the wire form of the running game.
//!
//! - `store`: from wire form to stored form, when recording.
//! - `fit`: whether a stored type can become the game's type.
//! - `restore`: from stored form to wire form, when playing.
//! - `json` and `location`: read a stored value without the game.
//! - `scalar` and `nested`: read single values and follow recursive types, for the others.

mod fit;
mod json;
mod location;
mod nested;
mod restore;
mod scalar;
mod store;

use std::fmt;

use glam::Vec3;
use serde::{Serialize, Serializer};

pub(super) use self::fit::{Loss, fits, losses};
pub(super) use self::json::show;
pub(super) use self::nested::{LiveType, StoredType};
pub(super) use self::restore::Restorer;
pub(super) use self::store::store;
use super::format::bytes::Input;
use super::schema::ValueType;

/// A field's value or a call's arguments, read without the game's code. Needs the feature `replay`.
///
/// It serialises much as serde would the game's own type, with an id as `"#41"`. It prints as JSON
/// on one line, with every character escaped that could command a terminal.
#[derive(Clone, Copy)]
pub struct Value<'a> {
    of: &'a ValueType,
    bytes: &'a [u8],
}

impl<'a> Value<'a> {
    pub(super) fn new(of: &'a ValueType, bytes: &'a [u8]) -> Self {
        Self { of, bytes }
    }

    pub(super) fn locate(self) -> Option<Vec3> {
        location::locate(&StoredType::root(self.of), &Input::new(self.bytes))
    }
}

/// Bytes that are not of their type serialise as nothing.
impl Serialize for Value<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let at = StoredType::root(self.of);
        match scalar::skip(&at, &Input::new(self.bytes)) {
            Ok(()) => json::ValueSerializer { at, input: &Input::new(self.bytes) }.serialize(out),
            Err(_) => out.serialize_none(),
        }
    }
}

impl fmt::Display for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        show(self, f)
    }
}

impl fmt::Debug for Value<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        show(self, f)
    }
}
