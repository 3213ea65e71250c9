//! Some of an object's fields in wire form, as words: what a rollback saves, compares and puts back.
//!
//! A field with lanes takes one word for each. Any other takes one for its length in bits, and then
//! those bits.

use std::any::Any;
use std::ops::{BitAnd, BitOr, Not};

use super::{FieldInfo, Members};
use crate::wire::{
    BitReader, BitWriter, Decoder, Describer, Encoder, Format, Lane, TimedCodec, Via, WireType,
    render,
};

/// A larger value is left out of a state.
pub const MAX_STATE_FIELD_BYTES: usize = 4096;
/// Stands for the length of a value that is left out.
const LEFT_OUT: u64 = u64::MAX;
/// Rounding a rotation twice can change it again, but not for long.
const MAX_ROUNDINGS: usize = 8;

/// A set of a layout's fields, by their place in it. Those from the 64th on share a bit.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub struct FieldMask(pub u64);

impl FieldMask {
    /// No field.
    pub const NONE: Self = Self(0);
    /// Every field.
    pub const ALL: Self = Self(u64::MAX);

    #[inline]
    pub(crate) fn of(place: usize) -> Self {
        Self(1 << place.min(63))
    }

    /// Whether it has a field in common with `other`.
    #[inline]
    pub fn meets(self, other: Self) -> bool {
        self & other != Self::NONE
    }
}

impl BitAnd for FieldMask {
    type Output = Self;

    fn bitand(self, other: Self) -> Self {
        Self(self.0 & other.0)
    }
}

impl BitOr for FieldMask {
    type Output = Self;

    fn bitor(self, other: Self) -> Self {
        Self(self.0 | other.0)
    }
}

impl Not for FieldMask {
    type Output = Self;

    fn not(self) -> Self {
        Self(!self.0)
    }
}

/// A field in which two states differ, with both values as text.
#[derive(Debug, Clone, PartialEq, Eq)]
pub struct FieldDifference {
    /// The field's name.
    pub field: String,
    /// Its value in each of the states.
    pub values: [String; 2],
}

#[derive(Debug)]
pub(crate) struct StateField {
    /// Among the type's fields.
    pub(crate) index: usize,
    pub(crate) mask: FieldMask,
    pub(crate) timed: Option<&'static TimedCodec>,
    /// That of the value alone, without the stamp of a timed field.
    wire_type: WireType,
    lanes: Option<Vec<Lane>>,
    has_rotation: bool,
}

/// Which fields a state has.
#[derive(Debug, Default)]
pub(crate) struct StateLayout {
    pub(crate) fields: Vec<StateField>,
    pub(crate) holds_ids: bool,
    /// These are just the fields that the type's generated `keep_state` knows.
    pub(super) is_generated: bool,
}

impl StateLayout {
    pub(super) fn new(
        all: &[FieldInfo],
        describer: &mut Describer<'_>,
        is_included: impl Fn(&FieldInfo) -> bool,
    ) -> Self {
        let included = all.iter().enumerate().filter(|(_, field)| is_included(field));
        let fields = included.enumerate().map(|(place, (index, field))| {
            let timed = field.codec.timed;
            let describe = timed.map_or(field.codec.describe, |timed| timed.describe);
            let wire_type = describe(describer, &field.format);
            StateField {
                index,
                mask: FieldMask::of(place),
                timed,
                lanes: wire_type.lanes(),
                has_rotation: wire_type.holds_rotations(),
                wire_type,
            }
        });
        let fields: Vec<_> = fields.collect();
        Self {
            holds_ids: fields.iter().any(|field| field.wire_type.holds_ids()),
            fields,
            is_generated: false,
        }
    }

    /// Appends the object's state to `out`. Returns false if a value was left out.
    pub(crate) fn save(
        &self,
        all: &[FieldInfo],
        object: &dyn Members,
        encoder: &mut Encoder,
        out: &mut Vec<u64>,
    ) -> bool {
        self.fields.iter().fold(true, |is_whole, field| {
            let info = &all[field.index];
            is_whole & field.save(info, info.get(object), encoder, out)
        })
    }

    /// As `save`, but first gives each field the nearest value that arrives as it is sent.
    #[inline]
    pub(crate) fn round_and_save(
        &self,
        all: &[FieldInfo],
        object: &mut dyn Members,
        encoder: &mut Encoder,
        out: &mut Vec<u64>,
    ) -> bool {
        let mut keeper =
            StateKeeper { left: self.fields.iter(), all, encoder, out, is_whole: true };
        if self.is_generated {
            object.__keep_state(&mut keeper);
        }
        while let Some(field) = keeper.left.next() {
            keeper.by_descriptor(field, all[field.index].get_mut(object));
        }
        keeper.is_whole
    }

    /// Gives the `chosen` fields their values in `state`.
    #[inline]
    pub(crate) fn load(
        &self,
        all: &[FieldInfo],
        object: &mut dyn Members,
        state: &[u64],
        chosen: FieldMask,
    ) {
        for (field, words) in self.split(state).filter(|(field, _)| chosen.meets(field.mask)) {
            let info = &all[field.index];
            field.load(info, info.get_mut(object), words);
        }
    }

    pub(crate) fn differences(&self, one: &[u64], other: &[u64]) -> FieldMask {
        if one == other {
            return FieldMask::NONE;
        }
        let pairs = self.split(one).zip(self.split(other));
        let differing = pairs.filter(|((_, one), (_, other))| one != other);
        differing.fold(FieldMask::NONE, |mask, ((field, _), _)| mask | field.mask)
    }

    /// The first of the `chosen` fields that differs.
    pub(crate) fn first_difference(
        &self,
        all: &[FieldInfo],
        states: [&[u64]; 2],
        chosen: FieldMask,
    ) -> Option<FieldDifference> {
        let mut pairs = self.split(states[0]).zip(self.split(states[1]));
        let ((field, one), (_, other)) =
            pairs.find(|((field, one), (_, other))| chosen.meets(field.mask) && one != other)?;
        let values = [one, other].map(|words| field.render(words));
        Some(FieldDifference { field: all[field.index].name.clone(), values })
    }

    /// Each field with its words. A state that is cut short has fewer fields.
    #[inline]
    fn split<'a>(&self, mut state: &'a [u64]) -> impl Iterator<Item = (&StateField, &'a [u64])> {
        self.fields.iter().map_while(move |field| {
            let len = match (&field.lanes, *state.first()?) {
                (Some(lanes), _) => lanes.len(),
                (None, LEFT_OUT) => 1,
                (None, bits) => 1 + bits.div_ceil(64) as usize,
            };
            Some((field, state.split_off(..len)?))
        })
    }
}

/// Rounds one object's predicted fields, and appends their state.
pub struct StateKeeper<'a> {
    /// The fields that have yet to be kept.
    left: std::slice::Iter<'a, StateField>,
    all: &'a [FieldInfo],
    encoder: &'a mut Encoder,
    out: &'a mut Vec<u64>,
    /// No value was left out.
    is_whole: bool,
}

impl StateKeeper<'_> {
    /// Takes the next field. With its type and format known, the compiler makes straight code of this.
    #[cfg_attr(not(debug_assertions), inline(always))]
    pub fn field<T: 'static, W: Via<T>>(&mut self, value: &mut T, format: &Format) {
        let Some(field) = self.left.next() else { return };
        if field.lanes.is_none() || field.has_rotation {
            return self.by_descriptor(field, value);
        }
        let lanes = self.encoder.run_lanes(|out| match W::TIMED {
            Some(timed) => (timed.encode)(value, out, format),
            None => W::encode(value, out, format),
        });
        let input = &mut Decoder::of_lanes(lanes);
        if let Some(timed) = W::TIMED {
            // A value that has just been encoded can be decoded.
            let _ = (timed.decode_into)(value, input, format);
        } else if let Ok(rounded) = W::decode(input, format) {
            let mut old = std::mem::replace(value, rounded);
            W::keep_local(value, &mut old);
        }
        // Copying them first would have the decoder wait for them to come back from memory.
        for &lane in lanes {
            self.out.push(lane);
        }
    }

    #[inline(never)]
    fn by_descriptor(&mut self, field: &StateField, value: &mut dyn Any) {
        let info = &self.all[field.index];
        let start = self.out.len();
        self.is_whole &= field.save(info, value, self.encoder, self.out);
        field.load(info, value, &self.out[start..]);
        if field.has_rotation {
            field.round_again(info, value, self.encoder, self.out, start);
        }
    }
}

impl StateField {
    #[inline]
    fn save(
        &self,
        info: &FieldInfo,
        value: &dyn Any,
        encoder: &mut Encoder,
        out: &mut Vec<u64>,
    ) -> bool {
        let encode = self.timed.map_or(info.codec.encode, |timed| timed.encode);
        let encode = |encoder: &mut Encoder| encode(value, encoder, &info.format);
        if self.lanes.is_some() {
            out.extend_from_slice(encoder.run_lanes(encode));
            return true;
        }
        let is_encoded = encoder.run_with_local_ids(encode).is_ok();
        let fits = is_encoded && encoder.bits.len() <= MAX_STATE_FIELD_BYTES * 8;
        if fits {
            out.push(encoder.bits.len() as u64);
            out.extend_from_slice(&encoder.bits.used_words()[..encoder.bits.len().div_ceil(64)]);
        } else {
            out.push(LEFT_OUT);
        }
        fits
    }

    #[inline]
    fn load(&self, info: &FieldInfo, value: &mut dyn Any, words: &[u64]) {
        let mut input = match &self.lanes {
            Some(_) => Decoder::of_lanes(words),
            None if words[0] == LEFT_OUT => return,
            None => Decoder::with_local_ids(bits_of(words)),
        };
        // Only a `Deserialize` that refuses its own type's output fails, and the field stays then.
        let _ = match self.timed {
            Some(timed) => (timed.decode_into)(value, &mut input, &info.format),
            None => (info.codec.replace)(value, &mut input, &info.format, false).map(drop),
        };
    }

    /// Rounds until the words, which `out` has from `start` on, stay the same.
    fn round_again(
        &self,
        info: &FieldInfo,
        value: &mut dyn Any,
        encoder: &mut Encoder,
        out: &mut Vec<u64>,
        start: usize,
    ) {
        for _ in 0..MAX_ROUNDINGS {
            let end = out.len();
            self.save(info, value, encoder, out);
            let is_stable = out[start..end] == out[end..];
            out.drain(start..end);
            if is_stable {
                return;
            }
            self.load(info, value, &out[start..]);
        }
    }

    fn render(&self, words: &[u64]) -> String {
        let Some(lanes) = &self.lanes else {
            return match words[0] {
                LEFT_OUT => "<too large>".into(),
                _ => render(&self.wire_type, bits_of(words)),
            };
        };
        let mut bits = BitWriter::default();
        for (lane, &word) in lanes.iter().zip(words) {
            lane.write(word, &mut bits);
        }
        render(&self.wire_type, bits.reader())
    }
}

fn bits_of(words: &[u64]) -> BitReader<'_> {
    BitReader::of_bits(bytemuck::cast_slice(&words[1..]), words[0] as usize)
}
