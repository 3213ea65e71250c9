//! One replicated field of a registered type: how it is reached, encoded and stored.

use std::any::{Any, TypeId};
use std::fmt;
use std::ops::Range;

use glam::Vec3;

use super::descriptor::{AsLocation, Flattened};
use super::{Codec, CollectionCodec, Cond, Members};
use crate::wire::{
    DecodeError, Decoder, Describer, EncodeError, Encoder, Format, LaneLayout, WireType,
};

/// Where a field's wire form is kept among those of its object.
#[derive(Debug, Clone)]
pub(crate) enum Storage {
    /// These of the type's lanes.
    Lanes(Range<usize>, LaneLayout),
    /// This one of the type's runs of bits.
    Blob(usize),
    /// This one of the type's collections.
    Collection(usize, CollectionCodec),
}

/// A replicated field. It prints as its line in the schema.
#[derive(Debug)]
pub struct FieldInfo {
    pub(crate) name: String,
    /// The index of the member at each level of flattening, the field's own last.
    pub(crate) path: Vec<usize>,
    /// The first of `path`.
    pub(super) member: usize,
    pub(super) flattened: Vec<Flattened>,
    /// The struct whose member this is.
    pub(crate) declared_by: TypeId,
    /// The bit that a write to this field sets in its object's marks.
    pub(crate) mark: u64,
    pub(crate) codec: &'static Codec,
    pub(crate) format: Format,
    pub(crate) wire_type: WireType,
    pub(crate) storage: Storage,
    /// Where its words start in an object's row on a server: its version, and then any lanes.
    pub(crate) word: usize,
    /// It has a notify and holds ids, so the notify runs again when a target arrives.
    pub(crate) is_watched: bool,
    pub(crate) cond: Cond,
    pub(crate) notify: bool,
    pub(crate) notify_always: bool,
    pub(crate) notify_server: bool,
    pub(crate) is_predicted: bool,
    pub(crate) is_decided_by_owner: bool,
    pub(crate) is_transient: bool,
    pub(super) locate: Option<fn(&dyn Any) -> Option<Vec3>>,
    pub(super) as_location: Option<AsLocation>,
}

/// The mark of the member at `index`. Past 64 members share marks, which only costs a comparison.
#[inline]
pub(crate) const fn mark_of(index: usize) -> u64 {
    1 << (index % 64)
}

impl FieldInfo {
    /// The field's name. A flattened struct's fields read `member.field`.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The condition that the field is declared with.
    pub fn condition(&self) -> Cond {
        self.cond
    }

    /// Whether clients predict it, as they do the state of a `Predict` too.
    pub fn is_predicted(&self) -> bool {
        self.is_predicted
    }

    /// Whether it has `authority = Owner`.
    pub fn is_decided_by_owner(&self) -> bool {
        self.is_decided_by_owner
    }

    /// The struct whose member it is: `object`, or one that is flattened into that.
    pub(crate) fn holder<'a>(&self, object: &'a dyn Members) -> &'a dyn Any {
        let mut holder = object;
        for (inner, &member) in self.flattened.iter().zip(&self.path) {
            holder = (inner.open)(holder.member(member));
        }
        holder
    }

    #[inline]
    pub(crate) fn get<'a>(&self, object: &'a dyn Members) -> &'a dyn Any {
        let mut value = object.member(self.member);
        for (at, inner) in self.flattened.iter().enumerate() {
            value = (inner.open)(value).member(self.path[at + 1]);
        }
        value
    }

    #[inline]
    pub(crate) fn get_mut<'a>(&self, object: &'a mut dyn Members) -> &'a mut dyn Any {
        let mut value = object.member_mut(self.member);
        for (at, inner) in self.flattened.iter().enumerate() {
            value = (inner.open_mut)(value).member_mut(self.path[at + 1]);
        }
        value
    }

    /// Puts a value of this field into `out`, as it is sent.
    #[inline]
    pub(crate) fn encode(&self, value: &dyn Any, out: &mut Encoder) -> Result<(), EncodeError> {
        out.run(|out| (self.codec.encode)(value, out, &self.format))
    }

    /// The lanes of a value of this field, which is stored as lanes.
    #[inline]
    pub(crate) fn lanes_of<'e>(&self, value: &dyn Any, out: &'e mut Encoder) -> &'e [u64] {
        out.run_lanes(|out| (self.codec.encode)(value, out, &self.format))
    }

    /// Puts a value into `out` unrounded, for comparing values of types without `PartialEq`.
    pub(crate) fn encode_exact(&self, value: &dyn Any, out: &mut Encoder) {
        // What was written before a refusal serves a comparison as well.
        let _ = out.run(|out| (self.codec.encode)(value, out, &Format::PLAIN));
    }

    /// As `encode`, but without the stamp of a timed field, which means nothing in another run.
    #[inline]
    pub(crate) fn encode_untimed(
        &self,
        value: &dyn Any,
        out: &mut Encoder,
    ) -> Result<(), EncodeError> {
        let encode = self.codec.timed.map_or(self.codec.encode, |timed| timed.encode);
        out.run(|out| encode(value, out, &self.format))
    }

    /// Puts what `encode_untimed` wrote into the field. On an error the field is as it was.
    #[inline]
    pub(crate) fn replace_untimed(
        &self,
        value: &mut dyn Any,
        input: &mut Decoder<'_>,
    ) -> Result<(), DecodeError> {
        match self.codec.timed {
            Some(timed) => (timed.decode_into)(value, input, &self.format),
            None => (self.codec.replace)(value, input, &self.format, false).map(drop),
        }
    }

    /// What `encode_untimed` writes to an exact encoder.
    pub(crate) fn exact_type(&self) -> WireType {
        let describe = self.codec.timed.map_or(self.codec.describe, |timed| timed.describe);
        describe(&mut Describer::exact(), &Format::PLAIN)
    }

    /// Whether a value of so many bits is followed by patches. A shorter one always goes whole, so
    /// that clients need not keep its wire form. A `serde` value may be a collection, which is
    /// expected to send only its edits.
    #[inline]
    pub(crate) fn is_patched_at(&self, bits: usize) -> bool {
        const LEAST_BYTES: usize = 4096;
        const LEAST_SERDE_BYTES: usize = 128;
        let is_serde = || matches!(self.wire_type, WireType::Serde { .. });
        bits / 8 >= LEAST_SERDE_BYTES && (bits / 8 >= LEAST_BYTES || is_serde())
    }

    /// All about the field that both ends must agree on.
    pub(super) fn signature(&self) -> String {
        let edits = if self.codec.collection.is_some() { ", sent as edits" } else { "" };
        let predicted = if self.is_predicted { ", predicted" } else { "" };
        let authority = if self.is_decided_by_owner { ", authority = Owner" } else { "" };
        match self.cond {
            Cond::None => format!("{}{edits}{predicted}{authority}", self.wire_type),
            cond => format!("{}{edits}, {cond:?}{predicted}{authority}", self.wire_type),
        }
    }
}

impl fmt::Display for FieldInfo {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}: {}", self.name, self.signature())?;
        let options = [
            (self.locate.is_some(), "location"),
            (self.is_transient, "transient"),
            (self.notify, "notify"),
            (self.notify_always, "notify_always"),
            (self.notify_server, "notify_server"),
        ];
        options.iter().filter(|(on, _)| *on).try_for_each(|(_, name)| write!(f, ", {name}"))
    }
}
