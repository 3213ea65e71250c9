//! The game that is played: its types, its maps, and the diary of its callbacks.

pub(crate) mod cast;
pub(crate) mod diary;
pub(crate) mod fields;
pub(crate) mod maps;
pub(crate) mod mode;
pub(crate) mod runner;
pub(crate) mod tape;
