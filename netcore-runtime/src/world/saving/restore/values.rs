//! Puts saved values into an object's fields. A value that does not fit leaves its field as it was.

use std::any::Any;

use super::{Restorer, Target};
use crate::schema::{FieldInfo, Members, TypeInfo};
use crate::wire::{BitReader, Decoder, EncodeError, Encoder, IdRenames};
use crate::world::saving::{SavedObject, SavedType, SkipCause, SkipList, WireValue};
use crate::world::store::Store;

/// The most heap memory that the values of one restore may ask for.
const MAX_RESTORED_BYTES: u64 = 4 << 30;

pub(super) struct ValueScratch {
    /// A value that comes from a file.
    converted: Encoder,
    loader: Loader,
}

struct Loader {
    before: Encoder,
    after: Encoder,
    /// Not exact, to see whether a value can be sent.
    as_sent: Encoder,
    memory_left: u64,
}

impl ValueScratch {
    pub(super) fn new() -> Self {
        let loader = Loader {
            before: Encoder::exact(),
            after: Encoder::exact(),
            as_sent: Encoder::default(),
            memory_left: MAX_RESTORED_BYTES,
        };
        Self { converted: Encoder::exact(), loader }
    }
}

/// The fields of one object. Each is named by its place in [`SavedType::fields`].
pub struct FieldFiller<'a> {
    object: &'a mut dyn Members,
    info: &'a TypeInfo,
    layout: &'a SavedType,
    renames: &'a IdRenames,
    scratch: &'a mut ValueScratch,
    skipped: &'a mut SkipList,
    /// For a kept object, whether a value has changed.
    has_changed: Option<bool>,
}

impl Restorer<'_> {
    #[inline]
    pub(super) fn fill(
        &mut self,
        store: &mut Store,
        saved: &SavedObject,
        target: Target,
        scratch: &mut ValueScratch,
    ) {
        let place = store.place(target.slot);
        let Some((info, object)) = store.described_value(place) else { return };
        let mut fields = FieldFiller {
            object,
            info,
            layout: &self.layout.types[place.class.index()],
            renames: &self.renames,
            scratch,
            skipped: &mut self.skipped,
            has_changed: target.is_kept.then_some(false),
        };
        self.values.fill(saved, &mut fields);
        match fields.has_changed {
            Some(has_changed) => store.finish_overwriting(target.slot, has_changed),
            None => store.finish_new_values(target.slot),
        }
    }
}

impl FieldFiller<'_> {
    /// Sets a field to a value of its own exact wire type.
    #[inline]
    pub fn set(&mut self, place: usize, WireValue { bytes, len }: WireValue<'_>) {
        let field = &self.info.fields[self.layout.fields[place].index];
        let value = field.get_mut(self.object);
        let source = Source { bits: BitReader::of_prefix(bytes, len), renames: self.renames };
        if let Err(cause) = self.scratch.loader.load(field, value, source, &mut self.has_changed) {
            self.note(place, cause);
        }
    }

    /// Sets a field to the exact wire form that `convert` writes. That returns whether it has clamped
    /// a number, or `None` if the value does not fit. With `has_new_limits`, the field's ranges and
    /// lengths may not be those that it was saved with, so the value is held to them.
    #[inline]
    pub fn convert(
        &mut self,
        place: usize,
        has_new_limits: bool,
        convert: impl FnOnce(&mut Encoder) -> Option<bool>,
    ) {
        let mut is_clamped = None;
        let written = self.scratch.converted.run(|out| is_clamped = convert(out));
        match is_clamped.filter(|_| written.is_ok()) {
            None => return self.note(place, SkipCause::Refused),
            Some(true) => self.note(place, SkipCause::Clamped),
            Some(false) => {}
        }
        self.set_converted(place, has_new_limits);
    }

    fn set_converted(&mut self, place: usize, has_new_limits: bool) {
        let field = &self.info.fields[self.layout.fields[place].index];
        let value = field.get_mut(self.object);
        let ValueScratch { converted, loader } = &mut *self.scratch;
        let source = Source { bits: converted.bits.reader(), renames: self.renames };
        let outcome = if has_new_limits {
            loader.load_within_limits(field, value, source, &mut self.has_changed)
        } else {
            loader.load(field, value, source, &mut self.has_changed)
        };
        if let Err(cause) = outcome {
            self.note(place, cause);
        }
    }

    #[cold]
    fn note(&mut self, place: usize, cause: SkipCause) {
        let subject = format!("{}::{}", self.layout.name, self.layout.fields[place].name);
        self.skipped.note(subject, cause);
    }
}

/// A saved value in exact wire form.
struct Source<'a> {
    bits: BitReader<'a>,
    renames: &'a IdRenames,
}

impl Loader {
    /// A kept object is compared, so that restoring leaves a level's untouched actors asleep.
    #[inline]
    fn load(
        &mut self,
        field: &FieldInfo,
        value: &mut dyn Any,
        source: Source<'_>,
        has_changed: &mut Option<bool>,
    ) -> Result<(), SkipCause> {
        let Some(has_changed @ false) = has_changed else {
            return self.decode(field, value, source);
        };
        let before = field.encode_untimed(value, &mut self.before);
        self.decode(field, value, source)?;
        let after = field.encode_untimed(value, &mut self.after);
        *has_changed = before.and(after).is_err() || self.before.bits != self.after.bits;
        Ok(())
    }

    /// As `load`, by the rules of replays: a number is clamped, and a value that is too long is left out.
    fn load_within_limits(
        &mut self,
        field: &FieldInfo,
        value: &mut dyn Any,
        source: Source<'_>,
        has_changed: &mut Option<bool>,
    ) -> Result<(), SkipCause> {
        let before = field.encode_untimed(value, &mut self.before);
        self.decode(field, value, source)?;
        *has_changed = has_changed.map(|_| true);
        // Decoding what was just encoded fails only for a broken serde type, and the value stays then.
        match field.encode_untimed(value, &mut self.as_sent) {
            Err(EncodeError::TooLong { .. }) if before.is_ok() => {
                let mut old =
                    Decoder::exact(self.before.bits.reader(), &IdRenames::Same, usize::MAX);
                _ = field.replace_untimed(value, &mut old);
                Err(SkipCause::Refused)
            }
            Ok(()) if self.as_sent.clamped => {
                _ = field.replace_untimed(value, &mut Decoder::new(self.as_sent.bits.reader()));
                Err(SkipCause::Clamped)
            }
            _ => Ok(()),
        }
    }

    #[inline]
    fn decode(
        &mut self,
        field: &FieldInfo,
        value: &mut dyn Any,
        source: Source<'_>,
    ) -> Result<(), SkipCause> {
        let memory = usize::try_from(self.memory_left).unwrap_or(usize::MAX);
        let mut input = Decoder::exact(source.bits, source.renames, memory);
        field.replace_untimed(value, &mut input).map_err(|_| SkipCause::Refused)?;
        self.memory_left -= input.decoded_bytes() as u64;
        Ok(())
    }
}
