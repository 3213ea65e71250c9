//! One element in wire form, with the very bits and limits that it has inside the whole.

use std::marker::PhantomData;

use crate::wire::{
    BitReader, BitWriter, Bits, DecodeError, Decoder, EncodeError, Encoder, Format, NetId,
    ValueLimits, Via,
};

#[derive(Debug)]
pub(super) struct Element {
    pub(super) bits: Bits,
    /// The heap memory that its decoded value asks for.
    pub(super) heap_bytes: usize,
}

impl Element {
    /// Adds to `scratch.refs` and `scratch.clamped`.
    pub(super) fn encode(
        scratch: &mut Encoder,
        encode: impl FnOnce(&mut Encoder),
    ) -> Result<Self, EncodeError> {
        scratch.run_next(|out| out.element(encode))?;
        Ok(Self { bits: scratch.bits.to_bits(), heap_bytes: scratch.decoded_bytes() })
    }

    /// Decodes the next element of `input`, and keeps its bits.
    pub(super) fn read<T>(
        input: &mut BitReader<'_>,
        scratch: &mut BitWriter,
        limits: ValueLimits,
        decode: impl FnOnce(&mut Decoder<'_>) -> Result<T, DecodeError>,
    ) -> Result<(Self, T), DecodeError> {
        let mut decoder = Decoder::within(limits, input.clone());
        let value = decoder.element(decode)?;
        scratch.clear();
        input.take(input.remaining() - decoder.bits.remaining())?.copy_to(scratch);
        Ok((Self { bits: scratch.to_bits(), heap_bytes: decoder.decoded_bytes() }, value))
    }

    pub(super) fn decode<T>(
        &self,
        decode: impl FnOnce(&mut Decoder<'_>) -> Result<T, DecodeError>,
    ) -> Result<T, DecodeError> {
        Decoder::new(self.bits.reader()).element(decode)
    }
}

/// Compares, copies and searches values by their unrounded bits, as they need be neither
/// `PartialEq` nor `Clone`.
pub(super) struct ElementEncoder<T, W> {
    scratch: Encoder,
    via: PhantomData<fn(T, W)>,
}

impl<T, W: Via<T>> ElementEncoder<T, W> {
    pub(super) fn new() -> Self {
        Self { scratch: Encoder::default(), via: PhantomData }
    }

    fn encode(&mut self, value: &T) -> &Encoder {
        // What was written before a refusal serves a comparison as well.
        let _ = self.scratch.run(|out| W::encode(value, out, &Format::PLAIN));
        &self.scratch
    }

    pub(super) fn bits(&mut self, value: &T) -> Bits {
        self.encode(value).bits.to_bits()
    }

    pub(super) fn same(&mut self, a: &T, b: &T) -> bool {
        self.bits(a) == self.bits(b)
    }

    pub(super) fn ids(&mut self, value: &T) -> &[NetId] {
        &self.encode(value).refs
    }

    pub(super) fn holds_any(&mut self, value: &T, sorted: &[NetId]) -> bool {
        self.ids(value).iter().any(|id| sorted.binary_search(id).is_ok())
    }

    /// `None` for a value that could not be sent.
    pub(super) fn copy(&mut self, value: &T) -> Option<T> {
        W::decode(&mut Decoder::new(self.encode(value).bits.reader()), &Format::PLAIN).ok()
    }
}
