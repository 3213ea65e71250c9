//! The ids that saved objects have now, by the ids that they were saved under.

use rustc_hash::FxHashMap;

use super::NetId;

/// A table is used while it has at most this many entries for each id.
const MOST_SPARSE: usize = 8;

#[derive(Debug, Clone)]
pub(crate) enum IdRenames {
    /// Every id stays.
    Same,
    /// The old id and the new one, by the old one's slot. A whole world is several times quicker so.
    BySlot(Vec<(NetId, NetId)>),
    ById(FxHashMap<NetId, NetId>),
}

impl IdRenames {
    /// With room for all of `old`, and none renamed yet.
    pub(crate) fn for_ids(old: impl Iterator<Item = NetId>) -> Self {
        let mut count = 0;
        let mut slots = 0;
        for id in old {
            count += 1;
            slots = slots.max(id.slot().index() + 1);
        }
        if slots <= count * MOST_SPARSE {
            Self::BySlot(vec![Default::default(); slots])
        } else {
            Self::ById(FxHashMap::with_capacity_and_hasher(count, Default::default()))
        }
    }

    /// `old` is one of those that `for_ids` was given.
    #[inline]
    pub(crate) fn insert(&mut self, old: NetId, new: NetId) {
        match self {
            Self::Same => debug_assert_eq!(old, new, "this table renames nothing"),
            Self::BySlot(table) => table[old.slot().index()] = (old, new),
            Self::ById(map) => _ = map.insert(old, new),
        }
    }

    #[inline]
    pub(crate) fn get(&self, old: NetId) -> Option<NetId> {
        match self {
            Self::Same => Some(old),
            Self::BySlot(table) => {
                table.get(old.slot().index()).filter(|entry| entry.0 == old).map(|entry| entry.1)
            }
            Self::ById(map) => map.get(&old).copied(),
        }
    }
}
