//! The ways that generated code sends a replicated field. They are blanket traits for the reason
//! given in `routes`, and there is one for each error that the field's type may need.

use std::marker::PhantomData;

use netcore_runtime::schema::{Codec, Field, FieldCapture, FieldReader, FieldWriter, StateKeeper};
use netcore_runtime::wire::{Format, Native};

/// Declares a trait that holds for each `Field<$via>`. The parameters are there for the message.
///
/// `Old` is a parameter too, as an associated type of a trait that does not hold is a second error.
macro_rules! field_route {
    ($(#[$attribute:meta])* $name:ident<$($param:ident),*> by $via:ty) => {
        $(#[$attribute])*
        pub trait $name<$($param,)* Old> {
            /// As [`Field::CODEC`].
            const CODEC: &'static Codec;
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
            /// As [`Field::keep_state`].
            fn keep_state(field: &mut Self, keeper: &mut StateKeeper<'_>, format: &Format);
        }

        #[diagnostic::do_not_recommend]
        impl<T: Field<$via>, $($param),*> $name<$($param,)* T::Old> for T {
            const CODEC: &'static Codec = &<T as Field<$via>>::CODEC;

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn capture(
                field: &T,
                capture: &mut FieldCapture<'_>,
                index: usize,
                format: &Format,
            ) -> usize {
                <T as Field<$via>>::capture(field, capture, index, format);
                index + 1
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn write(writer: &mut FieldWriter<'_>, index: usize, format: &Format) -> usize {
                <T as Field<$via>>::write(writer, index, format);
                index + 1
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn read(
                field: &mut T,
                reader: &mut FieldReader<'_, '_>,
                index: usize,
                format: &Format,
            ) -> usize {
                <T as Field<$via>>::read(field, reader, index, format);
                index + 1
            }

            #[cfg_attr(not(debug_assertions), inline(always))]
            fn keep_state(field: &mut T, keeper: &mut StateKeeper<'_>, format: &Format) {
                <T as Field<$via>>::keep_state(field, keeper, format);
            }
        }
    };
}

field_route! {
    /// Sends a field as it is.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` is not a `NetValue`, so it cannot be replicated",
        label = "not a `NetValue`",
        note = "add `#[derive(NetValue)]` to your type; for another crate's, add `via = OtherType` or `serde` to `#[replicated(..)]`"
    )]
    ByField<> by Native
}

field_route! {
    /// Sends an `Interpolated<Value>`.
    #[diagnostic::on_unimplemented(
        message = "`{Value}` cannot be in an `Interpolated`",
        label = "needs `Interpolate`, besides `NetValue`",
        note = "write `impl Interpolate for {Value}`, with `fn interpolate(&self, to: &Self, t: f32) -> Self`",
        note = "if it has that, it is `NetValue` that it lacks"
    )]
    ByInterpolated<Value> by Native
}

field_route! {
    /// Sends a `NetMap` of which only the key can be at fault.
    #[diagnostic::on_unimplemented(
        message = "`{Key}` cannot be the key of a `NetMap`",
        label = "a key is a `NetValue` that is `Ord`, `Clone` and `Sync`",
        note = "derive `NetValue, Clone, PartialEq, Eq, PartialOrd, Ord` for your type; for another crate's, add `via = NetMap<OtherType, _>`",
        note = "a float has no order, so use an integer in its place"
    )]
    ByMapKey<Key> by Native
}

field_route! {
    /// Sends a `NetMap` of which only the value can be at fault.
    #[diagnostic::on_unimplemented(
        message = "`{Value}` is not a `NetValue`, so it cannot be in a `NetMap`",
        label = "its values cannot be sent",
        note = "add `#[derive(NetValue)]` to your type; for another crate's, add `via = NetMap<_, OtherType>`"
    )]
    ByMapValue<Value> by Native
}

field_route! {
    /// Sends any other `NetMap`.
    #[diagnostic::on_unimplemented(
        message = "either `{Key}` cannot be the key of a `NetMap`, or `{Value}` cannot be its value",
        label = "a key is a `NetValue` that is `Ord`, `Clone` and `Sync`, and a value is a `NetValue`",
        note = "derive `NetValue, Clone, PartialEq, Eq, PartialOrd, Ord` for a key of yours, and `NetValue` for a value",
        note = "for another crate's type, add `via = NetMap<OtherType, _>` or `via = NetMap<_, OtherType>`"
    )]
    ByMapEntry<Key, Value> by Native
}

field_route! {
    /// Sends a field that is marked `via`.
    #[diagnostic::on_unimplemented(
        message = "`{Self}` cannot be sent as the type that `via` names",
        label = "needs `Clone`, and `From` both ways",
        note = "`via` names a `NetValue`: implement `From` from that type and into it, and `Clone`",
        note = "for the parts of a container, repeat the container, as in `via = Vec<u16>` or `via = NetMap<u16, _>`"
    )]
    ByFieldVia<W> by W
}
