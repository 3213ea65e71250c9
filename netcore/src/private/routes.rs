//! The ways that generated code sends a field.
//!
//! Each trait has one blanket implementation, which the compiler is told not to mention. So a type
//! that does not fit gets our message, without a list of the types that would.

use netcore_runtime::world::RpcTable;
use std::marker::PhantomData;

use netcore_runtime::schema::{Codec, Field, FieldCapture, FieldReader, FieldWriter, Member};
use netcore_runtime::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, NetValue, Serde, Via, WireType,
};
use netcore_runtime::world::{Notice, Replicate};

/// Sends a replicated field by its own [`Field`] implementation.
///
/// `Old` is a parameter, as an associated type of a trait that does not hold is a second error.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `NetValue`, so it cannot be replicated",
    label = "not a `NetValue`",
    note = "add `#[derive(NetValue)]` to your type, or `#[replicated(serde)]` here if it is a serde type"
)]
pub trait ByField<Old> {
    /// As [`Field::CODEC`].
    const CODEC: Codec;
    /// Names [`Field::Old`].
    const OLD: PhantomData<Old> = PhantomData;

    /// As [`Field::capture`]. Returns the next field's index.
    fn capture(
        field: &Self,
        capture: &mut FieldCapture<'_>,
        index: usize,
        format: &Format,
    ) -> usize;
    /// As [`Field::write`]. Returns the next field's index.
    fn write(writer: &mut FieldWriter<'_>, index: usize, format: &Format) -> usize;
    /// As [`Field::read`]. Returns the next field's index.
    fn read(
        field: &mut Self,
        reader: &mut FieldReader<'_, '_>,
        index: usize,
        format: &Format,
    ) -> usize;
}

#[diagnostic::do_not_recommend]
impl<T: Field> ByField<T::Old> for T {
    const CODEC: Codec = <T as Field>::CODEC;

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn capture(field: &T, capture: &mut FieldCapture<'_>, index: usize, format: &Format) -> usize {
        field.capture(capture, index, format);
        index + 1
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn write(writer: &mut FieldWriter<'_>, index: usize, format: &Format) -> usize {
        <T as Field>::write(writer, index, format);
        index + 1
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn read(
        field: &mut T,
        reader: &mut FieldReader<'_, '_>,
        index: usize,
        format: &Format,
    ) -> usize {
        field.read(reader, index, format);
        index + 1
    }
}

/// Sends a field of a `NetValue`, or an argument, by its own implementation.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is not a `NetValue`, so it cannot be sent",
    label = "not a `NetValue`",
    note = "add `#[derive(NetValue)]` to your type, or `#[net(serde)]` here if it is a serde type"
)]
#[allow(missing_docs, reason = "the methods are those of `NetValue`")]
pub trait ByValue: Sized {
    fn encode(value: &Self, out: &mut Encoder, format: &Format);
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError>;
    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType;
    fn groups<C: GroupCoder>(coder: &mut C, format: &Format);
    fn keep_local(value: &mut Self, replaced: &mut Self);
    fn shift(value: &mut Self, from: &Self, to: &Self);
    fn floats_are_finite(value: &Self) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T: NetValue> ByValue for T {
    #[inline]
    fn encode(value: &T, out: &mut Encoder, format: &Format) {
        value.encode(out, format);
    }

    #[inline]
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<T, DecodeError> {
        <T as NetValue>::decode(input, format)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        <T as NetValue>::describe(describer, format)
    }

    #[cfg_attr(not(debug_assertions), inline(always))]
    fn groups<C: GroupCoder>(coder: &mut C, format: &Format) {
        <T as NetValue>::__groups(coder, format);
    }

    #[inline]
    fn keep_local(value: &mut T, replaced: &mut T) {
        value.keep_local(replaced);
    }

    #[inline]
    fn shift(value: &mut T, from: &T, to: &T) {
        value.__shift(from, to);
    }

    #[inline]
    fn floats_are_finite(value: &T) -> bool {
        value.floats_are_finite()
    }
}

/// Sends a field or an argument that is marked `serde`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is marked `serde`, but is not a serde type",
    label = "needs `Serialize` and `Deserialize`",
    note = "derive serde's `Serialize` and `Deserialize` for the type, or derive `NetValue` and remove `serde`"
)]
#[allow(missing_docs, reason = "the items are those of `Field` and `NetValue`")]
pub trait BySerde: Sized {
    const CODEC: Codec;
    fn encode(value: &Self, out: &mut Encoder, format: &Format);
    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError>;
    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType;
    fn floats_are_finite(value: &Self) -> bool;
}

#[diagnostic::do_not_recommend]
impl<T: Send + 'static> BySerde for T
where
    Serde: Via<T>,
{
    const CODEC: Codec = Codec::via::<T, Serde>();

    fn encode(value: &T, out: &mut Encoder, format: &Format) {
        <Serde as Via<T>>::encode(value, out, format);
    }

    fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<T, DecodeError> {
        <Serde as Via<T>>::decode(input, format)
    }

    fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
        <Serde as Via<T>>::describe(describer, format)
    }

    fn floats_are_finite(value: &T) -> bool {
        <Serde as Via<T>>::floats_are_finite(value)
    }
}

/// Fills a field that is marked `skip`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no `Default`, so the receiver cannot fill in this field",
    label = "a skipped field needs `Default`",
    note = "implement `Default` for the type, or wrap it in an `Option`"
)]
pub trait Skipped {
    /// The default.
    fn fresh() -> Self;
}

#[diagnostic::do_not_recommend]
impl<T: Default> Skipped for T {
    #[inline]
    fn fresh() -> T {
        T::default()
    }
}

/// Takes in a field that is marked `flatten`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` does not derive `Replicate`, so it cannot be flattened",
    label = "has no replicated fields to take in",
    note = "add `#[derive(Replicate)]` to the struct, or remove `flatten` if it is a `NetValue`"
)]
pub trait Flattened {
    /// Its row in the table of members, still without a name.
    const MEMBER: Member;

    /// Passes a notice on to the struct.
    fn descend(object: &mut Self, notice: Notice<'_>);

    /// Adds the struct's RPCs to those of its holder.
    fn add_rpcs(table: &mut RpcTable, member: &str);

    /// As the struct's own generated `capture`.
    fn capture(object: &Self, capture: &mut FieldCapture<'_>, first: usize) -> usize;
    /// As the struct's own generated `write`.
    fn write(writer: &mut FieldWriter<'_>, first: usize) -> usize;
    /// As the struct's own generated `read`.
    fn read(object: &mut Self, reader: &mut FieldReader<'_, '_>, first: usize) -> usize;
}

#[diagnostic::do_not_recommend]
impl<T: Replicate> Flattened for T {
    const MEMBER: Member = Member::flatten::<T>("");

    fn descend(object: &mut T, notice: Notice<'_>) {
        notice.descend(object);
    }

    fn add_rpcs(table: &mut RpcTable, member: &str) {
        table.add_member::<T>(member);
    }

    #[inline]
    fn capture(object: &T, capture: &mut FieldCapture<'_>, first: usize) -> usize {
        object.__capture(capture, first)
    }

    #[inline]
    fn write(writer: &mut FieldWriter<'_>, first: usize) -> usize {
        T::__write(writer, first)
    }

    #[inline]
    fn read(object: &mut T, reader: &mut FieldReader<'_, '_>, first: usize) -> usize {
        object.__read(reader, first)
    }
}
