//! Games that the test targets import, and doctests that compile and run the code in the README and
//! the manual.

pub mod library;
pub mod parrot;
pub mod village;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/reference/attributes.md")]
mod attributes {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/collections.md")]
mod collections {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/relevancy.md")]
mod relevancy {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/conditions.md")]
mod conditions {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/subobjects.md")]
mod subobjects {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/levels.md")]
mod levels {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/live-patches.md")]
mod live_patches {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/bandwidth.md")]
mod bandwidth {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/dormancy.md")]
mod dormancy {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/movement.md")]
mod movement {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/prediction.md")]
mod prediction {}
#[doc = include_str!("../docs/guide/rollback.md")]
mod rollback {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/owner-fields.md")]
mod owner_fields {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/lag-compensation.md")]
mod lag_compensation {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/troubleshooting.md")]
mod troubleshooting {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/diagnostics.md")]
mod diagnostics {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/actors.md")]
mod actors {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/deploying.md")]
mod deploying {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/engines.md")]
mod engines {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/framework.md")]
mod framework {}

#[cfg(doctest)]
#[doc = include_str!("../docs/reference/limits.md")]
mod limits {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/login.md")]
mod login {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/accounts.md")]
mod accounts {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/transfers.md")]
mod transfers {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/properties.md")]
mod properties {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/replays.md")]
mod replays {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/snapshots.md")]
mod snapshots {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/inspector.md")]
mod inspector {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/rpcs.md")]
mod rpcs {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/shared-rpcs.md")]
mod shared_rpcs {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/client-only-builds.md")]
mod client_only_builds {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/sessions.md")]
mod sessions {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/transports.md")]
mod transports {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/websocket.md")]
mod websocket {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/running.md")]
mod running {}

#[doc = include_str!("../docs/guide/browser.md")]
mod browser {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/testing.md")]
mod testing {}

#[cfg(doctest)]
#[doc = include_str!("../docs/guide/travel.md")]
mod travel {}
