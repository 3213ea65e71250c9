//! The game that the swarm plays.
//!
//! - `types` has the actors and subobjects that the model follows, and `fields` reads and writes
//!   their fields without knowing the type.
//! - `runner` is a `Predict`. `arena` has the actors of the shared tick, `arena_rules` their `simulate`, and
//!   `arena_log` what they have done on one machine.
//! - `kite` has the fields that their owner decides.
//! - `side_calls` has the RPCs of a trait, and `patch` makes a later build of the game.
//! - `maps` and `mode` make loading and logging in take time.
//! - `callback_log` records each machine's callbacks for the checks.
//! - `memory_file` holds a recording.

pub(crate) mod arena;
pub(crate) mod arena_log;
mod arena_rules;
pub(crate) mod callback_log;
pub(crate) mod fields;
pub(crate) mod kite;
pub(crate) mod maps;
pub(crate) mod memory_file;
pub(crate) mod mode;
pub(crate) mod patch;
pub(crate) mod runner;
pub(crate) mod side_calls;
pub(crate) mod sign;
pub(crate) mod types;
