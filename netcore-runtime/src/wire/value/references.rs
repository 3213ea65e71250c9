//! `NetValue` for ids and references.

use std::any::TypeId;

use crate::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, NetId, NetRef, NetValue, WireType,
};

impl NetValue for NetId {
    #[inline]
    fn encode(&self, out: &mut Encoder, _: &Format) {
        let confirmed = self.is_local().then(|| out.confirmed_ids.get(self)).flatten();
        let id = confirmed.copied().unwrap_or(*self);
        out.refs.push(id);
        if out.keeps_local_ids { id.write_any(&mut out.bits) } else { id.write(&mut out.bits) }
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, _: &Format) -> Result<Self, DecodeError> {
        let read = if input.takes_local_ids { Self::read_any } else { Self::read };
        let id = read(&mut input.bits)?;
        Ok(input.renames.map_or(id, |renames| renames.get(id).unwrap_or_default()))
    }

    fn describe(_: &mut Describer<'_>, _: &Format) -> WireType {
        WireType::Id(None)
    }
}

impl<T: ?Sized + 'static> NetValue for NetRef<T> {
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
