//! `NetValue` for tuples, and for `PhantomData`, which travels as the empty one.

use std::marker::PhantomData;

use super::pass_numbers;
use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, NetValue, WireType,
};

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

pass_numbers!((T, T) [], (T, T, T) [], (T, T, T, T) []);
