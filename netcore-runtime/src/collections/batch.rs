//! The frame of a batch: one bit, then either edits or, where that is shorter, the whole.

use crate::schema::CollectionShadow;
use crate::wire::{BitReader, BitWriter, DecodeError};

/// Edits may be this many bits longer than the whole, as they tell which element is which.
pub(super) const SLACK_BITS: usize = 128;

pub(super) enum BatchContent {
    Edits,
    Whole,
}

impl BatchContent {
    pub(super) fn read(input: &mut BitReader<'_>) -> Result<Self, DecodeError> {
        Ok(if input.read_bit()? { Self::Whole } else { Self::Edits })
    }
}

/// A batch whose edits are being written.
pub(super) struct OpenBatch {
    start: usize,
}

impl OpenBatch {
    pub(super) fn begin(out: &mut BitWriter) -> Self {
        out.write_bit(false);
        Self { start: out.len() - 1 }
    }

    /// `shadow` must have the edits applied.
    pub(super) fn finish(self, shadow: &impl CollectionShadow, out: &mut BitWriter) {
        if out.len() - self.start > shadow.whole_len() + SLACK_BITS {
            out.truncate(self.start);
            out.write_bit(true);
            shadow.write_whole(out);
        }
    }
}
