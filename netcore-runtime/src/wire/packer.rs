//! A value as bytes of its own, for code that sends or compares values of a type that it is given.

use std::marker::PhantomData;

use super::{
    BitReader, DecodeError, Decoder, Describer, Encoder, Format, NetId, NetValue, WireType,
};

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

    /// The value in bytes that nobody vouches for.
    pub fn unpack(&self, bytes: &[u8]) -> Option<T> {
        Decoder::run(&mut BitReader::new(bytes), |input| T::decode(input, &self.format)).ok()
    }

    /// Whether `bytes` hold a value without NaN or infinity.
    pub fn is_finite(&mut self, bytes: &[u8]) -> bool {
        let mut input = Decoder::new(BitReader::new(bytes));
        let is_finite = read_finite(self.wire_type(), &[], &mut input).is_ok();
        if !is_finite || !input.doubts_floats {
            return is_finite;
        }
        // Only its type can tell where a `serde` value's floats are.
        let mut input = Decoder::new(BitReader::new(bytes));
        T::decode(&mut input, &self.format).is_ok() && !input.doubts_floats
    }

    /// What the values look like on the wire.
    pub fn wire_type(&mut self) -> &WireType {
        let describe = || T::describe(&mut Describer::new(&|_| None), &self.format);
        self.wire_type.get_or_insert_with(describe)
    }
}

/// Reads past a value, and fails at a float that is not finite.
fn read_finite(
    wire_type: &WireType,
    enclosing: &[&WireType],
    input: &mut Decoder<'_>,
) -> Result<(), DecodeError> {
    let read = |part: &WireType, input: &mut Decoder<'_>| read_finite(part, enclosing, input);
    let read_fields = |fields: &[(&str, WireType)], input: &mut Decoder<'_>| {
        let enclosing = [enclosing, &[wire_type]].concat();
        fields.iter().try_for_each(|(_, field)| read_finite(field, &enclosing, input))
    };
    match wire_type {
        WireType::Float(float) if float.decode(input)?.is_finite() => Ok(()),
        WireType::Float(_) => Err(DecodeError::Invalid("a float")),
        WireType::Bool => input.bits.read_bit().map(drop),
        WireType::Integer(integer) => integer.decode(input).map(drop),
        WireType::Id(_) => NetId::decode(input, &Format::PLAIN).map(drop),
        WireType::String { .. } => Vec::<u8>::decode(input, &Format::PLAIN).map(drop),
        WireType::Serde { .. } => {
            input.doubts_floats = true;
            Vec::<u8>::decode(input, &Format::PLAIN).map(drop)
        }
        WireType::Alias(_, form) => read(form, input),
        WireType::Vector { component, count, .. } => {
            (0..*count).try_for_each(|_| read(component, input))
        }
        WireType::Option(inner) if input.bits.read_bit()? => read(inner, input),
        WireType::Option(_) => Ok(()),
        WireType::Tuple(fields) => fields.iter().try_for_each(|field| read(field, input)),
        WireType::Array(element, len) => {
            (0..*len).try_for_each(|_| input.element(|input| read(element, input)))
        }
        WireType::List { element, .. } => (0..input.length(1, &Format::PLAIN)?)
            .try_for_each(|_| input.element(|input| read(element, input))),
        WireType::Map { key, value, .. } => (0..input.length(1, &Format::PLAIN)?)
            .try_for_each(|_| input.element(|input| read(key, input).and(read(value, input)))),
        WireType::Struct(_, fields) => read_fields(fields, input),
        WireType::Enum(_, variants) => {
            read_fields(&variants[input.variant(variants.len() as u32)? as usize].1, input)
        }
        WireType::Recursive(_, levels) => {
            let at = enclosing.len() - 1 - levels;
            input.nested(|input| read_finite(enclosing[at], &enclosing[..at], input))
        }
    }
}
