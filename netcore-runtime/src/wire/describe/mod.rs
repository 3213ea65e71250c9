//! Describes a value's bits, so that code without its type can read, write and show them.

mod conversion;
mod described;
mod layout;
mod pieces;
mod render;

mod type_name;
mod wire_type;

pub(crate) use self::conversion::Conversion;
pub use self::described::{join_id, split_id};
pub(crate) use self::layout::{Direction, Misfit, MisfitKind, ValueLayout};
pub(crate) use self::pieces::skip;
pub(crate) use self::render::render;
pub(crate) use self::type_name::{short_type_name, without_paths};
pub use self::wire_type::{Describer, Part, WireType};

pub use self::pieces::{PackedBytes, Piece, recombine};
