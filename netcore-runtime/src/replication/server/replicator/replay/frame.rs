//! What a recording gets from one send. It never leaves the process, so it is no stable format.

use std::ops::Range;
use std::time::Duration;

use crate::wire::NetId;
use crate::world::{RecordedActor, Removal, Ties};

/// One send: first spawns, ties and fields, then calls, then removals.
#[derive(Debug, Default)]
pub struct ReplayFrame {
    /// The world's `elapsed`.
    pub time: Duration,
    /// It tells of every object anew, and what it does not tell of is gone.
    pub is_snapshot: bool,
    /// In the first snapshot of a map.
    pub map: Option<MapOutline>,
    /// Each with the object that it is about.
    pub events: Vec<(NetId, ReplayEvent)>,
    /// The values that `events` refers to, whole and in wire form.
    pub values: Vec<u8>,
}

/// Types, fields and RPCs are places in the schema.
#[derive(Debug)]
#[allow(missing_docs, reason = "the names say it")]
pub enum ReplayEvent {
    /// Its static subobjects follow at once.
    Actor {
        class: usize,
    },
    Subobject {
        class: usize,
        parent: NetId,
        is_static: bool,
    },
    /// A subobject has another place. Each of those below it has such an event too, after its parent's.
    Move {
        parent: NetId,
    },
    /// A level is loaded again, and the event's id is the first of its range. With the default id, it
    /// is unloaded.
    Level {
        index: usize,
    },
    Ties(Box<Ties>),
    Field {
        class: usize,
        index: usize,
        value: Range<usize>,
    },
    Call {
        class: usize,
        index: usize,
        arguments: Range<usize>,
    },
    /// An actor's subobjects go with it.
    Removal(Removal),
}

/// A map, as it was built.
#[derive(Debug, Clone)]
pub struct MapOutline {
    /// Empty in a game that lists no maps.
    pub name: String,
    /// Its levels.
    pub levels: Vec<LevelOutline>,
}

/// A level, as it was first built.
#[derive(Debug, Clone)]
pub struct LevelOutline {
    /// Its name.
    pub name: String,
    /// Where its run of ids starts.
    pub first: NetId,
    /// The actors that every machine builds, in their order.
    pub actors: Vec<RecordedActor>,
}
