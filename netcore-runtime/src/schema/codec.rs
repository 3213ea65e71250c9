//! A field's type, erased to a few functions that all fields of that type share.

use std::any::Any;

use super::generated::skip_changes;
use super::{FieldCapture, FieldReader, FieldWriter, StateKeeper};
use crate::wire::{
    BitReader, BitWriter, DecodeError, Decoder, Describer, EncodeError, Encoder, Format,
    LaneLayout, Native, NetId, TimedCodec, ValueLimits, Via, WireType,
};

/// A value of a type that only a [`Codec`] knows.
pub(crate) type BoxedValue = Box<dyn Any + Send>;

/// A type that can be a replicated field: a value that `W` sends, or a collection that is sent as edits.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `NetValue`, so it cannot be replicated",
    label = "not a `NetValue`",
    note = "add `#[derive(NetValue)]` to the type, or the option `serde` here if it is a serde type"
)]
pub trait Field<W = Native>: Send + 'static {
    /// How it is sent.
    const CODEC: Codec;
    /// What its notify is told: the old value, or a collection's changes.
    type Old: Send + 'static;

    /// The field's step in a generated `capture`. A collection has none.
    #[inline]
    fn capture(_field: &Self, _capture: &mut FieldCapture<'_>, _index: usize, _format: &Format) {}

    /// The field's step in a generated `write`.
    #[inline]
    fn write(_writer: &mut FieldWriter<'_>, _index: usize, _format: &Format) {}

    /// The field's step in a generated `read`.
    #[inline]
    fn read(_field: &mut Self, _reader: &mut FieldReader<'_, '_>, _index: usize, _format: &Format) {
    }

    /// The field's step in a generated `keep_state`.
    #[inline]
    fn keep_state(_field: &mut Self, _keeper: &mut StateKeeper<'_>, _format: &Format) {}
}

#[diagnostic::do_not_recommend]
impl<T: Send + 'static, W: Via<T>> Field<W> for T {
    const CODEC: Codec = Codec {
        skip_changes: Some(skip_changes::<W::Lanes>),
        timed: W::TIMED,
        ..Codec::via::<T, W>()
    };
    type Old = T;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn capture(field: &T, capture: &mut FieldCapture<'_>, index: usize, format: &Format) {
        capture.field::<T, W>(index, field, format);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(writer: &mut FieldWriter<'_>, index: usize, format: &Format) {
        writer.field::<W::Lanes>(index, format);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(field: &mut T, reader: &mut FieldReader<'_, '_>, index: usize, format: &Format) {
        reader.field::<T, W>(index, field, format);
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn keep_state(field: &mut T, keeper: &mut StateKeeper<'_>, format: &Format) {
        keeper.field::<T, W>(field, format);
    }
}

type SkipChanges = fn(&LaneLayout, &Format, &mut BitReader<'_>) -> Result<(), DecodeError>;
type Replace =
    fn(&mut dyn Any, &mut Decoder<'_>, &Format, bool) -> Result<Option<BoxedValue>, DecodeError>;

/// The functions that send one type. Each panics if it is handed a value of another.
#[derive(Debug, Clone, Copy)]
pub struct Codec {
    pub(crate) encode: fn(&dyn Any, &mut Encoder, &Format),
    pub(crate) decode: fn(&mut Decoder<'_>, &Format) -> Result<BoxedValue, DecodeError>,
    /// Decodes into a field, and returns the value that it held if the last argument asks for it.
    pub(crate) replace: Replace,
    pub(crate) describe: fn(&mut Describer<'_>, &Format) -> WireType,
    /// For a type that may have lanes.
    pub(crate) skip_changes: Option<SkipChanges>,
    pub(crate) collection: Option<CollectionCodec>,
    pub(crate) timed: Option<&'static TimedCodec>,
}

const WRONG_TYPE: &str = "a descriptor's codec is for its member's type";

impl Codec {
    /// The codec of a `T` that is sent by `V`.
    pub const fn via<T: Send + 'static, V: Via<T>>() -> Self {
        Self {
            encode: |value, out, format| {
                V::encode(value.downcast_ref().expect(WRONG_TYPE), out, format);
            },
            decode: |input, format| Ok(Box::new(V::decode(input, format)?)),
            replace: |field, input, format, return_old| {
                let field = field.downcast_mut::<T>().expect(WRONG_TYPE);
                let mut old = std::mem::replace(field, V::decode(input, format)?);
                V::keep_local(field, &mut old);
                Ok(return_old.then(|| Box::new(old) as BoxedValue))
            },
            describe: V::describe,
            skip_changes: None,
            collection: None,
            timed: None,
        }
    }
}

/// What a collection adds to its [`Codec`], which reads and writes it whole.
#[derive(Debug, Clone, Copy)]
pub(crate) struct CollectionCodec {
    /// The shadow of an empty collection.
    pub(crate) new_shadow: fn(Format) -> Box<dyn CollectionShadow>,
    /// An empty [`Field::Old`], for a shadow to note changes in.
    pub(crate) new_changes: fn() -> BoxedValue,
    pub(crate) has_changes: fn(&dyn Any) -> bool,
}

/// What [`CollectionShadow::capture`] found.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum CaptureOutcome {
    Unchanged,
    /// The batch holds the edits that lead from the previous capture to this one.
    Edited,
}

/// One collection in wire form: on the server as last captured, on a client as last received.
pub(crate) trait CollectionShadow: Send + Sync {
    /// Catches up with `collection`, and appends the edits to `batch`. On an error the shadow is
    /// as it was. `scratch.refs` and `scratch.clamped` end up covering every element written.
    fn capture(
        &mut self,
        collection: &mut dyn Any,
        scratch: &mut Encoder,
        batch: &mut BitWriter,
    ) -> Result<CaptureOutcome, EncodeError>;

    /// Writes what [`Codec::encode`] wrote for the collection when it was captured.
    fn write_whole(&self, out: &mut BitWriter);

    /// How many bits [`CollectionShadow::write_whole`] writes.
    fn whole_len(&self) -> usize;

    /// About how many bytes the shadow and its collection take.
    fn memory(&self) -> usize;

    /// Makes the shadow and `collection` equal to what [`CollectionShadow::write_whole`] wrote.
    fn apply_whole(&mut self, input: BitReader<'_>, to: ApplyTarget<'_>)
    -> Result<(), DecodeError>;

    /// Applies one batch to the shadow, and makes `collection` equal to it, even if game code
    /// has written to `collection`.
    fn apply_batch(&mut self, input: BitReader<'_>, to: ApplyTarget<'_>)
    -> Result<(), DecodeError>;

    /// Notes each element that holds one of `targets`, which are sorted, as changed.
    fn touch(&self, collection: &dyn Any, targets: &[NetId], changes: &mut dyn Any);
}

/// Where a [`CollectionShadow`] applies what arrived.
pub(crate) struct ApplyTarget<'a> {
    pub(crate) collection: &'a mut dyn Any,
    pub(crate) limits: ValueLimits,
    /// Where to note what was added, changed and removed, after what is noted there already.
    pub(crate) changes: Option<&'a mut dyn Any>,
    /// Where to append the ids that added and changed elements hold.
    pub(crate) refs: Option<&'a mut Vec<NetId>>,
}
