//! The rules for a field with `authority = Owner`, by its type. They are blanket traits for the reason
//! given in `routes`.

use netcore_runtime::wire::{NetValue, Via};

use crate::movement::{Interpolate, Interpolated, OwnerRules};

/// A field that its owner sends by `W`.
#[diagnostic::on_unimplemented(
    message = "a field of type `{Self}` cannot have `authority = Owner`",
    label = "is not sent as one value",
    note = "use a `NetValue`, such as `Vec` in place of `NetVec` or `BTreeMap` in place of `NetMap`, or remove `authority`"
)]
pub trait ByOwner<W> {
    /// Those of a field with no further option.
    const RULES: OwnerRules;
}

#[diagnostic::do_not_recommend]
impl<T: Send + 'static, W: Via<T>> ByOwner<W> for T {
    const RULES: OwnerRules = OwnerRules::plain::<T, W>();
}

/// An [`Interpolated`] that its owner sends.
#[diagnostic::on_unimplemented(
    message = "a field of type `{Self}` cannot have `authority = Owner`",
    note = "the value in an `Interpolated` needs `NetValue` and `Interpolate`"
)]
pub trait ByOwnerInterpolated {
    /// Those of a field with no further option.
    const RULES: OwnerRules;
}

#[diagnostic::do_not_recommend]
impl<T: NetValue + Interpolate> ByOwnerInterpolated for Interpolated<T> {
    const RULES: OwnerRules = OwnerRules::interpolated::<T>();
}
