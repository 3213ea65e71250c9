//! The standard sets and maps. Each travels as one whole value.

use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet};
use std::hash::{BuildHasher, Hash};

use super::pass_numbers;
use super::via::{encode_each, sent_by};
use crate::wire::bits::BitWriter;
use crate::wire::{
    DecodeError, Decoder, Describer, Elements, Encoder, Entries, Format, HasLength, Native,
    NetValue, Via, WireType,
};

/// Writes elements in the order of their encodings, as a hash table's own order is random.
fn encode_sorted<T>(
    items: impl Iterator<Item = T>,
    out: &mut Encoder,
    encode: impl Fn(T, &mut Encoder),
) {
    let before = std::mem::take(&mut out.bits);
    let refs_before = out.refs.len();
    let mut elements: Vec<_> = items
        .map(|item| {
            out.bits.clear();
            out.element(|out| encode(item, out));
            out.bits.to_bits()
        })
        .collect();
    elements.sort_unstable();
    out.refs[refs_before..].sort_unstable();
    out.bits = before;
    for element in elements.iter() {
        BitWriter::append_bits(&mut out.bits, element);
    }
}

/// A set or map of a few elements allocates room for about this many more.
pub(super) const SPARE_ELEMENTS: usize = 10;

fn spare_bytes<T>(len: usize) -> usize {
    if len == 0 { 0 } else { SPARE_ELEMENTS * size_of::<T>() }
}

macro_rules! set {
    ($ty:ty, [$($generics:tt)*], $encode:expr) => {
        impl<$($generics)*, W: Via<T>> Via<$ty> for Elements<W> {
            type Lanes = ();

            fn encode(set: &$ty, out: &mut Encoder, format: &Format) {
                let encode: fn(&$ty, &mut Encoder, &Format) = $encode;
                out.charge(spare_bytes::<T>(set.len()));
                if out.length(set.len(), size_of::<T>(), format) {
                    encode(set, out, &format.inner());
                }
            }

            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<$ty, DecodeError> {
                let len = input.length(size_of::<T>(), format)?;
                input.charge(spare_bytes::<T>(len))?;
                Ok(W::decode_many(len, input, &format.inner())?.into_iter().collect())
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                <Self as Via<Vec<T>>>::describe(describer, format)
            }

            #[inline]
            fn floats_are_finite(set: &$ty) -> bool {
                set.iter().all(W::floats_are_finite)
            }
        }
    };
}

set!(BTreeSet<T>, [T: Ord], |set, out, format| encode_each::<T, W>(set, out, format));
set!(HashSet<T, S>, [T: Eq + Hash, S: BuildHasher + Default], |set, out, format| {
    encode_sorted(set.iter(), out, |item, out| W::encode(item, out, format));
});

/// `range` and `precision` are for a map's values: rounded keys could collide.
macro_rules! map {
    ($ty:ty, [$($generics:tt)*]) => {
        impl<$($generics)*, KeyVia: Via<K>, ValueVia: Via<V>> Via<$ty> for Entries<KeyVia, ValueVia> {
            type Lanes = ();

            fn encode(map: &$ty, out: &mut Encoder, format: &Format) {
                out.charge(spare_bytes::<(K, V)>(map.len()));
                if out.length(map.len(), size_of::<(K, V)>(), format) {
                    encode_sorted(map.iter(), out, |(key, value), out| {
                        KeyVia::encode(key, out, &Format::PLAIN);
                        ValueVia::encode(value, out, &format.inner());
                    });
                }
            }

            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<$ty, DecodeError> {
                let entry = |input: &mut Decoder<'_>| {
                    let key = KeyVia::decode(input, &Format::PLAIN)?;
                    Ok((key, ValueVia::decode(input, &format.inner())?))
                };
                let len = input.length(size_of::<(K, V)>(), format)?;
                input.charge(spare_bytes::<(K, V)>(len))?;
                (0..len).map(|_| input.element(entry)).collect()
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                WireType::Map {
                    key: Box::new(KeyVia::describe(describer, &Format::PLAIN)),
                    value: Box::new(ValueVia::describe(describer, &format.inner())),
                    max_len: format.max_len,
                }
            }

            #[inline]
            fn floats_are_finite(map: &$ty) -> bool {
                map.iter().all(|(key, value)| {
                    KeyVia::floats_are_finite(key) && ValueVia::floats_are_finite(value)
                })
            }

            fn keep_local(map: &mut $ty, replaced: &mut $ty) {
                for (key, value) in map {
                    if let Some(replaced) = replaced.get_mut(key) {
                        ValueVia::keep_local(value, replaced);
                    }
                }
            }
        }
    };
}

map!(BTreeMap<K, V>, [K: Ord, V]);
map!(HashMap<K, V, S>, [K: Eq + Hash, V, S: BuildHasher + Default]);

sent_by! {
    Elements<Native>:
    BTreeSet<T> [T: NetValue + Ord];
    HashSet<T, S> [T: NetValue + Eq + Hash, S: BuildHasher + Default + Send + 'static];
}

sent_by! {
    Entries<Native, Native>:
    BTreeMap<K, V> [K: NetValue + Ord, V: NetValue];
    HashMap<K, V, S> [K: NetValue + Eq + Hash, V: NetValue, S: BuildHasher + Default + Send + 'static];
}

pass_numbers!(BTreeMap < K, T > [K], HashMap < K, T, S > [K, S]);

impl<T> HasLength for BTreeSet<T> {}
impl<T, S> HasLength for HashSet<T, S> {}
impl<K, V> HasLength for BTreeMap<K, V> {}
impl<K, V, S> HasLength for HashMap<K, V, S> {}
