//! Random games on bad networks, checked after every frame against a plain model of the rules, and
//! a soak that plays for a day. `docs/internals/swarm.md` says how to run them.
//!
//! | Module | Job |
//! |---|---|
//! | `batch` | Plays a range of seeds on several threads. |
//! | `seed` | Plays the games of one seed, and shrinks a failure. |
//! | `run` | The game of random moves: makes the moves, and checks each frame. |
//! | `staleness` | The steady game, whose load never ends. |
//! | `soak` | The day-long game that looks for leaks. |
//! | `model` | What each client may have, worked out without netcore's replication. |
//! | `game` | The actors, maps and mode that the games are made of. |
//! | `random`, `features` | Random values, and the features that a seed switches on. |
//! | `breach`, `tally` | Reports a broken guarantee, and counts what was exercised. |
//! | `regressions` | A test for each fault that a seed has found. |

mod batch;
mod breach;
mod features;
mod game;
mod model;
mod random;
#[cfg(test)]
mod regressions;
mod run;
mod seed;
mod soak;
mod staleness;
mod tally;

pub use batch::{Batch, play_seeds};
pub use breach::Breach;
pub use seed::{Failure, shrink};
pub use soak::{SoakReport, soak};
