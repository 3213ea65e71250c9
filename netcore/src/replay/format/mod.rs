//! The bytes of a replay file, as `docs/reference/formats.md` lays them out.
//!
//! Stored files must open in every later release. So what a version means never changes: an
//! addition is a new kind of optional block or a new key in the header, and anything else raises
//! [`block::VERSION`] and keeps the old reading beside the new.
//!
//! From the outside in: a file is a list of blocks (`block`). A block holds a `map`, or frames. A
//! frame is a list of records (`record`), and a field's record holds a `patch`. Applying the records
//! gives a `state`. `stored::bytes` has the numbers and ids that all of these are made of.

pub(super) mod block;
pub(super) mod map;
pub(super) mod patch;
pub(super) mod record;
pub(super) mod state;
