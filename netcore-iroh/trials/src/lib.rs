//! What the tests, the trials and the benchmarks of netcore-iroh share.

pub mod camp;
mod service;

pub use service::{Certificate, RunningService};

#[cfg(doctest)]
#[doc = include_str!("../../../docs/guide/friends.md")]
mod friends {}

#[cfg(doctest)]
#[doc = include_str!("../../../docs/reference/service.md")]
mod service_page {}
