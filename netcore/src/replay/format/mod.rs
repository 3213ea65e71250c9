//! The bytes of a replay file, as `docs/reference/formats.md` lays them out.
//!
//! Stored files must open in every later release. So what a version means never changes: an
//! addition is a new kind of optional block or a new key in the header, and anything else raises
//! [`block::VERSION`] and keeps the old reading beside the new.

pub(super) mod block;
pub(super) mod bytes;
pub(super) mod map;
pub(super) mod patch;
pub(super) mod record;
pub(super) mod state;
