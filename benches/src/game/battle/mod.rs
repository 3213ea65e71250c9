//! `battle` as a netcore game, on the public API alone.

mod actors;
mod piped;
mod scene;
mod simulated;
#[cfg(feature = "patches")]
mod two_builds;

pub(crate) use piped::PipedBattle;
pub(crate) use simulated::SimulatedBattle;
#[cfg(feature = "patches")]
pub(crate) use two_builds::TwoBuildBattle;
