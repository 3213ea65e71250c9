//! Chooses the trait through which generated code reaches a field.
//!
//! Those for a field that is sent as it is all ask the same of its type, and differ only in the error
//! that they give. So a game's own type that is called `NetMap` works as any other.

use proc_macro2::TokenStream;
use quote::quote;
use syn::Type;

use crate::packing::{Packing, is_floatless};
use crate::tokens::{split_type, without_self};

/// `<Type as Trait>`, for a field of the type `written` that is not marked `serde`.
pub(super) fn of_field(written: &Type, packing: &Packing, owner: &TokenStream) -> TokenStream {
    let (name, parts) = split_type(written);
    let is_map = name.is_some_and(|name| name == "NetMap");
    let route = match (packing.via(), &parts[..]) {
        (Some(via), _) => quote!(ByFieldVia<#via, _>),
        (None, [value]) if is_interpolated(written) => quote!(ByInterpolated<#value, _>),
        // A part that is spelled with the plainest types alone is not the one at fault.
        (None, [key, value]) if is_map && is_floatless(value) => quote!(ByMapKey<#key, _>),
        (None, [key, value]) if is_map && is_floatless(key) => quote!(ByMapValue<#value, _>),
        (None, [key, value]) if is_map => quote!(ByMapEntry<#key, #value, _>),
        (None, _) => quote!(ByField<_>),
    };
    let ty = &packing.ty;
    let route = without_self(route, owner);
    quote!(<#ty as __netcore::#route>)
}

pub(super) fn is_interpolated(written: &Type) -> bool {
    split_type(written).0.is_some_and(|name| name == "Interpolated")
}
