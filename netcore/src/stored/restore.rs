//! Turns a stored value into the wire form of a type that it [`fits`](super::fit::fits).

use netcore_runtime::wire::{Encoder, Format, NetId, NetValue, WireType};

use super::Malformed;
use super::bytes::{Input, Parsed};
use super::direct::Steps;
use super::fit::source_of;
use super::nested::{LiveType, StoredType};
use super::scalar::{Scalar, read_padding, read_variant, skip};
use super::value_type::{StoredMember, ValueType};

const UNFIT: Malformed = Malformed("a value does not fit its type of today");

/// The way from one stored type to one of the game's.
pub(crate) struct Conversion {
    from: ValueType,
    to: WireType,
    is_same_type: bool,
    short_cut: Option<Steps>,
}

/// Writes one value.
struct Restorer<'a> {
    out: &'a mut Encoder,
    /// A number was outside its range of today.
    is_clamped: &'a mut bool,
    /// The stored type is that of the game, so no names need matching.
    is_same_type: bool,
}

fn write(value: &impl NetValue, out: &mut Encoder) {
    value.encode(out, &Format::PLAIN);
}

impl Conversion {
    /// `from` fits `to`.
    pub(crate) fn new(from: &ValueType, to: &WireType) -> Self {
        let is_same_type = *from == ValueType::of(to);
        let short_cut = Steps::of([to]).filter(|_| is_same_type);
        Self { from: from.clone(), to: to.clone(), is_same_type, short_cut }
    }

    /// Whether running `steps` does the same.
    #[cfg(feature = "snapshot")]
    pub(crate) fn equals(&self, steps: &Steps) -> bool {
        self.short_cut.as_ref() == Some(steps)
    }

    /// Writes the value in `bytes`, and returns whether a number had to be clamped.
    pub(crate) fn run(&self, bytes: &[u8], out: &mut Encoder) -> Parsed<bool> {
        let mut is_clamped = false;
        if let Some(steps) = &self.short_cut {
            return steps.run(&Input::new(bytes), out, &mut is_clamped).map(|()| is_clamped);
        }
        let is_same_type = self.is_same_type;
        Restorer { out, is_clamped: &mut is_clamped, is_same_type }.value(
            &StoredType::root(&self.from),
            &LiveType::root(&self.to),
            &Input::new(bytes),
        )?;
        Ok(is_clamped)
    }
}

impl Restorer<'_> {
    fn value(&mut self, from: &StoredType<'_>, to: &LiveType<'_>, input: &Input<'_>) -> Parsed<()> {
        use {ValueType as V, WireType as W};
        match (from.of, to.of) {
            (V::Vector { component: old, .. }, W::Vector { component: new, count, .. }) => {
                self.parts(from, to, std::iter::repeat_n((&**old, &**new), *count), input)
            }
            (V::Option(old), W::Option(new)) => {
                let is_some = input.flag()?;
                self.out.is_some(is_some);
                self.parts(from, to, is_some.then_some((&**old, &**new)), input)
            }
            (V::List(old), W::List { element: new, .. } | W::Array(new, _)) => {
                self.items(from, to, &[(old, new)], input)
            }
            (V::Map { key, value }, W::Map { key: new_key, value: new_value, .. }) => {
                self.items(from, to, &[(key, new_key), (value, new_value)], input)
            }
            (V::Tuple(old), W::Tuple(new)) => {
                read_padding(old.len(), input)?;
                self.parts(from, to, old.iter().zip(new), input)
            }
            (V::Struct { fields, .. }, W::Struct(_, new)) => {
                read_padding(fields.len(), input)?;
                self.fields(from, fields, to, new, input)
            }
            (V::Enum { variants, .. }, W::Enum(_, new)) => {
                let old = read_variant(variants, input)?;
                let index = new.iter().position(|(name, _)| **name == *old.name).ok_or(UNFIT)?;
                self.out.variant(index as u32, new.len() as u32);
                self.fields(from, &old.fields, to, &new[index].1, input)
            }
            (old, new) => self.scalar(Scalar::read(old, input)?, new),
        }
    }

    fn scalar(&mut self, value: Scalar<'_>, to: &WireType) -> Parsed<()> {
        let out = &mut *self.out;
        match (value, to) {
            (Scalar::Integer(value), WireType::Integer(to)) => {
                *self.is_clamped |= out.integer(to, value);
            }
            (_, WireType::Float(to)) => {
                *self.is_clamped |= out.float(to, value.number().ok_or(UNFIT)?);
            }
            (Scalar::String(text), WireType::String { max_len }) => {
                out.bytes(text.as_bytes(), *max_len);
            }
            (Scalar::Postcard(bytes), WireType::Serde { max_len, .. }) => {
                out.bytes(bytes, *max_len)
            }
            (Scalar::Bool(value), WireType::Bool) => write(&value, out),
            (Scalar::Id(id), WireType::Id(_)) => write(&id, out),
            (Scalar::Char(value), WireType::Alias("char", _)) => write(&value, out),
            (Scalar::U128(value), WireType::Alias("u128", _)) => write(&value, out),
            (Scalar::Integer(value), WireType::Alias("i128", _)) => write(&value, out),
            (Scalar::Duration(value), WireType::Alias("Duration", _)) => write(&value, out),
            _ => return Err(UNFIT),
        }
        Ok(())
    }

    fn parts<'t>(
        &mut self,
        from: &StoredType<'_>,
        to: &LiveType<'_>,
        parts: impl IntoIterator<Item = (&'t ValueType, &'t WireType)>,
        input: &Input<'_>,
    ) -> Parsed<()> {
        let convert = |(old, new)| self.value(&from.enter(old)?, &to.enter(new)?, input);
        parts.into_iter().try_for_each(convert)
    }

    fn item(&mut self, write: impl FnOnce(&mut Restorer<'_>) -> Parsed<()>) -> Parsed<()> {
        let is_clamped = &mut *self.is_clamped;
        let is_same_type = self.is_same_type;
        self.out.item(|out| write(&mut Restorer { out, is_clamped, is_same_type })).ok_or(UNFIT)?
    }

    fn items(
        &mut self,
        from: &StoredType<'_>,
        to: &LiveType<'_>,
        parts: &[(&ValueType, &WireType)],
        input: &Input<'_>,
    ) -> Parsed<()> {
        // The wire form starts with the count, which the stored form does not have.
        let ahead = input.clone();
        let mut count = 0;
        while ahead.flag()? {
            parts.iter().try_for_each(|(old, _)| skip(&from.enter(old)?, &ahead))?;
            count += 1;
        }
        let has_room = match *to.of {
            WireType::List { max_len, .. } | WireType::Map { max_len, .. } => {
                self.out.count(count, max_len)
            }
            WireType::Array(_, len) => len == count,
            _ => false,
        };
        while has_room && input.flag()? {
            self.item(|this| this.parts(from, to, parts.iter().copied(), input))?;
        }
        if has_room { Ok(()) } else { Err(UNFIT) }
    }

    fn fields(
        &mut self,
        from: &StoredType<'_>,
        stored: &[StoredMember],
        to: &LiveType<'_>,
        live: &[(&str, WireType)],
        input: &Input<'_>,
    ) -> Parsed<()> {
        let in_order = stored.iter().zip(live).map(|(old, new)| (&old.of, &new.1));
        if self.is_same_type {
            return self.parts(from, to, in_order, input);
        }
        let sources: Vec<_> =
            live.iter().map(|(name, new)| source_of(from, stored, to, name, new)).collect();
        if sources.iter().copied().eq((0..stored.len()).map(Some)) {
            return self.parts(from, to, in_order, input);
        }
        // The fields have changed. So find where each stored one starts, and read them in the
        // game's order.
        let mut starts = Vec::new();
        for member in stored {
            starts.push(input.clone());
            skip(&from.enter(&member.of)?, input)?;
        }
        live.iter().zip(sources).try_for_each(|((_, new), source)| match source {
            Some(at) => self.parts(from, to, [(&stored[at].of, new)], &starts[at].clone()),
            None => self.zero(&to.enter(new)?),
        })
    }

    /// Writes the plainest value of a type, for a part that the file does not have.
    fn zero(&mut self, to: &LiveType<'_>) -> Parsed<()> {
        let mut zeros = |parts: &mut dyn Iterator<Item = &WireType>| {
            for part in parts {
                self.zero(&to.enter(part)?)?;
            }
            Parsed::Ok(())
        };
        match to.of {
            WireType::Vector { name: "Quat" | "DQuat", component, .. } => {
                zeros(&mut std::iter::repeat_n(&**component, 3))?;
                self.scalar(Scalar::F64(1.0), component)?;
            }
            WireType::Vector { component, count, .. } => {
                zeros(&mut std::iter::repeat_n(&**component, *count))?;
            }
            WireType::Alias(_, form) => zeros(&mut std::iter::once(&**form))?,
            WireType::Tuple(parts) => zeros(&mut parts.iter())?,
            WireType::Struct("NonZero", fields) if fields.len() == 1 => match &fields[0].1 {
                WireType::Alias("u128", _) => write(&1_u128, self.out),
                WireType::Alias("i128", _) => write(&1_i128, self.out),
                integer @ WireType::Integer(_) => self.scalar(Scalar::Integer(1), integer)?,
                other => zeros(&mut std::iter::once(other))?,
            },
            WireType::Struct(_, fields) => zeros(&mut fields.iter().map(|it| &it.1))?,
            WireType::Enum(_, variants) => {
                self.out.variant(0, variants.len() as u32);
                for (_, field) in &variants.first().ok_or(UNFIT)?.1 {
                    self.zero(&to.enter(field)?)?;
                }
            }
            WireType::Array(element, len) => {
                (0..*len).try_for_each(|_| self.item(|this| this.zero(&to.enter(element)?)))?;
            }
            WireType::Bool => write(&false, self.out),
            WireType::Integer(integer) => _ = self.out.integer(integer, 0),
            WireType::Float(float) => _ = self.out.float(float, 0.0),
            WireType::Id(_) => write(&NetId::default(), self.out),
            WireType::Option(_) => self.out.is_some(false),
            WireType::String { .. } => self.out.bytes(&[], None),
            WireType::List { .. } | WireType::Map { .. } => _ = self.out.count(0, None),
            WireType::Serde { .. } | WireType::Recursive(..) => return Err(UNFIT),
        }
        Ok(())
    }
}
