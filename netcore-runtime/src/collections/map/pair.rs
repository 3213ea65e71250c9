//! The bits of one key and its value. Keys travel exactly and in ascending order, so that both
//! ends agree on which entry an edit means.

use crate::wire::{DecodeError, Decoder, EncodeError, Encoder, Format, NetValue};

/// What a map's key must be to be sent.
pub(super) trait Key: NetValue + Ord + Clone + Sync {}

impl<K: NetValue + Ord + Clone + Sync> Key for K {}

/// A shadow holds each key a second time.
pub(super) type Slot<K, V> = (K, K, V);

pub(super) fn encode<K: Key, V: NetValue>(key: &K, value: &V, out: &mut Encoder, format: &Format) {
    let start = out.bits.len();
    key.encode(out, &Format::PLAIN);
    let mut written = out.bits.reader();
    let arrives = written
        .take(start)
        .and_then(|_| Decoder::run(&mut written, |input| K::decode(input, &Format::PLAIN)));
    if !arrives.is_ok_and(|arrives| arrives.cmp(key).is_eq()) {
        out.refuse(EncodeError::InexactKey);
    }
    value.encode(out, format);
}

pub(super) fn decode<K: Key, V: NetValue>(
    input: &mut Decoder<'_>,
    format: &Format,
) -> Result<(K, V), DecodeError> {
    Ok((K::decode(input, &Format::PLAIN)?, V::decode(input, format)?))
}

pub(super) fn check_order<K: Ord>(previous: Option<&K>, key: &K) -> Result<(), DecodeError> {
    match previous {
        Some(previous) if previous >= key => Err(DecodeError::Invalid("the order of a map's keys")),
        _ => Ok(()),
    }
}
