//! What the derive says about a field that its owner decides, with the field's type erased.

use std::any::Any;
use std::fmt;
use std::marker::PhantomData;
use std::time::Duration;

use netcore_runtime::schema::OwnerAuthority;
use netcore_runtime::wire::{DecodeError, Decoder, EncodeError, Encoder, Format, NetValue, Via};
use netcore_runtime::world::{CallSize, OwnerField, Unpacker, World};

use super::grant::WireValue;
use super::smoothing::{Smoother, Smoothing};
use crate::game::FieldInstaller;
use crate::movement::timeline::Teleports;
use crate::movement::{Interpolate, Interpolated};

const WRONG_TYPE: &str = "a field's rules are for its own type";

/// What a field holds. For an `Interpolated<T>`, it is a `T`.
pub(super) type Value = Box<dyn Any + Send>;

/// The functions that send and check the values of one field.
#[derive(Clone, Copy)]
pub struct OwnerRules {
    /// The value in a field, and how often that has been teleported.
    open: fn(&dyn Any) -> (&dyn Any, Teleports),
    /// Puts a value into a field, and returns a field that has the old one.
    pub(super) store: fn(&mut dyn Any, Value, Teleports) -> Value,
    encode: fn(&dyn Any, &mut Encoder, &Format),
    decode: fn(&mut Decoder<'_>, &Format) -> Result<Value, DecodeError>,
    /// Whether a value is free of floats that the server must not get.
    pub(super) has_allowed_floats: fn(&dyn Any) -> bool,
    pub(super) validator: Option<fn(Proposal<'_>) -> bool>,
    /// `Some` for an `Interpolated`.
    pub(super) smoothing: Option<fn() -> Box<dyn Smoothing>>,
}

impl OwnerRules {
    /// For a `T` that is sent by `W`.
    pub const fn plain<T: Send + 'static, W: Via<T>>() -> Self {
        assert!(
            W::TIMED.is_none(),
            "`authority = Owner` must see that this field is interpolated: write its type as `Interpolated<..>`, and not by an alias or a parameter"
        );
        Self {
            open: |field| (field, Teleports::default()),
            store: |field, value, _| {
                let field = field.downcast_mut::<T>().expect(WRONG_TYPE);
                let mut old = std::mem::replace(field, *value.downcast().expect(WRONG_TYPE));
                W::keep_local(field, &mut old);
                Box::new(old)
            },
            encode: |value, out, format| {
                W::encode(value.downcast_ref().expect(WRONG_TYPE), out, format);
            },
            decode: |input, format| Ok(Box::new(W::decode(input, format)?)),
            has_allowed_floats: |value| {
                W::floats_are_finite(value.downcast_ref().expect(WRONG_TYPE))
            },
            validator: None,
            smoothing: None,
        }
    }

    /// For an `Interpolated<T>`.
    pub const fn interpolated<T: NetValue + Interpolate>() -> Self {
        Self {
            open: |field| {
                let field = field.downcast_ref::<Interpolated<T>>().expect(WRONG_TYPE);
                (&field.value, field.stamp.teleports)
            },
            store: |field, value, teleports| {
                let field = field.downcast_mut::<Interpolated<T>>().expect(WRONG_TYPE);
                let mut old = std::mem::replace(&mut **field, *value.downcast().expect(WRONG_TYPE));
                field.value.keep_local(&mut old);
                field.stamp.teleports = teleports;
                Box::new(Interpolated::new(old))
            },
            smoothing: Some(|| Box::new(Smoother::<T>::default())),
            ..Self::plain::<T, netcore_runtime::wire::Native>()
        }
    }

    /// Lets NaN and infinity through.
    #[must_use]
    pub const fn non_finite(mut self) -> Self {
        self.has_allowed_floats = |_| true;
        self
    }

    /// Has the server ask `validator` about each value.
    #[must_use]
    pub const fn validator(mut self, validator: fn(Proposal<'_>) -> bool) -> Self {
        self.validator = Some(validator);
        self
    }

    /// The rules, as the runtime keeps them.
    pub const fn authority(&'static self) -> OwnerAuthority {
        OwnerAuthority { installer: &FieldInstaller(super::install), rules: self }
    }

    pub(super) fn of(field: OwnerField) -> &'static Self {
        field.rules.downcast_ref().expect("only `OwnerRules::authority` makes an authority")
    }
}

impl fmt::Debug for OwnerRules {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("OwnerRules").finish_non_exhaustive()
    }
}

/// A value that is ready to be sent.
#[derive(Debug, Clone, PartialEq)]
pub(super) struct Packed {
    pub(super) wire: WireValue,
    pub(super) size: CallSize,
}

/// The value that a field has. `None` while its object is not there.
pub(super) fn pack_field(world: &World, field: OwnerField) -> Option<Result<Packed, EncodeError>> {
    let rules = OwnerRules::of(field);
    let (value, teleports) = (rules.open)(field.get(world)?);
    if !world.is_server() && !(rules.has_allowed_floats)(value) {
        return Some(Err(EncodeError::NonFinite));
    }
    Some(pack(world, field, value, teleports))
}

pub(super) fn pack(
    world: &World,
    field: OwnerField,
    value: &dyn Any,
    teleports: Teleports,
) -> Result<Packed, EncodeError> {
    let encode = OwnerRules::of(field).encode;
    let packed = field.pack(world, |out| encode(value, out, &field.format))?;
    Ok(Packed { wire: WireValue { teleports, bytes: packed.bytes }, size: packed.size })
}

pub(super) fn unpack(
    unpacker: &mut Unpacker,
    field: OwnerField,
    wire: &WireValue,
) -> Result<Value, DecodeError> {
    unpacker.unpack(&wire.bytes, |input| (OwnerRules::of(field).decode)(input, &field.format))
}

/// An owner's value, on its way to the field's validator.
#[derive(Debug)]
pub struct Proposal<'a> {
    pub(super) holder: &'a dyn Any,
    pub(super) world: &'a World,
    pub(super) value: &'a dyn Any,
    pub(super) elapsed: Duration,
}

impl Proposal<'_> {
    /// Calls `validator`. `T` is the struct that declares the field, and `V` the field's value.
    pub fn ask<T: 'static, V: 'static, Form>(
        self,
        _: PhantomData<(T, V)>,
        validator: impl ValidatorFn<T, V, Form>,
    ) -> bool {
        let holder = self.holder.downcast_ref().expect(WRONG_TYPE);
        let value = self.value.downcast_ref().expect(WRONG_TYPE);
        validator.call(holder, self.world, value, self.elapsed)
    }
}

/// A method of `T` that can validate a field's values. `Form` tells the signatures apart.
#[diagnostic::on_unimplemented(
    message = "this method cannot be the validator of the field",
    label = "wrong signature for a validator",
    note = "a validator takes `&self`, then optionally `world: &World`, then `new: &{V}`, then optionally `elapsed: Duration`, and returns `bool`"
)]
pub trait ValidatorFn<T, V, Form> {
    /// Calls the method with the arguments that it takes.
    fn call(self, holder: &T, world: &World, new: &V, elapsed: Duration) -> bool;
}

macro_rules! forms {
    ($($form:literal: ($($param:ty),*) => |$world:tt, $new:tt, $elapsed:tt| ($($arg:expr),*);)+) => {$(
        #[diagnostic::do_not_recommend]
        impl<T, V, F: FnOnce(&T, $($param),*) -> bool> ValidatorFn<T, V, [(); $form]> for F {
            fn call(self, holder: &T, $world: &World, $new: &V, $elapsed: Duration) -> bool {
                self(holder, $($arg),*)
            }
        }
    )+};
}

forms! {
    0: (&V) => |_, new, _| (new);
    1: (&V, Duration) => |_, new, elapsed| (new, elapsed);
    2: (&World, &V) => |world, new, _| (world, new);
    3: (&World, &V, Duration) => |world, new, elapsed| (world, new, elapsed);
}
