//! The workloads as a netcore game, on the public API alone and with no byte budget.

mod entity;
mod piped;
mod scene;
mod simulated;

pub(crate) use entity::{Entity, Lossless, Quantised};
pub(crate) use piped::Piped;
pub(crate) use scene::{Scene, game, view};
pub(crate) use simulated::{Simulated, simulate};
