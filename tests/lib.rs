//! Compiles and runs the code in the README and the manual.

pub mod library;

#[cfg(doctest)]
#[doc = include_str!("../README.md")]
mod readme {}

#[cfg(doctest)]
#[doc = include_str!("../docs/attributes.md")]
mod attributes {}

#[cfg(doctest)]
#[doc = include_str!("../docs/collections.md")]
mod collections {}

#[cfg(doctest)]
#[doc = include_str!("../docs/relevancy.md")]
mod relevancy {}

#[cfg(doctest)]
#[doc = include_str!("../docs/conditions.md")]
mod conditions {}

#[cfg(doctest)]
#[doc = include_str!("../docs/subobjects.md")]
mod subobjects {}

#[cfg(doctest)]
#[doc = include_str!("../docs/levels.md")]
mod levels {}

#[cfg(doctest)]
#[doc = include_str!("../docs/bandwidth.md")]
mod bandwidth {}

#[cfg(doctest)]
#[doc = include_str!("../docs/dormancy.md")]
mod dormancy {}

#[cfg(doctest)]
#[doc = include_str!("../docs/movement.md")]
mod movement {}

#[cfg(doctest)]
#[doc = include_str!("../docs/prediction.md")]
mod prediction {}

#[cfg(doctest)]
#[doc = include_str!("../docs/lag-compensation.md")]
mod lag_compensation {}

#[cfg(doctest)]
#[doc = include_str!("../docs/troubleshooting.md")]
mod troubleshooting {}

#[cfg(doctest)]
#[doc = include_str!("../docs/diagnostics.md")]
mod diagnostics {}

#[cfg(doctest)]
#[doc = include_str!("../docs/actors.md")]
mod actors {}

#[cfg(doctest)]
#[doc = include_str!("../docs/deploying.md")]
mod deploying {}

#[cfg(doctest)]
#[doc = include_str!("../docs/engines.md")]
mod engines {}

#[cfg(doctest)]
#[doc = include_str!("../docs/framework.md")]
mod framework {}

#[cfg(doctest)]
#[doc = include_str!("../docs/limits.md")]
mod limits {}

#[cfg(doctest)]
#[doc = include_str!("../docs/login.md")]
mod login {}

#[cfg(doctest)]
#[doc = include_str!("../docs/properties.md")]
mod properties {}

#[cfg(doctest)]
#[doc = include_str!("../docs/replays.md")]
mod replays {}

#[cfg(doctest)]
#[doc = include_str!("../docs/inspector.md")]
mod inspector {}

#[cfg(doctest)]
#[doc = include_str!("../docs/rpcs.md")]
mod rpcs {}

#[cfg(doctest)]
#[doc = include_str!("../docs/sessions.md")]
mod sessions {}

#[cfg(doctest)]
#[doc = include_str!("../docs/running.md")]
mod running {}

#[doc = include_str!("../docs/browser.md")]
mod browser {}

#[cfg(doctest)]
#[doc = include_str!("../docs/testing.md")]
mod testing {}

#[cfg(doctest)]
#[doc = include_str!("../docs/travel.md")]
mod travel {}
