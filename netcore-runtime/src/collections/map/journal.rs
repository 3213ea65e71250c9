//! The keys that were written since a map last equalled its shadow. Their number is bounded
//! whether or not anyone reads them.

use std::collections::BTreeSet;

use crate::collections::stamp::EditStamp;

/// With this many more keys than the map has entries, comparing the whole map is cheaper.
const SPARE_KEYS: usize = 32;

pub(super) struct MapJournal<K> {
    stamp: EditStamp,
    touched: BTreeSet<K>,
}

impl<K: Ord + Clone> MapJournal<K> {
    /// The keys in `slot`, if it was started by the shadow that holds `stamp`.
    pub(super) fn touched(slot: &Option<Self>, stamp: EditStamp) -> Option<&BTreeSet<K>> {
        slot.as_ref().filter(|journal| journal.stamp == stamp).map(|journal| &journal.touched)
    }

    /// Starts over for a map that equals the shadow that holds `stamp`.
    pub(super) fn restart(slot: &mut Option<Self>, stamp: &mut EditStamp) {
        if Self::touched(slot, *stamp).is_none() {
            *stamp = EditStamp::unique();
        }
        *slot = Some(Self { stamp: *stamp, touched: BTreeSet::new() });
    }

    pub(super) fn touch(slot: &mut Option<Self>, key: &K, map_len: usize) {
        match slot {
            Some(journal) if journal.touched.len() > map_len + SPARE_KEYS => *slot = None,
            Some(journal) if !journal.touched.contains(key) => {
                journal.touched.insert(key.clone());
            }
            _ => {}
        }
    }
}
