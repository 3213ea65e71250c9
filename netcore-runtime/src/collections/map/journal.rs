//! The keys that were written since a map last equalled its mirror. Their number is bounded
//! whether or not anyone reads them.

use std::collections::BTreeSet;

use crate::collections::stamp::Stamp;

/// With this many more keys than the map has entries, comparing the whole map is cheaper.
const SPARE_KEYS: usize = 32;

pub(super) struct Journal<K> {
    stamp: Stamp,
    touched: BTreeSet<K>,
}

impl<K: Ord + Clone> Journal<K> {
    /// The keys in `slot`, if it was started by the mirror that holds `stamp`.
    pub(super) fn touched(slot: &Option<Self>, stamp: Stamp) -> Option<&BTreeSet<K>> {
        slot.as_ref().filter(|journal| journal.stamp == stamp).map(|journal| &journal.touched)
    }

    /// Starts over for a map that equals the mirror that holds `stamp`.
    pub(super) fn restart(slot: &mut Option<Self>, stamp: &mut Stamp) {
        if Self::touched(slot, *stamp).is_none() {
            *stamp = Stamp::unique();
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
