//! The runtime's half of the codec that `#[derive(Replicate)]` generates for each type.
//!
//! The derive writes three functions that go through the type's fields in order: `capture`, `write`
//! and `read`. Each is one line a field, which names the field's type and format and calls a generic
//! method here. So the compiler makes straight code for the whole type, with no call through a
//! descriptor.
//!
//! They cover the fields that are stored as lanes. Text, lists and collections spend their time on
//! their contents, and go through their [`Codec`](super::Codec) behind those.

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
