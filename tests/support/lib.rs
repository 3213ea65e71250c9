//! Code that several test targets and the swarm's tests share.
//!
//! - [`links`] has the simulated links that a test runs on.
//! - [`logs`] captures the warnings and errors of one test.
//! - [`proxy`] stands for a network that blocks UDP, and may stall.
//! - [`seeds`] chooses the seeds of a random test.

pub mod links;
pub mod logs;
pub mod proxy;
pub mod seeds;
