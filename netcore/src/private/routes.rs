//! The ways that generated code sends a value, and fills in or takes in a field.
//!
//! Each trait has one blanket implementation, which the compiler is told not to mention. So a type
//! that does not fit gets our message, without a list of the types that would.

use netcore_runtime::schema::{Codec, FieldCapture, FieldReader, FieldWriter, Member};
use netcore_runtime::wire::{
    DecodeError, Decoder, Describer, Encoder, Format, GroupCoder, Native, NetValue, Serde, Via,
    WireType,
};
use netcore_runtime::world::RpcTable;
use netcore_runtime::world::{Notice, Replicate};

/// Declares a trait that holds for each type that `$via` sends.
macro_rules! value_route {
    ($(#[$attribute:meta])* $name:ident<$($param:ident)?> by $via:ty) => {
        $(#[$attribute])*
        #[allow(missing_docs, reason = "the methods are those of `NetValue`")]
        pub trait $name<$($param)?>: Sized {
            fn encode(value: &Self, out: &mut Encoder, format: &Format);
            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<Self, DecodeError>;
            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType;
            fn groups<C: GroupCoder>(coder: &mut C, format: &Format);
            fn keep_local(value: &mut Self, replaced: &mut Self);
            fn shift(value: &mut Self, from: &Self, to: &Self);
            fn floats_are_finite(value: &Self) -> bool;
        }

        #[diagnostic::do_not_recommend]
        impl<T, $($param)?> $name<$($param)?> for T
        where
            $via: Via<T>,
        {
            #[inline]
            fn encode(value: &T, out: &mut Encoder, format: &Format) {
                <$via as Via<T>>::encode(value, out, format);
            }

            #[inline]
            fn decode(input: &mut Decoder<'_>, format: &Format) -> Result<T, DecodeError> {
                <$via as Via<T>>::decode(input, format)
            }

            fn describe(describer: &mut Describer<'_>, format: &Format) -> WireType {
                <$via as Via<T>>::describe(describer, format)
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn groups<C: GroupCoder>(coder: &mut C, format: &Format) {
                <$via as Via<T>>::Lanes::__groups(coder, format);
            }

            #[inline]
            fn keep_local(value: &mut T, replaced: &mut T) {
                <$via as Via<T>>::keep_local(value, replaced);
            }

            #[inline]
            fn shift(value: &mut T, from: &T, to: &T) {
                <$via as Via<T>>::shift(value, from, to);
            }

            #[inline]
            fn floats_are_finite(value: &T) -> bool {
                <$via as Via<T>>::floats_are_finite(value)
            }
        }
    };
}

value_route! {
    /// Sends a field of a `NetValue`, or an argument, by its own implementation.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not a `NetValue`, so it cannot be sent",
        label = "not a `NetValue`",
        note = "add `#[derive(NetValue)]` to your type; for another crate's, add `#[net(via = OtherType)]` or `#[net(serde)]` here"
    )]
    ByValue<> by Native
}

value_route! {
    /// Sends a field of a `NetValue`, or an argument, that is marked `via`.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be sent as the type that `via` names",
        label = "needs `Clone`, and `From` both ways",
        note = "`via` names a `NetValue`: implement `From` from that type and into it, and `Clone`",
        note = "for the parts of a container, repeat the container, as in `via = Vec<u16>` or `via = BTreeMap<u16, _>`"
    )]
    ByValueVia<W> by W
}

/// Sends a field or an argument that is marked `serde`.
#[diagnostic::on_unimplemented(
    message = "`{Self}` is marked `serde`, but is not a serde type",
    label = "needs `Serialize` and `Deserialize`",
    note = "derive serde's `Serialize` and `Deserialize` for the type, or derive `NetValue` and remove `serde`"
)]
#[allow(missing_docs, reason = "the items are those of `Field` and `NetValue`")]
pub trait BySerde: Sized {
    const CODEC: &'static Codec;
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
    const CODEC: &'static Codec = &Codec::via::<T, Serde>();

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
