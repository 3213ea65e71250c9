//! Who gets what, and when.
//!
//! | Module | Decides |
//! |---|---|
//! | `relevancy` | Which actors a connection gets. |
//! | `audience` | Which of their fields and subobjects: the conditions. |
//! | `pacing` | When an actor's changes are captured: its update rate and its dormancy. |
//! | `score` | Which actors go first on a saturated connection. |

mod audience;
mod moment;
mod pacing;
mod relevancy;
mod score;
mod settings;
mod slots;
#[cfg(test)]
mod tests;

pub(crate) use self::audience::{Audience, INITIAL, Observer, OwnerFlags};
pub use self::audience::{
    fields_sent_to_client, fields_switched_off, owner_gets_changes, owner_gets_object,
};
pub(crate) use self::moment::Moment;
pub(crate) use self::pacing::{UpdateTimer, WriteFlow, sleeps_for};
pub use self::relevancy::{GraphActor, GraphNode, Placement, Zone};
pub(crate) use self::relevancy::{Interest, is_public};
pub use self::score::ViewDistances;
pub(crate) use self::score::{LEAST_WAIT, Scorer};
pub(crate) use self::settings::InterestSettings;
pub(crate) use self::slots::{SlotIndex, SlotList, SlotSet, SlotWord, SparseSlotSet};
