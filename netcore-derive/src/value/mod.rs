//! `#[derive(NetValue)]`. The parameter structs of RPCs use its model and its expansion too.

mod bounds;
mod expand;
mod flags;
mod packed;
mod parse;

use proc_macro2::{Ident, TokenStream};
use syn::{DeriveInput, Generics, Member};

pub(crate) use self::expand::expand;
use crate::errors::Errors;
use crate::options::{AttributeOptions, CRATE, named};
use crate::packing::Packing;
use crate::tokens::scoped;

/// A type that is sent field by field.
pub(crate) struct Value {
    pub(crate) name: Ident,
    /// With the bounds that the fields need.
    pub(crate) generics: Generics,
    pub(crate) body: Body,
    /// Whether one that arrives can take the place of another, as in a field.
    pub(crate) replaces: bool,
}

pub(crate) enum Body {
    Struct(Vec<Field>),
    /// A `repr(packed)` struct whose fields cannot be borrowed.
    Packed(Vec<Field>),
    /// A type of `bitflags!`, with the path of that crate's `Flags` trait.
    Flags(TokenStream),
    Enum(Vec<(Ident, Vec<Field>)>),
    /// A mistake, which has been reported.
    Refused,
}

pub(crate) struct Field {
    pub(crate) member: Member,
    pub(crate) packing: Packing,
    /// The key of `skip`.
    pub(crate) skip: Option<Ident>,
}

pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let options =
        AttributeOptions::of_attributes(named(&input.attrs, "net"), &[CRATE], &mut errors);
    let krate = options.path("crate", &mut errors);
    let value = parse::parse(input, &mut errors);
    errors.before(scoped(krate.as_ref(), &expand(&value)))
}
