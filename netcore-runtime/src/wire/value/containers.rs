//! Options, arrays and the standard lists. Each travels as one whole value.

use std::collections::VecDeque;

use super::via::{encode_each, sent_by};
use super::{keep_each, pass_numbers};
use crate::wire::{
    DecodeError, Decoder, Describer, Elements, Encoder, Format, GroupCoder, HasLength, Native,
    NetValue, Via, WireType,
};

impl<T, W: Via<T>> Via<Option<T>> for Elements<W> {
    type Lanes = ();

    #[inline]
    fn encode(option: &Option<T>, out: &mut Encoder, format: &Format) {
        out.bits.write_bit(option.is_some());
        if let Some(value) = option {
            W::encode(value, out, format);
        }
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Option<T>, DecodeError> {
        input.bits.read_bit()?.then(|| W::decode(input, format)).transpose()
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        WireType::Option(Box::new(W::describe(describer, format)))
    }

    #[inline]
    fn floats_are_finite(option: &Option<T>) -> bool {
        option.iter().all(W::floats_are_finite)
    }

    fn keep_local(option: &mut Option<T>, replaced: &mut Option<T>) {
        keep_each::<T, W>(option, replaced);
    }
}

impl<T, W: Via<T>, const N: usize> Via<[T; N]> for Elements<W> {
    type Lanes = [W::Lanes; N];

    fn encode(items: &[T; N], out: &mut Encoder, format: &Format) {
        W::encode_many(items, out, format);
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<[T; N], DecodeError> {
        W::decode_many(N, input, format)?.try_into().map_err(|_| DecodeError::Truncated)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        WireType::Array(Box::new(W::describe(describer, format)), N)
    }

    #[inline]
    fn floats_are_finite(items: &[T; N]) -> bool {
        items.iter().all(W::floats_are_finite)
    }

    fn keep_local(items: &mut [T; N], replaced: &mut [T; N]) {
        keep_each::<T, W>(items, replaced);
    }

    #[inline]
    fn shift(items: &mut [T; N], from: &[T; N], to: &[T; N]) {
        for (value, (from, to)) in items.iter_mut().zip(from.iter().zip(to)) {
            W::shift(value, from, to);
        }
    }
}

/// Writes a list's length and its elements.
#[inline]
pub(super) fn encode_slice<T, W: Via<T>>(items: &[T], out: &mut Encoder, format: &Format) {
    if out.length(items.len(), size_of::<T>(), format) {
        W::encode_many(items, out, &format.inner());
    }
}

impl<T, W: Via<T>> Via<Vec<T>> for Elements<W> {
    type Lanes = ();

    fn encode(items: &Vec<T>, out: &mut Encoder, format: &Format) {
        encode_slice::<T, W>(items, out, format);
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Vec<T>, DecodeError> {
        W::decode_many(input.length(size_of::<T>(), format)?, input, &format.inner())
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        let element = Box::new(W::describe(describer, &format.inner()));
        WireType::List { element, max_len: format.max_len }
    }

    #[inline]
    fn floats_are_finite(items: &Vec<T>) -> bool {
        items.iter().all(W::floats_are_finite)
    }

    fn keep_local(items: &mut Vec<T>, replaced: &mut Vec<T>) {
        keep_each::<T, W>(items, replaced);
    }
}

impl<T, W: Via<T>> Via<VecDeque<T>> for Elements<W> {
    type Lanes = ();

    fn encode(items: &VecDeque<T>, out: &mut Encoder, format: &Format) {
        if out.length(items.len(), size_of::<T>(), format) {
            encode_each::<T, W>(items, out, &format.inner());
        }
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<VecDeque<T>, DecodeError> {
        <Self as Via<Vec<T>>>::decode(input, format).map(VecDeque::from)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        <Self as Via<Vec<T>>>::describe(describer, format)
    }

    #[inline]
    fn floats_are_finite(items: &VecDeque<T>) -> bool {
        items.iter().all(W::floats_are_finite)
    }

    fn keep_local(items: &mut VecDeque<T>, replaced: &mut VecDeque<T>) {
        keep_each::<T, W>(items, replaced);
    }
}

sent_by! {
    Elements<Native>:
    Option<T> [T: NetValue];
    Vec<T> [T: NetValue];
    VecDeque<T> [T: NetValue];
    [T; N] [T: NetValue, const N: usize] {
        #[inline]
        fn __groups<C: GroupCoder>(coder: &mut C, format: &Format) {
            for _ in 0..N {
                T::__groups(coder, format);
            }
        }

        #[inline]
        fn __shift(&mut self, from: &Self, to: &Self) {
            Elements::<Native>::shift(self, from, to);
        }
    };
}

pass_numbers!(Option<T> [], [T; N] [const N: usize], Vec<T> [], VecDeque<T> []);

impl<T: HasLength> HasLength for Option<T> {}
impl<T: HasLength, const N: usize> HasLength for [T; N] {}
impl<T> HasLength for Vec<T> {}
impl<T> HasLength for VecDeque<T> {}
