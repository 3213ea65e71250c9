//! One thing that happened in a frame, and its JSON.

use std::fmt;
use std::time::Duration;

use netcore_runtime::wire::NetId;
use serde::ser::SerializeMap;
use serde::{Serialize, Serializer};

use crate::replay::value::show;
use crate::replay::{Removal, Ties, Value};

/// Something that happened to one object. It prints as a line of `netcore replay dump`.
/// Needs the feature `replay`.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub struct Event<'a> {
    /// That of its frame.
    pub time: Duration,
    /// The actor or subobject.
    pub object: NetId,
    /// The name of its type.
    pub type_name: &'a str,
    /// The event's size before compression.
    pub bytes: usize,
    /// What happened.
    pub kind: EventKind<'a>,
}

/// What an [`Event`] is. Needs the feature `replay`.
#[derive(Debug, Clone, Copy)]
#[non_exhaustive]
pub enum EventKind<'a> {
    /// The object came. Its values follow as changes.
    #[non_exhaustive]
    Spawned {
        /// For a subobject, what it is directly below.
        parent: Option<NetId>,
    },
    /// An actor's ties changed.
    Tied(Ties),
    /// A field has a new value.
    #[non_exhaustive]
    Changed {
        /// Its name.
        field: &'a str,
        /// The whole value, also of a collection.
        value: Value<'a>,
    },
    /// A multicast was called.
    #[non_exhaustive]
    Called {
        /// Its name.
        rpc: &'a str,
        /// By their names.
        arguments: Value<'a>,
    },
    /// The object went. An actor's subobjects go with it.
    Removed(Removal),
    /// A subobject has another place. Each of those below it has such an event too.
    #[non_exhaustive]
    Moved {
        /// What it is directly below now.
        parent: NetId,
    },
}

impl Serialize for Event<'_> {
    fn serialize<S: Serializer>(&self, out: S) -> Result<S::Ok, S::Error> {
        let text = |id: Option<NetId>| id.map(|id| id.to_string());
        let event = match self.kind {
            EventKind::Spawned { .. } => "spawn",
            EventKind::Tied(_) => "tie",
            EventKind::Changed { .. } => "change",
            EventKind::Called { .. } => "call",
            EventKind::Removed(_) => "remove",
            EventKind::Moved { .. } => "move",
        };
        let mut map = out.serialize_map(None)?;
        map.serialize_entry("time", &(self.time.as_nanos() as f64 / 1e9))?;
        map.serialize_entry("event", event)?;
        map.serialize_entry("id", &self.object.to_string())?;
        map.serialize_entry("type", self.type_name)?;
        match self.kind {
            EventKind::Spawned { parent } => map.serialize_entry("parent", &text(parent))?,
            EventKind::Tied(ties) => {
                map.serialize_entry("owner", &text(ties.owner))?;
                map.serialize_entry("instigator", &text(ties.instigator))?;
                map.serialize_entry("attached_to", &text(ties.attached_to))?;
                map.serialize_entry("controller", &text(ties.controller))?;
                map.serialize_entry("pawn", &text(ties.pawn))?;
                map.serialize_entry("hidden", &ties.hidden)?;
            }
            EventKind::Changed { field, value } => {
                map.serialize_entry("field", field)?;
                map.serialize_entry("value", &value)?;
            }
            EventKind::Called { rpc, arguments } => {
                map.serialize_entry("rpc", rpc)?;
                map.serialize_entry("arguments", &arguments)?;
            }
            EventKind::Moved { parent } => map.serialize_entry("parent", &parent.to_string())?,
            EventKind::Removed(Removal::Unloaded) => map.serialize_entry("why", "unloaded")?,
            EventKind::Removed(Removal::TornOff) => map.serialize_entry("why", "torn_off")?,
            EventKind::Removed(Removal::Destroyed) => map.serialize_entry("why", "destroyed")?,
            EventKind::Removed(_) => map.serialize_entry("why", "no_longer_relevant")?,
        }
        map.end()
    }
}

impl fmt::Display for Event<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        show(self, f)
    }
}
