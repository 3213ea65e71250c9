//! Shows an encoded value as text, from its wire type alone.

use super::{BitReader, DecodeError, Decoder, Format, NetId, NetValue, WireType};

/// Longer text is cut, so that a message about a huge value stays readable.
const MAX_CHARS: usize = 400;

/// The value in `bits`, much as `Debug` would print it.
pub(crate) fn render(wire_type: &WireType, bits: BitReader<'_>) -> String {
    match show(wire_type, &mut Decoder::new(bits), &[]) {
        Ok(text) if text.chars().count() <= MAX_CHARS => text,
        Ok(text) => text.chars().take(MAX_CHARS).chain(['…']).collect(),
        Err(error) => format!("<unreadable: {error}>"),
    }
}

type Shown = Result<String, DecodeError>;

fn show(wire_type: &WireType, input: &mut Decoder<'_>, enclosing: &[&WireType]) -> Shown {
    let plain = &Format::PLAIN;
    let element = |element: &WireType, input: &mut Decoder<'_>| {
        input.element(|input| show(element, input, enclosing))
    };
    Ok(match wire_type {
        WireType::Bool => bool::decode(input, plain)?.to_string(),
        WireType::Integer(integer) => integer.decode(input)?.to_string(),
        WireType::Float(float) => float.show(float.decode(input)?),
        WireType::String { .. } => format!("{:?}", String::decode(input, plain)?),
        WireType::Id(target) => format!("{}{}", target.unwrap_or(""), NetId::decode(input, plain)?),
        WireType::Alias(name, form) => format!("{name} {}", show(form, input, enclosing)?),
        WireType::Vector { name, component, count } => {
            format!("{name}({})", join((0..*count).map(|_| show(component, input, enclosing)))?)
        }
        WireType::Option(inner) => match input.bits.read_bit()? {
            true => format!("Some({})", show(inner, input, enclosing)?),
            false => "None".into(),
        },
        WireType::Array(inner, len) => {
            format!("[{}]", join((0..*len).map(|_| element(inner, input)))?)
        }
        WireType::Tuple(fields) => {
            format!("({})", join(fields.iter().map(|field| show(field, input, enclosing)))?)
        }
        WireType::List { element: inner, .. } => {
            format!("[{}]", join((0..input.length(1, plain)?).map(|_| element(inner, input)))?)
        }
        WireType::Map { key, value, .. } => {
            let entry = |input: &mut Decoder<'_>| {
                Ok(format!("{}: {}", show(key, input, enclosing)?, show(value, input, enclosing)?))
            };
            format!("{{{}}}", join((0..input.length(1, plain)?).map(|_| input.element(entry)))?)
        }
        WireType::Struct(name, fields) => {
            show_fields(name, fields, input, &[enclosing, &[wire_type]].concat())?
        }
        WireType::Enum(_, variants) => {
            let (name, fields) = &variants[input.variant(variants.len() as u32)? as usize];
            show_fields(name, fields, input, &[enclosing, &[wire_type]].concat())?
        }
        WireType::Recursive(_, levels) => {
            let at = enclosing.len() - 1 - levels;
            show(enclosing[at], input, &enclosing[..at])?
        }
        WireType::Serde { name, .. } => format!("{name} {:02x?}", Vec::<u8>::decode(input, plain)?),
    })
}

fn show_fields(
    name: &str,
    fields: &[(&str, WireType)],
    input: &mut Decoder<'_>,
    enclosing: &[&WireType],
) -> Shown {
    if fields.is_empty() {
        return Ok(name.into());
    }
    let fields = fields
        .iter()
        .map(|(name, field)| Ok(format!("{name}: {}", show(field, input, enclosing)?)));
    Ok(format!("{name} {{ {} }}", join(fields)?))
}

fn join(items: impl Iterator<Item = Shown>) -> Shown {
    Ok(items.collect::<Result<Vec<_>, _>>()?.join(", "))
}
