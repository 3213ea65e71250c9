//! Gives a missing method a message of ours.
//!
//! A macro cannot see the user's other `impl` blocks. So it offers a trait method of the same name,
//! which an inherent one shadows, and whose use is an error that says what to write.
//!
//! The messages are on traits of netcore's, as the attribute `diagnostic` cannot be named under
//! `no_implicit_prelude`. They get the method's name from a type of that name.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use crate::tokens::{bare, respan};

/// The items that stand in for the notify `name`.
pub(crate) fn notify_stand_in(name: &Ident) -> TokenStream {
    method(name, &quote!((&mut self)), |marker| quote!(__netcore::HasNotify<#marker>))
}

/// The items that stand in for the validator `name`, whose RPC has arguments of these `types`.
pub(crate) fn validator_stand_in(name: &Ident, types: &[&TokenStream]) -> TokenStream {
    let signature = quote!((&self, #(_: &#types),*) -> bool);
    method(name, &signature, |marker| quote!(__netcore::HasValidator<#marker, (#(#types,)*)>))
}

/// A method of every type, which can be called only on those with the `bound`.
fn method(
    name: &Ident,
    signature: &TokenStream,
    bound: impl FnOnce(&TokenStream) -> TokenStream,
) -> TokenStream {
    let stand_in = format_ident!("StandIn_{}", bare(name));
    let name = respan(name, Span::call_site());
    let bound = bound(&name);
    quote! {
        #[allow(non_camel_case_types)]
        enum #name {}
        trait #stand_in {
            fn #name #signature where Self: #bound { __netcore::never() }
        }
        impl<__T> #stand_in for __T {}
    }
}
