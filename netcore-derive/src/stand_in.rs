//! Gives a missing method a message of ours.
//!
//! A macro cannot see the user's other `impl` blocks. So it offers a trait method of the same name,
//! which an inherent one shadows, and whose use is an error that says what to write.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote};

use crate::tokens::{bare, respan};

/// The items that stand in for the method `name`. `signature` is all that follows the name.
pub(crate) fn stand_in(
    name: &Ident,
    signature: &TokenStream,
    label: &str,
    cure: &str,
) -> TokenStream {
    let bare = bare(name);
    let written = format_ident!("Has_{bare}");
    let message = format!("`{{Self}}` has no method `{bare}` that is visible here");
    let cure = cure.replace('{', "{{").replace('}', "}}");
    let method = method(name, signature, &quote!(#written));
    quote! {
        #[diagnostic::on_unimplemented(message = #message, label = #label, note = #cure)]
        trait #written {}
        // With no implementation at all, the compiler would advise writing one.
        #[diagnostic::do_not_recommend]
        impl #written for __netcore::Unclaimed {}
        #method
    }
}

/// The items that stand in for the notify `name`.
///
/// The attribute `diagnostic` cannot be named under `no_implicit_prelude`, so the message is on a
/// trait of netcore's.
pub(crate) fn notify_stand_in(name: &Ident) -> TokenStream {
    method(name, &quote!((&mut self)), &quote!(__netcore::HasNotify))
}

/// A method of every type, which can be called only on those with the `bound`.
fn method(name: &Ident, signature: &TokenStream, bound: &TokenStream) -> TokenStream {
    let stand_in = format_ident!("StandIn_{}", bare(name));
    let name = respan(name, Span::call_site());
    quote! {
        trait #stand_in {
            fn #name #signature where Self: #bound { __netcore::never() }
        }
        impl<__T> #stand_in for __T {}
    }
}
