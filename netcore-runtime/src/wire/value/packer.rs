//! A value as bytes of its own, for code that sends or compares values of a type that it is given.

use std::marker::PhantomData;

use crate::wire::{
    BitReader, Decoder, Describer, Encoder, Format, NetValue, PackedBytes, WireType,
};

/// Turns values into their wire form, to compare them as a receiver would.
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

    /// What the values look like on the wire.
    pub fn wire_type(&mut self) -> &WireType {
        let describe = || T::describe(&mut Describer::new(&|_| None), &self.format);
        self.wire_type.get_or_insert_with(describe)
    }
}

/// The value in bytes that nobody vouches for.
pub fn unpack<T: NetValue>(bytes: &[u8], format: &Format) -> Option<T> {
    Decoder::run(&mut BitReader::new(bytes), |input| T::decode(input, format)).ok()
}

/// A value's bytes, or `None` if it is over a limit.
pub fn pack<T: NetValue>(value: &T, format: &Format) -> Option<PackedBytes> {
    let mut encoder = Encoder::default();
    encoder.run(|out| value.encode(out, format)).ok()?;
    Some(PackedBytes::from_slice(encoder.bits.as_bytes()))
}
