//! Leaves server code out of a crate that is compiled with `--cfg netcore_client_only`.
//!
//! It is a cfg of the user's crate and no feature of netcore's, as Cargo would pass a feature on to a
//! server that is built beside the client.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Attribute, parse_quote};

/// Goes on what only a server needs.
pub(super) fn gate() -> Attribute {
    parse_quote!(#[cfg(not(netcore_client_only))])
}

/// A `bool` that says whether this is such a build.
pub(super) fn is_on() -> TokenStream {
    quote!(::core::cfg!(netcore_client_only))
}

/// Goes on an item around either of those, so that a crate need not declare a cfg that it never sets.
pub(super) fn allowance() -> Attribute {
    parse_quote!(#[allow(unexpected_cfgs)])
}
