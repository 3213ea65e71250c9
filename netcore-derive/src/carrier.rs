//! Works out what `via` means for a type.
//!
//! No crate can write `From` between two `Vec`s. So a carrier that repeats the type's container is
//! matched with it part by part, and only the innermost types are converted.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::Type;

use crate::tokens::{peel_type, show, split_type, without_self};

const SEQUENCES: [&str; 6] = ["Option", "Vec", "VecDeque", "BTreeSet", "HashSet", "NetVec"];
const MAPS: [&str; 3] = ["BTreeMap", "HashMap", "NetMap"];

/// What a type is sent as. Neither field has `Self` in it.
#[derive(Clone)]
pub(crate) struct Carrier {
    /// The type that the other options apply to, with each `_` filled in.
    pub(crate) ty: TokenStream,
    /// The runtime's `Via` that sends the type.
    pub(crate) via: TokenStream,
}

impl Carrier {
    /// `written` is the value of `via`, and `owner` is what `Self` means.
    pub(crate) fn new(ty: &Type, written: &Type, owner: &TokenStream) -> Self {
        let Self { ty, via } = Self::matching(ty, written);
        Self { ty: without_self(ty, owner), via: without_self(via, owner) }
    }

    fn matching(ty: &Type, written: &Type) -> Self {
        let (ty, written) = (peel_type(ty), peel_type(written));
        if matches!(written, Type::Infer(_)) || show(ty) == show(written) {
            return Self { ty: ty.to_token_stream(), via: quote!(__netcore::Native) };
        }
        Self::of_container(ty, written).unwrap_or_else(|| Self {
            ty: written.to_token_stream(),
            via: quote!(__netcore::Converted<#written>),
        })
    }

    /// `None` unless both are the same kind of container.
    fn of_container(ty: &Type, written: &Type) -> Option<Self> {
        if let (Type::Array(array), Type::Array(written)) = (ty, written) {
            let Self { ty, via } = Self::matching(&array.elem, &written.elem);
            let len = &array.len;
            return Some(Self { ty: quote!([#ty; #len]), via: quote!(__netcore::Elements<#via>) });
        }
        let Type::Path(path) = ty else { return None };
        let (name, parts) = split_type(ty);
        let (written_name, written_parts) = split_type(written);
        let name = name.filter(|_| name == written_name)?;
        let (via, count) = match name.to_string().as_str() {
            name if SEQUENCES.contains(&name) => (quote!(__netcore::Elements), 1),
            name if MAPS.contains(&name) => (quote!(__netcore::Entries), 2),
            _ => return None,
        };
        let pairs = parts.get(..count)?.iter().zip(written_parts.get(..count)?);
        let carriers = pairs.map(|(part, written)| Self::matching(part, written));
        let (types, vias): (Vec<_>, Vec<_>) = carriers.map(|it| (it.ty, it.via)).unzip();
        let root = &path.path.leading_colon;
        let segments = path.path.segments.iter().map(|segment| &segment.ident);
        Some(Self {
            ty: quote!(#root #(#segments)::* <#(#types),*>),
            via: quote!(#via<#(#vias),*>),
        })
    }
}
