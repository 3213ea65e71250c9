//! Shows an encoded value as text, from its wire type alone.
//!
//! Reading stops when the text is full. Each level of a recursive type adds to the text, so that
//! bounds the depth as well as the work.

use std::fmt::{self, Write};
use std::time::Duration;

use crate::wire::{BitReader, DecodeError, Decoder, Format, NetId, NetValue, WireType};

/// Longer text is cut, so that a message about a huge value stays readable.
const MAX_CHARS: usize = 400;

/// The value in `bits`, much as `Debug` would print it.
pub(crate) fn render(wire_type: &WireType, bits: BitReader<'_>) -> String {
    let mut renderer = Renderer { input: Decoder::with_local_ids(bits), text: Text::default() };
    match renderer.show(wire_type, &[]) {
        Ok(()) => renderer.text.string,
        Err(Stop::Full) => renderer.text.string + "…",
        Err(Stop::Unreadable(error)) => format!("<unreadable: {error}>"),
    }
}

#[derive(Default)]
struct Text {
    string: String,
    chars: usize,
}

impl Write for Text {
    fn write_str(&mut self, text: &str) -> fmt::Result {
        for char in text.chars() {
            if self.chars == MAX_CHARS {
                return Err(fmt::Error);
            }
            self.string.push(char);
            self.chars += 1;
        }
        Ok(())
    }
}

enum Stop {
    Full,
    Unreadable(DecodeError),
}

impl From<fmt::Error> for Stop {
    fn from(_: fmt::Error) -> Self {
        Self::Full
    }
}

impl From<DecodeError> for Stop {
    fn from(error: DecodeError) -> Self {
        Self::Unreadable(error)
    }
}

type Shown = Result<(), Stop>;

struct Renderer<'a> {
    input: Decoder<'a>,
    text: Text,
}

impl Renderer<'_> {
    fn show(&mut self, wire_type: &WireType, enclosing: &[&WireType]) -> Shown {
        match wire_type {
            WireType::Bool => self.debug::<bool>(),
            WireType::Integer(integer) => {
                Ok(write!(self.text, "{}", integer.decode(&mut self.input)?)?)
            }
            WireType::Float(float) => {
                Ok(self.text.write_str(&float.show(float.decode(&mut self.input)?))?)
            }
            WireType::String { .. } => self.debug::<String>(),
            WireType::Id(target) => {
                self.text.write_str(target.unwrap_or(""))?;
                self.debug::<NetId>()
            }
            WireType::Alias("char", _) => self.debug::<char>(),
            WireType::Alias("u128", _) => self.debug::<u128>(),
            WireType::Alias("i128", _) => self.debug::<i128>(),
            WireType::Alias("Duration", _) => self.debug::<Duration>(),
            WireType::Alias(_, form) => self.show(form, enclosing),
            WireType::Vector { name, component, count } => {
                self.text.write_str(name)?;
                self.list("(", ")", 0..*count, |this, _| this.show(component, enclosing))
            }
            WireType::Option(inner) => match self.input.bits.read_bit()? {
                true => self.list("Some(", ")", [inner], |this, it| this.show(it, enclosing)),
                false => Ok(self.text.write_str("None")?),
            },
            WireType::Tuple(fields) => {
                self.list("(", ")", fields, |this, field| this.show(field, enclosing))
            }
            WireType::Array(element, len) => {
                self.elements(("[", "]"), *len, |this| this.show(element, enclosing))
            }
            WireType::List { element, .. } => {
                let len = self.input.length(1, &Format::PLAIN)?;
                self.elements(("[", "]"), len, |this| this.show(element, enclosing))
            }
            WireType::Map { key, value, .. } => {
                let len = self.input.length(1, &Format::PLAIN)?;
                self.elements(("{", "}"), len, |this| {
                    this.show(key, enclosing)?;
                    this.text.write_str(": ")?;
                    this.show(value, enclosing)
                })
            }
            WireType::Struct(name, fields) => {
                self.fields(name, fields, &[enclosing, &[wire_type]].concat())
            }
            WireType::Enum(_, variants) => {
                let (name, fields) = &variants[self.input.variant(variants.len() as u32)? as usize];
                self.fields(name, fields, &[enclosing, &[wire_type]].concat())
            }
            WireType::Recursive(_, levels) => {
                let at = enclosing.len() - 1 - levels;
                self.show(enclosing[at], &enclosing[..at])
            }
            WireType::Serde { name, .. } => {
                let bytes = Vec::<u8>::decode(&mut self.input, &Format::PLAIN)?;
                Ok(write!(self.text, "{name} {bytes:02x?}")?)
            }
        }
    }

    fn debug<T: NetValue + fmt::Debug>(&mut self) -> Shown {
        Ok(write!(self.text, "{:?}", T::decode(&mut self.input, &Format::PLAIN)?)?)
    }

    fn fields(
        &mut self,
        name: &str,
        fields: &[(&str, WireType)],
        enclosing: &[&WireType],
    ) -> Shown {
        self.text.write_str(name)?;
        if fields.is_empty() {
            return Ok(());
        }
        self.list(" { ", " }", fields, |this, (name, field)| {
            write!(this.text, "{name}: ")?;
            this.show(field, enclosing)
        })
    }

    fn elements(
        &mut self,
        brackets: (&str, &str),
        len: usize,
        show: impl Fn(&mut Self) -> Shown,
    ) -> Shown {
        let (open, close) = brackets;
        self.list(open, close, 0..len, |this, _| {
            let before = this.input.bits.remaining();
            show(this)?;
            Ok(this.input.skip_padding(before)?)
        })
    }

    fn list<T>(
        &mut self,
        open: &str,
        close: &str,
        items: impl IntoIterator<Item = T>,
        show: impl Fn(&mut Self, T) -> Shown,
    ) -> Shown {
        self.text.write_str(open)?;
        for (index, item) in items.into_iter().enumerate() {
            self.text.write_str(if index == 0 { "" } else { ", " })?;
            show(self, item)?;
        }
        Ok(self.text.write_str(close)?)
    }
}
