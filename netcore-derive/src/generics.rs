//! The bounds that both derives put on a generic type.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Generics, WherePredicate};

use crate::errors::Errors;
use crate::tokens::mentions;

/// The user's generics, for a type that is `Send` and borrows nothing. `what` names it in errors.
pub(crate) fn owned(written: &Generics, what: &str, errors: &mut Errors) -> Generics {
    if let Some(lifetime) = written.lifetimes().next() {
        let cure = "remove the lifetime and own the data: `String` for `&str`, `Vec<T>` for `&[T]`";
        errors.add(lifetime, format!("{what} cannot borrow"), cure);
    }
    let mut generics = written.clone();
    if !generics.params.is_empty() {
        push(&mut generics, quote!(Self: ::core::marker::Send + 'static));
    }
    generics
}

/// Adds `ty: bound` if either depends on a parameter. Other types are checked where they are used.
pub(crate) fn require(generics: &mut Generics, ty: impl ToTokens, bound: &TokenStream) {
    if mentions(&ty, generics) || mentions(bound, generics) {
        push(generics, quote!(#ty: #bound));
    }
}

fn push(generics: &mut Generics, predicate: TokenStream) {
    generics.make_where_clause().predicates.extend(syn::parse2::<WherePredicate>(predicate));
}
