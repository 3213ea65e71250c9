//! The records of the last frame, kept for those who follow a replay frame by frame.

use std::ops::Range;

use netcore_runtime::wire::NetId;

use crate::replay::format::record::StoredRecord;
use crate::replay::format::state::{MAX_MEMORY, ReplayState};
use crate::replay::{Removal, Ties};
use crate::stored::Malformed;
use crate::stored::bytes::Parsed;

/// A record, with the whole value that it led to.
pub(in crate::replay) struct FrameChange {
    pub(in crate::replay) id: NetId,
    pub(in crate::replay) class: usize,
    pub(in crate::replay) what: ChangeKind,
    pub(super) bytes: usize,
}

pub(in crate::replay) enum ChangeKind {
    Actor,
    Subobject {
        parent: NetId,
        is_static: bool,
    },
    Move {
        parent: NetId,
    },
    Ties(Ties),
    /// The field's index, and where its value is in [`FrameChanges::values`].
    Field(usize, Range<usize>),
    /// The multicast's index, and where its arguments are in [`FrameChanges::values`].
    Call(usize, Range<usize>),
    Removal(Removal),
}

#[derive(Default)]
pub(in crate::replay) struct FrameChanges {
    pub(in crate::replay) is_snapshot: bool,
    /// A level was loaded or unloaded.
    pub(in crate::replay) has_level_change: bool,
    pub(in crate::replay) list: Vec<FrameChange>,
    pub(in crate::replay) values: Vec<u8>,
    pub(super) bytes: usize,
}

impl FrameChanges {
    pub(super) fn restart(&mut self, is_snapshot: bool, bytes: usize) {
        self.is_snapshot = is_snapshot;
        self.has_level_change = false;
        self.bytes = bytes;
        self.list.clear();
        self.values.clear();
    }

    /// Adds a record, which must already have been applied to `state`.
    pub(super) fn note(
        &mut self,
        state: &ReplayState,
        id: NetId,
        class: Option<usize>,
        record: StoredRecord<'_>,
        bytes: usize,
    ) -> Parsed<()> {
        let mut keep = |value: &[u8]| {
            self.values.extend_from_slice(value);
            self.values.len() - value.len()..self.values.len()
        };
        let what = match record {
            StoredRecord::Actor { .. } => ChangeKind::Actor,
            StoredRecord::Subobject { parent, is_static, .. } => {
                ChangeKind::Subobject { parent, is_static }
            }
            StoredRecord::Move { parent } => ChangeKind::Move { parent },
            StoredRecord::Level { .. } => {
                self.has_level_change = true;
                return Ok(());
            }
            StoredRecord::Ties(ties) => ChangeKind::Ties(ties),
            StoredRecord::Field { index, .. } => {
                ChangeKind::Field(index, keep(state.value(id, index).unwrap_or_default()))
            }
            StoredRecord::Call { index, arguments } => ChangeKind::Call(index, keep(arguments)),
            StoredRecord::Removal(why) => ChangeKind::Removal(why),
        };
        self.list.extend(class.map(|class| FrameChange { id, class, what, bytes }));
        if size_of_val(&*self.list) + self.values.len() > MAX_MEMORY {
            return Err(Malformed("a frame takes over 1 GiB of memory"));
        }
        Ok(())
    }
}
