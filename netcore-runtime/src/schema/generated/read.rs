//! Reads fields into a client's wire form of an object, and from there into the object.

use super::FieldSet;
use crate::schema::{BoxedValue, FieldInfo, Storage};
use crate::wire::{
    BitReader, DecodeError, Decoder, Format, LaneLayout, MAX_LANES, NetValue, SendTime, Via,
    read_changes,
};

/// How a record has its lanes.
#[derive(Debug, Clone, Copy)]
pub(crate) enum LaneForm {
    Whole,
    /// As changes, in a payload that was sent at this time.
    Changes(SendTime),
}

/// What a generated `read` works on.
pub struct FieldReader<'a, 'bits> {
    pub(crate) fields: &'a [FieldInfo],
    /// The fields that the record has, and those of them to read past.
    pub(crate) listed: &'a FieldSet,
    pub(crate) ignored: &'a FieldSet,
    pub(crate) form: LaneForm,
    /// The last wire value of each of the object's lanes.
    pub(crate) held: &'a mut [u64],
    /// The fields with a notify that have arrived in this frame, each with its value before that.
    pub(crate) notices: &'a mut Vec<(usize, BoxedValue)>,
    pub(crate) input: &'a mut BitReader<'bits>,
    /// After an error, no further field is read.
    pub(crate) result: Result<(), DecodeError>,
}

impl FieldReader<'_, '_> {
    /// Reads the field at `index`, if it is listed and stored as lanes.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field<T: Send + 'static, W: Via<T>>(
        &mut self,
        index: usize,
        value: &mut T,
        format: &Format,
    ) {
        if self.listed.contains(index)
            && self.result.is_ok()
            && let Err(error) = self.listed_field::<T, W>(index, value, format)
        {
            self.result = Err(error);
        }
    }

    #[inline]
    fn listed_field<T: Send + 'static, W: Via<T>>(
        &mut self,
        index: usize,
        value: &mut T,
        format: &Format,
    ) -> Result<(), DecodeError> {
        let field = &self.fields[index];
        let Storage::Lanes(lanes, layout) = &field.storage else { return Ok(()) };
        if self.ignored.contains(index) {
            return field.skip_lanes(self.form, self.input);
        }
        let held = &mut self.held[lanes.clone()];
        match self.form {
            LaneForm::Whole => read_whole_lanes(layout, held, self.input)?,
            LaneForm::Changes(time) => {
                read_changes::<W::Lanes>(layout, format, time, held, self.input)?
            }
        }
        let mut old = std::mem::replace(value, W::decode(&mut Decoder::of_lanes(held), format)?);
        W::keep_local(value, &mut old);
        if field.notify && self.notices.iter().all(|(noted, _)| *noted != index) {
            self.notices.push((index, Box::new(old)));
        }
        Ok(())
    }
}

impl FieldInfo {
    /// Reads past the field, if it is stored as lanes.
    #[inline(never)]
    pub(crate) fn skip_lanes(
        &self,
        form: LaneForm,
        input: &mut BitReader<'_>,
    ) -> Result<(), DecodeError> {
        let Storage::Lanes(_, layout) = &self.storage else { return Ok(()) };
        match (form, self.codec.skip_changes) {
            (LaneForm::Changes(_), Some(skip)) => skip(layout, &self.format, input),
            _ => read_whole_lanes(layout, &mut [0; MAX_LANES], input),
        }
    }
}

/// Reads past the changes of a field of type `T`.
pub(crate) fn skip_changes<T: NetValue>(
    layout: &LaneLayout,
    format: &Format,
    input: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    read_changes::<T>(layout, format, SendTime::default(), &mut [0; MAX_LANES], input)
}

#[inline]
fn read_whole_lanes(
    layout: &LaneLayout,
    held: &mut [u64],
    input: &mut BitReader<'_>,
) -> Result<(), DecodeError> {
    // A copy stays in registers.
    let mut bits = input.clone();
    for (lane, held) in layout.lanes.iter().zip(held) {
        *held = lane.read(&mut bits)?;
    }
    *input = bits;
    Ok(())
}
