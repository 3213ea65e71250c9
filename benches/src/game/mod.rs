//! The workloads as a netcore game, on the public API alone. Only `battle` has a byte budget.

mod battle;
mod entity;
mod network;
mod piped;
mod scene;
mod simulated;

pub(crate) use battle::PipedBattle;
#[cfg(feature = "patches")]
pub(crate) use battle::TwoBuildBattle;
pub(crate) use entity::{Entity, Lossless, Quantised};
#[cfg(any(feature = "streaming", feature = "traces"))]
pub(crate) use network::Network;
pub(crate) use piped::Piped;
pub(crate) use scene::{Scene, game, view};
pub(crate) use simulated::{Simulated, simulate};
