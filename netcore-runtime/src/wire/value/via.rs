//! The ways to send a type: by its own `NetValue`, as another type, or part by part.

use std::marker::PhantomData;

use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, NetValue, TimedCodec, WireType,
};

/// A way to send a `T`. The methods are those of [`NetValue`], for a type that need not be one.
#[allow(missing_docs, reason = "the methods are those of `NetValue`")]
pub trait Via<T>: Sized + 'static {
    /// A type with the same lanes, or `()` if the values vary in shape.
    type Lanes: NetValue;
    /// `Some` for a value that is sent with its time.
    const TIMED: Option<&'static TimedCodec> = None;

    fn encode(value: &T, out: &mut Encoder, format: &Format);

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<T, DecodeError>;

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType;

    #[inline]
    fn keep_local(_value: &mut T, _replaced: &mut T) {}

    #[inline]
    fn shift(_value: &mut T, _from: &T, _to: &T) {}

    #[inline]
    fn floats_are_finite(_value: &T) -> bool {
        true
    }

    #[inline]
    fn encode_many(items: &[T], out: &mut Encoder, format: &Format) {
        encode_each::<T, Self>(items, out, format);
    }

    #[inline]
    fn decode_many(
        len: usize,
        input: &mut Decoder<'_>,
        format: &Format,
    ) -> Result<Vec<T>, DecodeError> {
        decode_each::<T, Self>(len, input, format)
    }
}

pub(super) fn encode_each<'a, T: 'a, W: Via<T>>(
    items: impl IntoIterator<Item = &'a T>,
    out: &mut Encoder,
    format: &Format,
) {
    for item in items {
        out.element(|out| W::encode(item, out, format));
    }
}

pub(super) fn decode_each<T, W: Via<T>>(
    len: usize,
    input: &mut Decoder<'_>,
    format: &Format,
) -> Result<Vec<T>, DecodeError> {
    let mut items = Vec::with_capacity(len);
    for _ in 0..len {
        items.push(input.element(|input| W::decode(input, format))?);
    }
    Ok(items)
}

pub(crate) fn keep_each<'a, T: 'a, W: Via<T>>(
    values: impl IntoIterator<Item = &'a mut T>,
    replaced: impl IntoIterator<Item = &'a mut T>,
) {
    for (value, replaced) in values.into_iter().zip(replaced) {
        W::keep_local(value, replaced);
    }
}

/// Sends a value by its own [`NetValue`] implementation.
#[derive(Debug)]
pub struct Native;

impl<T: NetValue> Via<T> for Native {
    type Lanes = T;
    const TIMED: Option<&'static TimedCodec> = T::__TIMED;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn encode(value: &T, out: &mut Encoder, format: &Format) {
        value.encode(out, format);
    }

    // A vector that is returned through memory is stored in parts and loaded whole, which stalls.
    #[cfg_attr(not(debug_assertions), inline(always))]
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<T, DecodeError> {
        T::decode(input, format)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        T::describe(describer, format)
    }

    #[inline]
    fn keep_local(value: &mut T, replaced: &mut T) {
        value.keep_local(replaced);
    }

    #[inline]
    fn shift(value: &mut T, from: &T, to: &T) {
        value.__shift(from, to);
    }

    #[inline]
    fn floats_are_finite(value: &T) -> bool {
        value.floats_are_finite()
    }

    #[inline]
    fn encode_many(items: &[T], out: &mut Encoder, format: &Format) {
        T::encode_many(items, out, format);
    }

    #[inline]
    fn decode_many(
        len: usize,
        input: &mut Decoder<'_>,
        format: &Format,
    ) -> Result<Vec<T>, DecodeError> {
        T::decode_many(len, input, format)
    }
}

/// Sends a value as a `C`, its *carrier*. The wire and the schema have no trace of the value's type.
#[derive(Debug)]
pub struct Converted<C>(PhantomData<C>);

impl<T: Clone + From<C>, C: NetValue + From<T>> Via<T> for Converted<C> {
    type Lanes = C;

    #[inline]
    fn encode(value: &T, out: &mut Encoder, format: &Format) {
        C::from(value.clone()).encode(out, format);
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<T, DecodeError> {
        C::decode(input, format).map(T::from)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        C::describe(describer, format)
    }

    fn shift(value: &mut T, from: &T, to: &T) {
        let mut carrier = C::from(value.clone());
        carrier.__shift(&C::from(from.clone()), &C::from(to.clone()));
        *value = T::from(carrier);
    }

    #[inline]
    fn floats_are_finite(value: &T) -> bool {
        C::from(value.clone()).floats_are_finite()
    }
}

/// Sends an option, an array, a list or a set, with each element by `W`.
#[derive(Debug)]
pub struct Elements<W>(PhantomData<W>);

/// Sends a map, with each key by `KeyVia` and each value by `ValueVia`.
#[derive(Debug)]
pub struct Entries<KeyVia, ValueVia>(PhantomData<(KeyVia, ValueVia)>);

/// Makes a container a `NetValue` by the way that sends its parts as they are.
macro_rules! sent_by {
    ($via:ty: $($ty:ty [$($generics:tt)*] $({ $($extra:item)* })?;)+) => {$(
        impl<$($generics)*> NetValue for $ty {
            #[inline]
            fn encode(&self, out: &mut Encoder, format: &Format) {
                <$via>::encode(self, out, format);
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                <$via>::decode(input, format)
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                <$via as Via<Self>>::describe(describer, format)
            }

            #[inline]
            fn keep_local(&mut self, replaced: &mut Self) {
                <$via>::keep_local(self, replaced);
            }

            #[inline]
            fn floats_are_finite(&self) -> bool {
                <$via>::floats_are_finite(self)
            }

            $($($extra)*)?
        }
    )+};
}

pub(super) use sent_by;
