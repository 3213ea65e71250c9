//! The bits of one key and its value. Keys travel exactly and in ascending order, so that both
//! ends agree on which entry an edit means.

use crate::wire::{DecodeError, Decoder, EncodeError, Encoder, Entries, Format, Via};

/// What a map's key must be, besides having a way to be sent.
pub(super) trait Key: Ord + Clone + Send + Sync + 'static {}

impl<K: Ord + Clone + Send + Sync + 'static> Key for K {}

/// A shadow holds each key a second time.
pub(super) type Slot<K, V> = (K, K, V);

/// A way to send the entries of a map.
pub(super) trait PairVia<K: Key, V>: 'static {
    type Keys: Via<K>;
    type Values: Via<V>;

    fn encode_pair(key: &K, value: &V, out: &mut Encoder, format: &Format) {
        let start = out.bits.len();
        Self::Keys::encode(key, out, &Format::PLAIN);
        if out.is_exact() {
            return Self::Values::encode(value, out, format);
        }
        let mut written = out.bits.reader();
        let arrives =
            written.take(start).and_then(|_| Decoder::run(&mut written, Self::decode_key));
        if !arrives.is_ok_and(|arrives| arrives.cmp(key).is_eq()) {
            out.refuse(EncodeError::InexactKey);
        }
        Self::Values::encode(value, out, format);
    }

    fn decode_key(input: &mut Decoder<'_>) -> Result<K, DecodeError> {
        Self::Keys::decode(input, &Format::PLAIN)
    }

    fn decode_pair(input: &mut Decoder<'_>, format: &Format) -> Result<(K, V), DecodeError> {
        Ok((Self::decode_key(input)?, Self::Values::decode(input, format)?))
    }
}

impl<K: Key, V, KeyVia: Via<K>, ValueVia: Via<V>> PairVia<K, V> for Entries<KeyVia, ValueVia> {
    type Keys = KeyVia;
    type Values = ValueVia;
}

pub(super) fn check_order<K: Ord>(previous: Option<&K>, key: &K) -> Result<(), DecodeError> {
    match previous {
        Some(previous) if previous >= key => Err(DecodeError::Invalid("the order of a map's keys")),
        _ => Ok(()),
    }
}
