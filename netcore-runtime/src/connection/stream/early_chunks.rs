//! Chunks of a stream that came before their turn.
//!
//! Each is kept by itself, so a peer takes only about as much memory as it sends bytes, however
//! far ahead it claims them to be.

use std::collections::BTreeMap;

/// What a chunk counts for beside its bytes. It is more than its memory, as one packet that fills
/// a gap has them all to work through.
const OVERHEAD: usize = 512;

#[derive(Debug, Default)]
pub(crate) struct EarlyChunks {
    by_start: BTreeMap<u64, Box<[u8]>>,
    bytes: usize,
}

impl EarlyChunks {
    /// False if it does not fit in `room` bytes, and the chunk must come again.
    pub(super) fn keep(&mut self, start: u64, chunk: &[u8], room: usize) -> bool {
        if self.by_start.get(&start).is_some_and(|kept| kept.len() >= chunk.len()) {
            return true;
        }
        if self.bytes + chunk.len() + OVERHEAD > room {
            return false;
        }
        self.bytes += chunk.len() + OVERHEAD;
        if let Some(shorter) = self.by_start.insert(start, chunk.into()) {
            self.bytes -= shorter.len() + OVERHEAD;
        }
        true
    }

    /// Removes the first chunk, if it starts no later than `offset`.
    pub(super) fn take_up_to(&mut self, offset: u64) -> Option<(u64, Box<[u8]>)> {
        let first = self.by_start.first_entry().filter(|first| *first.key() <= offset)?;
        self.bytes -= first.get().len() + OVERHEAD;
        Some(first.remove_entry())
    }
}

#[cfg(test)]
mod tests {
    use super::{EarlyChunks, OVERHEAD};

    const ROOM: usize = 4 << 20;

    #[test]
    fn the_longer_of_two_chunks_at_one_offset_is_kept() {
        let mut early = EarlyChunks::default();
        assert!([&[1][..], &[1, 2, 3], &[1, 2]].iter().all(|chunk| early.keep(10, chunk, ROOM)));
        assert_eq!(early.take_up_to(9), None);
        assert_eq!(early.take_up_to(10), Some((10, [1, 2, 3].into())));
        assert_eq!(early.bytes, 0);
    }

    #[test]
    fn a_flood_of_overlapping_chunks_is_refused_until_some_are_taken() {
        let mut early = EarlyChunks::default();
        let kept = (0..10_000).filter(|&start| early.keep(start, &[0; 1000], ROOM)).count();
        assert_eq!(kept, ROOM / (1000 + OVERHEAD));
        early.take_up_to(0);
        assert!(early.keep(20_000, &[0; 1000], ROOM));
    }
}
