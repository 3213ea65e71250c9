//! They cover the fields that are stored as lanes. Text, lists and collections spend their time on
//! their contents, and go through their [`Codec`](super::Codec) behind those. A type with predicted
//! fields gets a fourth function, for the [`StateKeeper`](super::StateKeeper).

mod capture;
mod field_set;
mod read;
mod write;

pub use capture::FieldCapture;
pub(crate) use capture::store_lanes;
pub(crate) use field_set::FieldSet;
pub use read::FieldReader;
pub(crate) use read::{LaneForm, skip_changes};
pub use write::FieldWriter;
pub(crate) use write::{FieldSize, write_whole_lanes};
