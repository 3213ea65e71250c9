//! A `NetVec` as a field. Whole, it has the bits of a `Vec`.

use std::marker::PhantomData;

use super::shadow::VecShadow;
use super::{NetVec, NetVecChanges};
use crate::collections::WRONG_TYPE;
use crate::collections::footprint::slot_bytes;
use crate::schema::{Codec, CollectionCodec, Field};
use crate::wire::{
    DecodeError, Decoder, Describer, Elements, Encoder, Format, HasLength, HasPrecision, HasRange,
    Native, NetValue, Via, WireType, keep_each,
};

struct Whole<W>(PhantomData<W>);

impl<T, W: Via<T>> Via<NetVec<T>> for Whole<W> {
    type Lanes = ();

    fn encode(list: &NetVec<T>, out: &mut Encoder, format: &Format) {
        if out.length(list.len(), slot_bytes::<T>(), format) {
            W::encode_many(list, out, &format.inner());
        }
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<NetVec<T>, DecodeError> {
        let len = input.length(slot_bytes::<T>(), format)?;
        W::decode_many(len, input, &format.inner()).map(NetVec::from)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        <Elements<W> as Via<Vec<T>>>::describe(describer, format)
    }

    fn keep_local(list: &mut NetVec<T>, replaced: &mut NetVec<T>) {
        keep_each::<T, W>(list, replaced);
    }
}

impl<T: NetValue> Field<Native> for NetVec<T> {
    const CODEC: Codec = <Self as Field<Elements<Native>>>::CODEC;
    type Old = NetVecChanges<T>;
}

impl<T: Send + 'static, W: Via<T>> Field<Elements<W>> for NetVec<T> {
    const CODEC: Codec = Codec {
        collection: Some(CollectionCodec {
            new_shadow: |format| Box::new(VecShadow::<T, W>::new(&format)),
            new_changes: || Box::new(NetVecChanges::<T>::default()),
            has_changes: |changes| {
                !changes.downcast_ref::<NetVecChanges<T>>().expect(WRONG_TYPE).is_empty()
            },
        }),
        ..Codec::via::<Self, Whole<W>>()
    };
    type Old = NetVecChanges<T>;
}

impl<T> HasLength for NetVec<T> {}

impl<T: HasRange> HasRange for NetVec<T> {
    const INTEGERS: Option<(i128, i128)> = T::INTEGERS;
}

impl<T: HasPrecision> HasPrecision for NetVec<T> {}
