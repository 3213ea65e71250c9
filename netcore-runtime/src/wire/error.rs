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
        "it does not survive a trip through postcard; avoid serde's `untagged`, `tag`, `flatten` \
         and `skip_serializing_if`, which need a self-describing format"
    )]
    Serde,
    /// A key of a `NetMap` would arrive as a different key.
    #[error(
        "one of its keys would not arrive exactly; leave `range`, `precision` and `skip` out of \
         the key's type, and local actors out of the keys"
    )]
    InexactKey,
    /// An argument of a `server` RPC holds NaN or infinity.
    #[error("it holds NaN or infinity; send a finite number, or mark it `#[net(non_finite)]`")]
    NonFinite,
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
