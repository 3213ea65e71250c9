//! `NetValue` for `Box`, `Arc` and `Cow`. Each travels as what it points to, so text has the bits of
//! a `String`, and a slice those of a `Vec`.

use std::borrow::Cow;
use std::sync::Arc;

use super::containers::encode_slice;
use super::scalars::encode_text;
use super::{keep_each, pass_numbers};
use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, HasLength, Native, NetValue,
    WireType,
};

fn boxed_mut<T: ?Sized>(pointer: &mut Box<T>) -> Option<&mut T> {
    Some(pointer)
}

fn owned_mut<'a, T: ToOwned + ?Sized>(pointer: &'a mut Cow<'_, T>) -> Option<&'a mut T::Owned> {
    match pointer {
        Cow::Owned(value) => Some(value),
        Cow::Borrowed(_) => None,
    }
}

/// `$get_mut` gives `None` for a value that is shared, whose skipped fields then cannot be moved.
macro_rules! pointer {
    ($single:ty, $slice:ty, $text:ty, [$($bounds:tt)*], $new:path, $get_mut:path) => {
        impl<T: NetValue $($bounds)*> NetValue for $single {
            fn encode(&self, out: &mut Encoder, format: &Format) {
                // Lanes are few and of a fixed size, and the count of memory is some earlier value's.
                if out.is_taking_lanes() || out.charge(size_of::<T>()) {
                    out.nested(|out| T::encode(self, out, format));
                }
            }

            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                input.charge(size_of::<T>())?;
                input.nested(|input| T::decode(input, format)).map($new)
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                T::describe(describer, format)
            }

            #[inline]
            fn __groups<C: GroupCoder>(coder: &mut C, format: &Format) {
                T::__groups(coder, format);
            }

            fn keep_local(&mut self, replaced: &mut Self) {
                keep_each::<T, Native>($get_mut(self), $get_mut(replaced));
            }

            #[inline]
            fn floats_are_finite(&self) -> bool {
                T::floats_are_finite(self)
            }
        }

        impl<T: NetValue $($bounds)*> NetValue for $slice {
            fn encode(&self, out: &mut Encoder, format: &Format) {
                encode_slice::<T, Native>(self, out, format);
            }

            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                Vec::<T>::decode(input, format).map(Self::from)
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                Vec::<T>::describe(describer, format)
            }

            fn keep_local(&mut self, replaced: &mut Self) {
                if let (Some(items), Some(replaced)) = ($get_mut(self), $get_mut(replaced)) {
                    keep_each::<T, Native>(items, replaced);
                }
            }

            #[inline]
            fn floats_are_finite(&self) -> bool {
                self.iter().all(T::floats_are_finite)
            }
        }

        impl NetValue for $text {
            fn encode(&self, out: &mut Encoder, format: &Format) {
                encode_text(self, out, format);
            }

            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
                String::decode(input, format).map(Self::from)
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                String::describe(describer, format)
            }
        }

        impl<T: HasLength $($bounds)*> HasLength for $single {}
        impl<T: Sized $($bounds)*> HasLength for $slice {}
        impl HasLength for $text {}
    };
}

pointer!(Box<T>, Box<[T]>, Box<str>, [], Box::new, boxed_mut);
pointer!(Arc<T>, Arc<[T]>, Arc<str>, [+ Sync], Arc::new, Arc::get_mut);
pointer!(Cow<'static, T>, Cow<'static, [T]>, Cow<'static, str>, [+ Clone + Sync], Cow::Owned, owned_mut);

pass_numbers!(Box<T> [], Box<[T]> [], Arc<T> [], Arc<[T]> []);
pass_numbers!(Cow<'static, T> [] if Clone, Cow<'static, [T]> [] if Clone);
