//! Random games on bad networks, checked after every frame against a plain model of the rules, and
//! a soak that plays for a day. `docs/internals/swarm.md` says how to run them.

mod batch;
mod breach;
mod chance;
mod features;
mod game;
mod model;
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
pub use soak::{Soaked, soak};
