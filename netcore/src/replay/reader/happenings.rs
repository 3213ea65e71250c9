//! The records of the last frame, kept for those who follow a replay frame by frame.

use std::ops::Range;

use netcore_runtime::wire::NetId;

use crate::replay::error::Malformed;
use crate::replay::format::bytes::Parsed;
use crate::replay::format::record::Record;
use crate::replay::format::state::{MAX_MEMORY, State};
use crate::replay::{Removal, Ties};

/// A record, with the whole value that it led to.
pub(in crate::replay) struct Happening {
    pub(in crate::replay) id: NetId,
    pub(in crate::replay) class: usize,
    pub(in crate::replay) what: What,
    pub(super) bytes: usize,
}

pub(in crate::replay) enum What {
    Actor,
    Subobject { parent: NetId, is_static: bool },
    Ties(Ties),
    Field(usize, Range<usize>),
    Call(usize, Range<usize>),
    Removal(Removal),
}

#[derive(Default)]
pub(in crate::replay) struct Happenings {
    pub(in crate::replay) is_snapshot: bool,
    pub(in crate::replay) list: Vec<Happening>,
    pub(in crate::replay) values: Vec<u8>,
    pub(super) bytes: usize,
}

impl Happenings {
    pub(super) fn restart(&mut self, is_snapshot: bool, bytes: usize) {
        self.is_snapshot = is_snapshot;
        self.bytes = bytes;
        self.list.clear();
        self.values.clear();
    }

    /// `state` has the record applied.
    pub(super) fn note(
        &mut self,
        state: &State,
        (id, class, record): (NetId, usize, Record<'_>),
        bytes: usize,
    ) -> Parsed<()> {
        let mut keep = |value: &[u8]| {
            self.values.extend_from_slice(value);
            self.values.len() - value.len()..self.values.len()
        };
        let what = match record {
            Record::Actor { .. } => What::Actor,
            Record::Subobject { parent, is_static, .. } => What::Subobject { parent, is_static },
            Record::Ties(ties) => What::Ties(ties),
            Record::Field { index, .. } => {
                What::Field(index, keep(state.value(id, index).unwrap_or_default()))
            }
            Record::Call { index, arguments } => What::Call(index, keep(arguments)),
            Record::Removal(why) => What::Removal(why),
        };
        self.list.push(Happening { id, class, what, bytes });
        if size_of_val(&*self.list) + self.values.len() > MAX_MEMORY {
            return Err(Malformed("a frame takes over 1 GiB of memory"));
        }
        Ok(())
    }
}
