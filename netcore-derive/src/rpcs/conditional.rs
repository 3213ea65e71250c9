//! `#[rpc]` inside `#[cfg_attr]`.
//!
//! The compiler has not resolved those when `#[rpcs]` runs. So the item is written twice, with the
//! condition true and false, and the compiler runs `#[rpcs]` again on the one that it keeps.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::punctuated::Punctuated;
use syn::{Attribute, Item, Meta, Path, Token, parse_quote};

use super::parse::is_rpc;
use crate::tokens::crate_path;

/// The two forms of `item`, if a method has such an attribute. `options` are those of `#[rpcs]`.
pub(super) fn split(
    item: &mut Item,
    options: &TokenStream,
    krate: Option<&Path>,
) -> Option<TokenStream> {
    let condition = attributes_of(item).into_iter().flat_map(|attrs| &*attrs).find_map(|attr| {
        let (condition, inner) = parts(&attr.meta)?;
        inner.iter().any(leads_to_rpc).then_some(condition)
    })?;
    let [with, without] = [true, false].map(|holds| {
        let mut item = item.clone();
        for attrs in attributes_of(&mut item) {
            *attrs = attrs.drain(..).flat_map(|attr| resolve(attr, &condition, holds)).collect();
        }
        item
    });
    let krate = crate_path(krate);
    Some(quote! {
        #[cfg(#condition)]
        #[#krate::rpcs(#options)]
        #with

        #[cfg(not(#condition))]
        #[#krate::rpcs(#options)]
        #without
    })
}

fn attributes_of(item: &mut Item) -> Vec<&mut Vec<Attribute>> {
    let methods = match item {
        Item::Impl(block) => super::methods_of(block),
        Item::Trait(definition) => super::interface::methods_of(definition),
        _ => Vec::new(),
    };
    methods.into_iter().map(|method| method.attrs).collect()
}

/// The condition and the attributes of a `cfg_attr`.
fn parts(meta: &Meta) -> Option<(Meta, Vec<Meta>)> {
    let list = meta.require_list().ok().filter(|list| list.path.is_ident("cfg_attr"))?;
    let all = list.parse_args_with(Punctuated::<Meta, Token![,]>::parse_terminated).ok()?;
    let mut all = all.into_iter();
    Some((all.next()?, all.collect()))
}

fn leads_to_rpc(meta: &Meta) -> bool {
    is_rpc(meta.path()) || parts(meta).is_some_and(|(_, inner)| inner.iter().any(leads_to_rpc))
}

/// What an attribute comes to, given whether `condition` holds.
fn resolve(attr: Attribute, condition: &Meta, holds: bool) -> Vec<Attribute> {
    let text = |meta: &Meta| meta.to_token_stream().to_string();
    match parts(&attr.meta).filter(|(own, _)| text(own) == text(condition)) {
        Some((_, inner)) if holds => inner.iter().map(|meta| parse_quote!(#[#meta])).collect(),
        Some(_) => Vec::new(),
        None => vec![attr],
    }
}
