//! Sets and maps of slots, laid out for loops that go through many actors in order.

mod index;
mod set;
mod sparse_set;

pub(crate) use self::index::SlotIndex;
pub(crate) use self::set::{SlotList, SlotSet, SlotWord};
pub(crate) use self::sparse_set::SparseSlotSet;
