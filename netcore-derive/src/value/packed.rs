//! A `repr(packed)` struct, whose fields cannot be borrowed. Each method works on copies of them.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::quote;
use syn::{Attribute, Member};

use crate::options::named;
use crate::tokens::contains;

pub(super) fn is_packed(attrs: &[Attribute]) -> bool {
    let is_packed = |tree: &_| matches!(tree, TokenTree::Ident(it) if it == "packed");
    named(attrs, "repr").any(|attr| contains(attr, &is_packed))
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
