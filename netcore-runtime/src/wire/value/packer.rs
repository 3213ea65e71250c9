//! A value as bytes of its own, for code that sends or compares values of a type that it is given.

use std::marker::PhantomData;

use crate::wire::{BitReader, Decoder, Describer, Encoder, Format, NetValue, WireType};

/// Turns values into their wire form and back, which rounds them as a receiver would.
#[derive(Debug)]
pub struct Packer<T> {
    format: Format,
    encoder: Encoder,
    wire_type: Option<WireType>,
    value: PhantomData<fn(T) -> T>,
}

impl<T: NetValue> Packer<T> {
    /// For values in this format.
    pub fn new(format: Format) -> Self {
        Self { format, encoder: Encoder::default(), wire_type: None, value: PhantomData }
    }

    /// The value's bytes, or `None` if it is over a limit.
    pub fn pack(&mut self, value: &T) -> Option<&[u8]> {
        self.encoder.run(|out| value.encode(out, &self.format)).ok()?;
        Some(self.encoder.bits.as_bytes())
    }

    /// Words that are equal for two values exactly if their wire forms are. `has_lanes` is what
    /// [`Packer::has_lanes`] says, which is slow to ask.
    #[inline]
    pub fn words(&mut self, value: &T, has_lanes: bool) -> Option<&[u64]> {
        if has_lanes {
            return Some(self.encoder.run_lanes(|out| value.encode(out, &self.format)));
        }
        self.encoder.run(|out| value.encode(out, &self.format)).ok()?;
        Some(self.encoder.bits.used_words())
    }

    /// Whether every value is the same few numbers.
    pub fn has_lanes(&mut self) -> bool {
        self.wire_type().lanes().is_some()
    }

    /// The value in bytes that nobody vouches for.
    pub fn unpack(&self, bytes: &[u8]) -> Option<T> {
        Decoder::run(&mut BitReader::new(bytes), |input| T::decode(input, &self.format)).ok()
    }

    /// Whether `bytes` hold a value without NaN or infinity.
    pub fn is_finite(&self, bytes: &[u8]) -> bool {
        self.unpack(bytes).is_some_and(|value| value.floats_are_finite())
    }

    /// What the values look like on the wire.
    pub fn wire_type(&mut self) -> &WireType {
        let describe = || T::describe(&mut Describer::new(&|_| None), &self.format);
        self.wire_type.get_or_insert_with(describe)
    }
}
