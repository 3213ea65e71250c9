//! Why a value cannot be written or read.

use crate::limits::Limit;

/// Why a value cannot be sent.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum EncodeError {
    /// A string or container is longer than its `max_len`.
    #[error("its length is {len}, over its max_len of {max}; shorten it, or raise max_len")]
    TooLong {
        /// The length, in bytes for a string.
        len: usize,
        /// The `max_len`.
        max: usize,
    },
    /// The value takes more than `Limits::value_bytes` on the wire, or `Limits::value_memory` once
    /// decoded.
    #[error("it is over `Limits::value_bytes` or `Limits::value_memory`; split it up")]
    TooLarge,
    /// Boxes and containers nest deeper than `Limits::value_depth`, or than the stack allows.
    #[error("it nests deeper than `Limits::value_depth` or the stack allows; flatten it")]
    TooDeep,
    /// The value's serde implementation failed, or cannot read back what it wrote.
    #[error(
        "it does not survive a trip through postcard, which has no names; avoid serde's `untagged`, \
         `tag` and `flatten`, a variant that has `skip`, and in a tuple `skip_serializing_if`, \
         `skip_serializing` and `skip_deserializing`"
    )]
    Serde,
    /// A key of a `NetMap` would arrive as a different key.
    #[error(
        "one of its keys would not arrive exactly; leave `range`, `precision` and `skip` out of \
         the key's type, and local actors out of the keys, and give `via` a carrier that loses \
         nothing"
    )]
    InexactKey,
    /// An argument of a `server` RPC holds NaN or infinity.
    #[error("it holds NaN or infinity; send a finite number, or mark it `#[net(non_finite)]`")]
    NonFinite,
    /// A serde attribute leaves out a field or a variant in one direction only.
    #[error(
        "serde's `{attribute}` at `{item}` would shift what follows it, as postcard has no names; \
         remove it, give a field a plain `skip`, or put a skipped variant last"
    )]
    SerdeSkips {
        /// Such as `skip_serializing_if`.
        attribute: &'static str,
        /// The field, or the enum that has the variant.
        item: &'static str,
    },
}

/// Why bits from the network are not what they should be.
#[derive(Debug, Clone, Copy, PartialEq, Eq, thiserror::Error)]
pub enum DecodeError {
    /// The input ran out.
    #[error("it ends too early")]
    Truncated,
    /// The named thing has a value that no sender writes.
    #[error("{0} is invalid")]
    Invalid(&'static str),
    /// The named limit is exceeded.
    #[error("it is over the limit on {0}")]
    OverLimit(&'static str),
    /// A client sent a float that game code must not see.
    #[error("it holds NaN or infinity")]
    NonFinite,
    /// One of the game's `Limits` is exceeded.
    #[error("{0}")]
    Exceeded(Limit),
}
