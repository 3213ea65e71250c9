//! Leaves server code out of a crate that is compiled with `--cfg netcore_client_only`.
//!
//! It is a cfg of the user's crate and no feature of netcore's, as Cargo would pass a feature on to a
//! server that is built beside the client.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{Attribute, parse_quote};

/// Goes on what only a server needs.
pub(super) fn gate() -> Attribute {
    parse_quote!(#[cfg(not(netcore_client_only))])
}

/// Goes on what takes its place in such a build.
pub(super) fn opposite_gate() -> Attribute {
    parse_quote!(#[cfg(netcore_client_only)])
}

pub(super) fn is_gate(attr: &Attribute) -> bool {
    attr.to_token_stream().to_string() == gate().to_token_stream().to_string()
}

/// A `bool` that says whether this is such a build.
pub(super) fn is_on() -> TokenStream {
    quote!(::core::cfg!(netcore_client_only))
}

/// Goes on an item around either of those, so that a crate need not declare a cfg that it never sets.
pub(super) fn allowance() -> Attribute {
    parse_quote!(#[allow(unexpected_cfgs)])
}
