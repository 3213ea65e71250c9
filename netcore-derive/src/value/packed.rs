//! A `repr(packed)` struct whose fields cannot be borrowed. Each method works on copies of them.
//!
//! A field can be borrowed if packing leaves it aligned, and then need not be `Copy`. A macro sees only how
//! a type is spelled, so it copies the fields only if it knows one of them to be misaligned.

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::punctuated::Punctuated;
use syn::{Attribute, LitInt, Member, Meta, Token, Type};

use super::Field;
use crate::options::named;
use crate::tokens::split_type;

/// Types by their least alignment.
const ALIGNED: [(usize, &[&str]); 3] = [
    (2, &["u16", "i16"]),
    (4, &["u32", "i32", "f32", "char", "NetId", "NetRef", "Vec2", "Vec3", "IVec2", "IVec3"]),
    (8, &["u64", "i64", "f64", "u128", "i128", "usize", "isize", "Duration", "Vec4", "Quat"]),
];

/// Whether the struct is packed, and has a misaligned field. `via` asks for copies in any case.
pub(super) fn needs_copies<'a>(
    attrs: &[Attribute],
    mut fields: impl Iterator<Item = (&'a syn::Field, &'a Field)>,
) -> bool {
    let Some(packing) = named(attrs, "repr").find_map(packing_of) else { return false };
    fields.any(|(written, field)| {
        field.packing.via().is_some() || known_alignment(&written.ty) > packing
    })
}

fn packing_of(repr: &Attribute) -> Option<usize> {
    let hints = repr.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?;
    match hints.iter().find(|hint| hint.path().is_ident("packed"))? {
        Meta::List(list) => list.parse_args::<LitInt>().ok()?.base10_parse().ok(),
        _ => Some(1),
    }
}

fn known_alignment(ty: &Type) -> usize {
    match split_type(ty) {
        (Some(name), _) if name != "Option" => {
            let known = ALIGNED.iter().find(|(_, names)| names.iter().any(|known| name == known));
            known.map_or(1, |&(alignment, _)| alignment)
        }
        (_, parts) => parts.into_iter().map(known_alignment).max().unwrap_or(1),
    }
}

/// Binds `name` to a reference to a copy of the field.
pub(super) fn lend(member: &Member, name: &Ident) -> TokenStream {
    quote!(let #name = &{ self.#member };)
}

/// Calls `keep` with the field of both values, and writes them back.
pub(super) fn keep_local(member: &Member, keep: &TokenStream) -> TokenStream {
    quote! {
        let mut __new = __this.#member;
        let mut __old = __other.#member;
        #keep(&mut __new, &mut __old);
        __this.#member = __new;
        __other.#member = __old;
    }
}

/// Calls `shift` with the field of the three values, and writes it back.
pub(super) fn shift(member: &Member, shift: &TokenStream) -> TokenStream {
    quote! {
        let mut __new = self.#member;
        #shift(&mut __new, &{ __from.#member }, &{ __to.#member });
        self.#member = __new;
    }
}
