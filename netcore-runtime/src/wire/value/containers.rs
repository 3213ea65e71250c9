//! `NetValue` for the standard containers. Each travels as one whole value.

use smallvec::SmallVec;
use std::collections::{BTreeMap, BTreeSet, HashMap, HashSet, VecDeque};
use std::hash::{BuildHasher, Hash};
use std::marker::PhantomData;

use super::{decode_each, encode_each};
use crate::wire::bits::BitWriter;
use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, HasLength, HasPrecision,
    HasRange, NetValue, WireType,
};

impl<T: NetValue> NetValue for Option<T> {
    #[inline]
    fn encode(&self, out: &mut Encoder, format: &Format) {
        out.bits.write_bit(self.is_some());
        if let Some(value) = self {
            value.encode(out, format);
        }
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        input.bits.read_bit()?.then(|| T::decode(input, format)).transpose()
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        WireType::Option(Box::new(T::describe(describer, format)))
    }

    #[inline]
    fn floats_are_finite(&self) -> bool {
        self.iter().all(T::floats_are_finite)
    }

    fn keep_local(&mut self, replaced: &mut Self) {
        if let (Some(value), Some(replaced)) = (self, replaced) {
            value.keep_local(replaced);
        }
    }
}

impl<T: NetValue> NetValue for Box<T> {
    fn encode(&self, out: &mut Encoder, format: &Format) {
        // Lanes are few and of a fixed size, and the count of memory is some earlier value's.
        if out.is_taking_lanes() || out.charge(size_of::<T>()) {
            out.nested(|out| T::encode(self, out, format));
        }
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        input.charge(size_of::<T>())?;
        input.nested(|input| T::decode(input, format)).map(Box::new)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        T::describe(describer, format)
    }

    #[inline]
    fn __groups<C: GroupCoder>(coder: &mut C, format: &Format) {
        T::__groups(coder, format);
    }

    fn keep_local(&mut self, replaced: &mut Self) {
        T::keep_local(self, replaced);
    }

    #[inline]
    fn floats_are_finite(&self) -> bool {
        T::floats_are_finite(self)
    }
}

fn keep_each<'a, T: NetValue>(
    values: impl IntoIterator<Item = &'a mut T>,
    replaced: impl IntoIterator<Item = &'a mut T>,
) {
    for (value, replaced) in values.into_iter().zip(replaced) {
        value.keep_local(replaced);
    }
}

impl<T: NetValue, const N: usize> NetValue for [T; N] {
    fn encode(&self, out: &mut Encoder, format: &Format) {
        T::encode_many(self, out, format);
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        T::decode_many(N, input, format)?.try_into().map_err(|_| DecodeError::Truncated)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        WireType::Array(Box::new(T::describe(describer, format)), N)
    }

    #[inline]
    fn __groups<C: GroupCoder>(coder: &mut C, format: &Format) {
        for _ in 0..N {
            T::__groups(coder, format);
        }
    }

    #[inline]
    fn floats_are_finite(&self) -> bool {
        self.iter().all(T::floats_are_finite)
    }

    fn keep_local(&mut self, replaced: &mut Self) {
        keep_each(self, replaced);
    }

    #[inline]
    fn __shift(&mut self, from: &Self, to: &Self) {
        for (value, (from, to)) in self.iter_mut().zip(from.iter().zip(to)) {
            value.__shift(from, to);
        }
    }
}

/// Travels as a `Vec` does.
impl<T: NetValue, const N: usize> NetValue for SmallVec<[T; N]> {
    fn encode(&self, out: &mut Encoder, format: &Format) {
        if out.length(self.len(), size_of::<T>(), format) {
            T::encode_many(self, out, &format.inner());
        }
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        let len = input.length(size_of::<T>(), format)?;
        let mut items = Self::with_capacity(len);
        for _ in 0..len {
            items.push(input.element(|input| T::decode(input, &format.inner()))?);
        }
        Ok(items)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        Vec::<T>::describe(describer, format)
    }

    #[inline]
    fn floats_are_finite(&self) -> bool {
        self.iter().all(T::floats_are_finite)
    }

    fn keep_local(&mut self, replaced: &mut Self) {
        keep_each(self, replaced);
    }
}

impl<T: NetValue> NetValue for Vec<T> {
    fn encode(&self, out: &mut Encoder, format: &Format) {
        if out.length(self.len(), size_of::<T>(), format) {
            T::encode_many(self, out, &format.inner());
        }
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        T::decode_many(input.length(size_of::<T>(), format)?, input, &format.inner())
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        let element = Box::new(T::describe(describer, &format.inner()));
        WireType::List { element, max_len: format.max_len }
    }

    #[inline]
    fn floats_are_finite(&self) -> bool {
        self.iter().all(T::floats_are_finite)
    }

    fn keep_local(&mut self, replaced: &mut Self) {
        keep_each(self, replaced);
    }
}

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

fn spare_bytes<T>(len: usize, spare: usize) -> usize {
    if len == 0 { 0 } else { spare * size_of::<T>() }
}

macro_rules! sequence {
    ($ty:ty, [$($generics:tt)*], $spare:expr, $encode:expr $(, $extra:item)?) => {
        impl<$($generics)*> NetValue for $ty {
            fn encode(&self, out: &mut Encoder, format: &Format) {
                let encode: fn(&Self, &mut Encoder, &Format) = $encode;
                out.charge(spare_bytes::<T>(self.len(), $spare));
                if out.length(self.len(), size_of::<T>(), format) {
                    encode(self, out, &format.inner());
                }
            }

            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                let len = input.length(size_of::<T>(), format)?;
                input.charge(spare_bytes::<T>(len, $spare))?;
                Ok(decode_each::<T>(len, input, &format.inner())?.into_iter().collect())
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                Vec::<T>::describe(describer, format)
            }

            #[inline]
            fn floats_are_finite(&self) -> bool {
                self.iter().all(T::floats_are_finite)
            }

            $($extra)?
        }
    };
}

sequence!(
    VecDeque<T>,
    [T: NetValue],
    0,
    |items, out, format| encode_each(items, out, format),
    fn keep_local(&mut self, replaced: &mut Self) {
        keep_each(self, replaced);
    }
);
sequence!(BTreeSet<T>, [T: NetValue + Ord], SPARE_ELEMENTS, |items, out, format| encode_each(items, out, format));
sequence!(
    HashSet<T, S>,
    [T: NetValue + Eq + Hash, S: BuildHasher + Default + Send + 'static],
    SPARE_ELEMENTS,
    |items, out, format| encode_sorted(items.iter(), out, |item, out| item.encode(out, format))
);

/// `range` and `precision` are for a map's values: rounded keys could collide.
macro_rules! map {
    ($ty:ty, [$($generics:tt)*]) => {
        impl<$($generics)*> NetValue for $ty {
            fn encode(&self, out: &mut Encoder, format: &Format) {
                out.charge(spare_bytes::<(K, V)>(self.len(), SPARE_ELEMENTS));
                if out.length(self.len(), size_of::<(K, V)>(), format) {
                    encode_sorted(self.iter(), out, |(key, value), out| {
                        key.encode(out, &Format::PLAIN);
                        value.encode(out, &format.inner());
                    });
                }
            }

            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                let entry = |input: &mut Decoder<'_>| {
                    Ok((K::decode(input, &Format::PLAIN)?, V::decode(input, &format.inner())?))
                };
                let len = input.length(size_of::<(K, V)>(), format)?;
                input.charge(spare_bytes::<(K, V)>(len, SPARE_ELEMENTS))?;
                (0..len).map(|_| input.element(entry)).collect()
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                WireType::Map {
                    key: Box::new(K::describe(describer, &Format::PLAIN)),
                    value: Box::new(V::describe(describer, &format.inner())),
                    max_len: format.max_len,
                }
            }

            #[inline]
            fn floats_are_finite(&self) -> bool {
                self.iter().all(|(key, value)| key.floats_are_finite() && value.floats_are_finite())
            }

            fn keep_local(&mut self, replaced: &mut Self) {
                for (key, value) in self {
                    if let Some(replaced) = replaced.get_mut(key) {
                        value.keep_local(replaced);
                    }
                }
            }
        }
    };
}

map!(BTreeMap<K, V>, [K: NetValue + Ord, V: NetValue]);
map!(
    HashMap<K, V, S>,
    [K: NetValue + Eq + Hash, V: NetValue, S: BuildHasher + Default + Send + 'static]
);

macro_rules! tuple {
    ($($name:ident $index:tt)*) => {
        #[allow(unused_variables, reason = "the empty tuple uses none")]
        impl<$($name: NetValue),*> NetValue for ($($name,)*) {
            #[inline]
            fn encode(&self, out: &mut Encoder, format: &Format) {
                $(self.$index.encode(out, format);)*
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                Ok(($($name::decode(input, format)?,)*))
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                WireType::Tuple(vec![$($name::describe(describer, format)),*])
            }

            #[inline]
            fn __groups<Coder: GroupCoder>(coder: &mut Coder, format: &Format) {
                $($name::__groups(coder, format);)*
            }

            #[inline]
            fn floats_are_finite(&self) -> bool {
                true $(&& self.$index.floats_are_finite())*
            }

            fn keep_local(&mut self, replaced: &mut Self) {
                $(self.$index.keep_local(&mut replaced.$index);)*
            }

            #[inline]
            fn __shift(&mut self, from: &Self, to: &Self) {
                $(self.$index.__shift(&from.$index, &to.$index);)*
            }
        }
    };
}

tuple!();
tuple!(A 0);
tuple!(A 0 B 1);
tuple!(A 0 B 1 C 2);
tuple!(A 0 B 1 C 2 D 3);
tuple!(A 0 B 1 C 2 D 3 E 4);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10);
tuple!(A 0 B 1 C 2 D 3 E 4 F 5 G 6 H 7 I 8 J 9 K 10 L 11);

impl<T: Send + 'static> NetValue for PhantomData<T> {
    fn encode(&self, _: &mut Encoder, _: &Format) {}

    fn decode(_: &mut Decoder<'_>, _: &Format) -> Result<Self, DecodeError> {
        Ok(PhantomData)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        <()>::describe(describer, format)
    }
}

/// Lets `range` and `precision` through to the `T` inside.
macro_rules! pass_numbers {
    ($($ty:ty [$($generics:tt)*])+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T: HasRange, $($generics)*> HasRange for $ty {
            const INTEGERS: Option<(i128, i128)> = T::INTEGERS;
        }

        #[diagnostic::do_not_recommend]
        impl<T: HasPrecision, $($generics)*> HasPrecision for $ty {}
    )+};
}

pass_numbers!(
    Option<T> [] Box<T> [] [T; N] [const N: usize] Vec<T> [] VecDeque<T> []
    SmallVec<[T; N]> [const N: usize]
    (T, T) [] (T, T, T) [] (T, T, T, T) [] BTreeMap<K, T> [K] HashMap<K, T, S> [K, S]
);

impl<T: HasLength> HasLength for Option<T> {}
impl<T: HasLength> HasLength for Box<T> {}
impl<T: HasLength, const N: usize> HasLength for [T; N] {}
impl<T> HasLength for Vec<T> {}
impl<T, const N: usize> HasLength for SmallVec<[T; N]> {}
impl<T> HasLength for VecDeque<T> {}
impl<T> HasLength for BTreeSet<T> {}
impl<T, S> HasLength for HashSet<T, S> {}
impl<K, V> HasLength for BTreeMap<K, V> {}
impl<K, V, S> HasLength for HashMap<K, V, S> {}
