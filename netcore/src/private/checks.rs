//! The checks that a macro cannot make, as they need types or the values of constants.
//!
//! All run in the compiler. The traits are blanket ones for the reason given in `routes`, and the
//! functions track their caller so that a failure points at the user's option.

use netcore_runtime::schema::Member;
use netcore_runtime::wire::{HasLength, HasPrecision, HasRange, NetValue};
use netcore_runtime::world::RpcEntry;

/// [`HasRange`], with a message.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no range",
    label = "`range` does not apply to this type",
    note = "`range` is for integers, floats, vectors, matrices and containers of them: remove it, or put it on the type's own fields with `#[net(range = ..)]`"
)]
pub trait TakesRange {
    /// As [`HasRange::INTEGERS`].
    const INTEGERS: Option<(i128, i128)>;
}

#[diagnostic::do_not_recommend]
impl<T: HasRange> TakesRange for T {
    const INTEGERS: Option<(i128, i128)> = <T as HasRange>::INTEGERS;
}

/// [`HasPrecision`], with a message.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no precision",
    label = "`precision` does not apply to this type",
    note = "`precision` is for floats, float vectors, quaternions, matrices and containers of them: remove it, or put it on the type's own fields with `#[net(precision = ..)]`"
)]
pub trait TakesPrecision {
    /// Naming it requires the trait.
    const PROOF: () = ();
}

#[diagnostic::do_not_recommend]
impl<T: HasPrecision> TakesPrecision for T {}

/// [`HasLength`], with a message.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no length",
    label = "`max_len` does not apply to this type",
    note = "`max_len` is for strings, lists, maps, sets and `serde` fields: remove it, or put it on the type's own fields with `#[net(max_len = ..)]`"
)]
pub trait TakesMaxLen {
    /// Naming it requires the trait.
    const PROOF: () = ();
}

#[diagnostic::do_not_recommend]
impl<T: HasLength> TakesMaxLen for T {}

/// A field that can be saved after each tick and put back.
#[diagnostic::on_unimplemented(
    message = "a field of type `{Self}` cannot be `predicted`",
    label = "is not saved and put back as one value",
    note = "use a `NetValue`, such as `Vec` in place of `NetVec` or `BTreeMap` in place of `NetMap`, or remove `predicted`"
)]
pub trait TakesPredicted {
    /// Naming it requires the trait.
    const PROOF: () = ();
}

#[diagnostic::do_not_recommend]
impl<T: NetValue> TakesPredicted for T {}

/// The result of calling a setter's name on a struct that has no such method.
#[derive(Debug)]
pub struct Unclaimed;

/// Holds for [`Unclaimed`] alone.
#[diagnostic::on_unimplemented(
    message = "a setter of this field would hide a method of yours",
    label = "for a field `x`, the handle from `get_mut` has `set_x` and `x_mut`",
    note = "rename your method, or add `no_setters` to the field's `#[replicated(..)]`"
)]
pub trait NoClash: Sized {
    /// Calling it requires the trait.
    fn check(_: Self) {}
}

#[diagnostic::do_not_recommend]
impl NoClash for Unclaimed {}

/// What the stand-in for a notify asks of a struct.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no method `{Name}` that is visible here",
    label = "no such notify",
    note = "add `fn {Name}(&mut self)` to an `impl {Self}` block"
)]
pub trait HasNotify<Name> {}

// With no implementation at all, the compiler would advise writing one.
#[diagnostic::do_not_recommend]
impl<Name> HasNotify<Name> for Unclaimed {}

/// What the stand-in for a validator asks of a struct.
#[diagnostic::on_unimplemented(
    message = "`{Self}` has no method `{Name}` that is visible here",
    label = "needs that method",
    note = "add `fn {Name}(&self, ..) -> bool` to an `impl {Self}` block, with a reference to each of `{Arguments}`"
)]
pub trait HasValidator<Name, Arguments> {}

#[diagnostic::do_not_recommend]
impl<Name, Arguments> HasValidator<Name, Arguments> for Unclaimed {}

/// Refuses a second `location`.
#[track_caller]
pub const fn check_locations(members: &[Member]) {
    assert!(
        Member::count_locations(members) <= 1,
        "an actor has one `location`, but with its flattened structs this one has more: remove `location` from all fields but one"
    );
}

/// Makes sure that the derive has picked up the table of `#[rpcs]`.
#[track_caller]
pub const fn check_rpcs(seen: &[RpcEntry], written: &[RpcEntry]) {
    assert!(
        seen.len() == written.len(),
        "`#[derive(Replicate)]` cannot see these RPCs: make the block as generic as the struct, with the struct's own bounds, or put the RPCs in an `#[rpcs]` trait"
    );
}

/// Refuses a `rate` that would let no call through.
#[track_caller]
pub const fn check_rate(rate: f64) {
    assert!(
        rate > 0.0 && rate.is_finite(),
        "a rate must be above zero and finite: write the most calls a second"
    );
}
