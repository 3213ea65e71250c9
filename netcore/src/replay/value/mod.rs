//! A stored value as the readers of a replay get it.

mod location;

use std::fmt;

use glam::Vec3;
use serde::{Serialize, Serializer};

use crate::stored::bytes::Input;
use crate::stored::{StoredType, StoredValue, ValueType, write_json};

/// Writes compact JSON, in which no character commands a terminal.
pub(super) fn show(value: &impl Serialize, f: &mut fmt::Formatter<'_>) -> fmt::Result {
    let mut json = Vec::new();
    match write_json(value, &mut json) {
        Ok(()) => f.write_str(&String::from_utf8_lossy(&json)),
        Err(_) => f.write_str("null"),
    }
}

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
        StoredValue { of: self.of, bytes: self.bytes }.serialize(out)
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
