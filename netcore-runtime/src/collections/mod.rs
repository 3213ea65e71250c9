//! `NetVec` and `NetMap`: fields that travel as edits.
//!
//! A collection keeps a journal of where it was written, and a shadow keeps its elements in wire
//! form. The journal only says where to look: what is sent is always the difference between the
//! collection and the shadow, so a value that is gone by then leaves no trace.

mod batch;
mod element;
mod footprint;
mod map;
mod older;
mod stamp;
#[cfg(test)]
mod tests;
mod vec;

pub use map::{NetMap, NetMapChange, NetMapChanges};
pub(crate) use older::convert_batch;
pub use vec::{NetVec, NetVecChange, NetVecChanges};

const WRONG_TYPE: &str = "a mirror is handed the collection and the changes of its own type";
