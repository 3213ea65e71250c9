//! Who gets what, and when.
//!
//! `rules` decides one actor for one viewer. `verdict` runs it on the world as it is. The rest of
//! relevancy finds, at each send, the few pairs for which the answer may have changed.

mod audience;
mod facts;
mod forest;
mod graph;
mod grid;
mod leaders;
mod moment;
mod node;
mod pacing;
mod publicity;
mod relevancy;
mod rules;
mod scope;
mod score;
mod settings;
mod sight;
mod slot_index;
mod slot_set;
mod sparse_slot_set;
#[cfg(test)]
mod tests;
mod timers;
mod verdict;
mod view_distances;

pub(crate) use audience::{Audience, INITIAL, Observer, OwnerFlags};
pub(crate) use moment::Moment;
pub use node::{GraphActor, GraphNode, Placement, Zone};
pub(crate) use pacing::{Flow, Pace, sleeps_for};
pub(crate) use publicity::is_public;
pub(crate) use relevancy::Interest;
pub(crate) use score::{LEAST_WAIT, Scorer};
pub(crate) use settings::InterestSettings;
pub(crate) use slot_index::SlotIndex;
pub(crate) use slot_set::{SlotList, SlotSet, SlotWord};
pub(crate) use sparse_slot_set::SparseSlotSet;
pub(crate) use verdict::Verdict;
pub use view_distances::ViewDistances;
