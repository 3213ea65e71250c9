//! What happened in one of the server's frames.

use std::fmt;
use std::ops::Range;
use std::time::Duration;

use super::changes::{ChangeKind, FrameChange, FrameChanges};
use super::event::{Event, EventKind};
use crate::replay::Value;
use crate::replay::schema::ExportedSchema;

/// One of the server's frames. Needs the feature `replay`.
#[derive(Clone, Copy)]
pub struct Frame<'a> {
    pub(super) time: Duration,
    pub(super) map_name: &'a str,
    pub(super) schema: &'a ExportedSchema,
    pub(super) changes: &'a FrameChanges,
}

impl<'a> Frame<'a> {
    /// The game time since the first frame.
    pub fn time(&self) -> Duration {
        self.time
    }

    /// The map that it is in.
    pub fn map_name(&self) -> &'a str {
        self.map_name
    }

    /// Its size before compression.
    pub fn bytes(&self) -> usize {
        self.changes.bytes
    }

    /// Whether it starts from nothing, and so spawns every object anew. The first frame of each map
    /// does, and the first after a gap.
    pub fn is_snapshot(&self) -> bool {
        self.changes.is_snapshot
    }

    /// Spawns and changes first, then calls, then removals.
    pub fn events(&self) -> impl ExactSizeIterator<Item = Event<'a>> + use<'a> {
        let Self { time, schema, changes, .. } = *self;
        changes.list.iter().map(move |&FrameChange { id, class, ref what, bytes }| {
            let layout = &schema.types[class];
            let value = |of, at: &Range<usize>| Value::new(of, &changes.values[at.clone()]);
            let kind = match *what {
                ChangeKind::Actor => EventKind::Spawned { parent: None },
                ChangeKind::Subobject { parent, .. } => EventKind::Spawned { parent: Some(parent) },
                ChangeKind::Move { parent } => EventKind::Moved { parent },
                ChangeKind::Ties(ties) => EventKind::Tied(ties),
                ChangeKind::Field(index, ref at) => {
                    let field = &layout.fields[index];
                    EventKind::Changed { field: &field.name, value: value(&field.of, at) }
                }
                ChangeKind::Call(index, ref at) => {
                    let rpc = &layout.multicasts[index];
                    EventKind::Called { rpc: &rpc.name, arguments: value(&rpc.of, at) }
                }
                ChangeKind::Removal(why) => EventKind::Removed(why),
            };
            Event { time, object: id, type_name: &layout.name, bytes, kind }
        })
    }
}

impl fmt::Debug for Frame<'_> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let events: Vec<_> = self.events().collect();
        f.debug_struct("Frame").field("time", &self.time).field("events", &events).finish()
    }
}
