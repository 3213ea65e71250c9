//! Finds the bounds that a generic `NetValue` needs.
//!
//! A bound on a field's whole type is exact: `NetRef<T>` asks nothing of `T`. But if that type leads
//! back to the one being derived, the compiler cannot prove it. Such a cycle has to pass through the
//! heap, so a field that keeps a generic type of the user's there bounds its parameters instead.

use proc_macro2::Ident;
use quote::quote;
use syn::{Generics, Type};

use super::Field;
use crate::generics::require;
use crate::packing::Route;
use crate::tokens::split_type;

const HEAP: &[&str] =
    &["Box", "Arc", "Vec", "VecDeque", "BTreeMap", "BTreeSet", "HashMap", "HashSet"];

/// Adds the bounds of `field`, whose type is `ty`, to those of the type `owner`.
pub(super) fn add(field: &Field, ty: &Type, owner: &Ident, generics: &mut Generics) {
    let whole = &field.packing.ty;
    if field.skip.is_some() {
        return require(generics, whole, &quote!(::core::default::Default));
    }
    for mark in field.packing.marks() {
        require(generics, field.packing.sent_ty(), &mark);
    }
    match field.packing.route {
        Route::Native if may_recurse(ty, owner, false) => require_params(ty, owner, generics),
        Route::Native => require(generics, whole, &quote!(__netcore::NetValue)),
        Route::Via => require(generics, whole, &field.packing.value_trait()),
        Route::Serde => require(generics, whole, &quote!(__netcore::BySerde)),
        Route::Unknown => {}
    }
}

fn may_recurse(ty: &Type, owner: &Ident, on_heap: bool) -> bool {
    let (name, inner) = split_type(ty);
    let is_heap = name.is_some_and(|name| HEAP.iter().any(|heap| name == heap));
    match name {
        Some(name) if name == "NetRef" => false,
        Some(name) if name == "Self" || name == owner => true,
        Some(name) if on_heap && !is_heap && name != "Option" && !inner.is_empty() => true,
        _ => inner.iter().any(|ty| may_recurse(ty, owner, on_heap || is_heap)),
    }
}

fn require_params(ty: &Type, owner: &Ident, generics: &mut Generics) {
    match split_type(ty) {
        (Some(name), _) if name == "NetRef" || name == "Self" || name == owner => {}
        (Some(name), _) if generics.const_params().any(|param| param.ident == *name) => {}
        (_, inner) if inner.is_empty() => require(generics, ty, &quote!(__netcore::NetValue)),
        (_, inner) => inner.iter().for_each(|ty| require_params(ty, owner, generics)),
    }
}
