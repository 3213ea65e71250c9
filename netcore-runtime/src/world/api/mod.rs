//! The methods that game code calls on a [`World`](super::World), by subject.
//!
//! Each has its documentation here, and hands the work to the part that owns the data. Those that make
//! RPCs are in `calls`.

mod instance;
mod interfaces;
mod lasting;
mod levels;
mod objects;
mod ownership;
mod players;
mod replication;
mod subobjects;
mod travel;

pub(crate) use self::levels::Level;
pub use self::levels::LevelBuilder;
