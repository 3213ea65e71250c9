//! A collection in wire form, with its recent edits.

use super::edit_log::EditLog;
use crate::replication::Tick;
use crate::replication::record::COLLECTION_ORDER;
use crate::schema::CollectionShadow;
use crate::wire::BitWriter;

/// Even a small collection keeps this many bits of edits.
const LEAST_BITS: usize = 4096;

pub(super) struct CollectionLog {
    pub(super) mirror: Box<dyn CollectionShadow>,
    edits: EditLog,
}

impl CollectionLog {
    pub(super) fn new(mirror: Box<dyn CollectionShadow>) -> Self {
        Self { mirror, edits: EditLog::new(Tick::NEVER) }
    }

    pub(super) fn push(&mut self, tick: Tick, batch: &BitWriter) {
        self.edits.push(tick, batch, self.mirror.whole_len() + LEAST_BITS);
    }

    /// Writes what brings a client from `baseline` to `tick`: the batches, or else the whole.
    pub(super) fn write(&self, baseline: Option<Tick>, tick: Tick, out: &mut BitWriter) {
        if !self.edits.write(baseline, tick, out) {
            out.write_small(self.mirror.whole_len() as u32, COLLECTION_ORDER);
            self.mirror.write_whole(out);
        }
    }
}
