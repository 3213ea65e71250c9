//! What the encoder and the decoder must agree on.

/// The most that one field, or the arguments of one call, may take on the wire: 4 MiB.
pub(crate) const MAX_VALUE_BYTES: usize = 4 << 20;
/// The most heap memory that one decoded value may ask for.
pub(crate) const MAX_DECODED_BYTES: usize = 64 << 20;
/// How deep boxes and containers may nest in one value.
pub(crate) const MAX_DEPTH: u32 = 128;
/// A field with more numbers than this is compared and sent as one whole.
pub(crate) const MAX_LANES: usize = 32;
/// The Exp-Golomb order of lengths.
pub(crate) const LENGTH_ORDER: u32 = 3;
