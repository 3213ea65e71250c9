//! Compiles and runs the code in the README and the manual.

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
