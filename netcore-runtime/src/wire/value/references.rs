//! `NetValue` for ids and references.

use std::any::TypeId;

use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, NetId, NetRef, NetValue, WireType,
};

impl NetValue for NetId {
    #[inline]
    fn encode(&self, out: &mut Encoder, _: &Format) {
        out.refs.push(*self);
        self.write(&mut out.bits);
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, _: &Format) -> Result<Self, DecodeError> {
        Self::read(&mut input.bits)
    }

    fn describe(_: &mut Describer<'_>, _: &Format) -> WireType {
        WireType::Id(None)
    }
}

impl<T: 'static> NetValue for NetRef<T> {
    #[inline]
    fn encode(&self, out: &mut Encoder, format: &Format) {
        self.id().encode(out, format);
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError> {
        NetId::decode(input, format).map(NetId::cast)
    }

    fn describe(describer: &mut Describer<'_>, _: &Format) -> WireType {
        WireType::Id(describer.registered_name(TypeId::of::<T>()))
    }
}
