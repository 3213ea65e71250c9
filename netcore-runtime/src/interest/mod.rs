//! Who gets what, and when.

mod slot_set;

pub(crate) use slot_set::SlotSet;
