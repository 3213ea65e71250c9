//! Collects the mistakes of one item, so that the user sees them all at once.

use std::fmt::Display;

use proc_macro2::TokenStream;
use quote::ToTokens;

/// The mistakes found so far.
#[derive(Default)]
pub(crate) struct Errors(Vec<syn::Error>);

impl Errors {
    /// Reports a mistake at the user's tokens. There is no way to leave out the cure.
    pub(crate) fn add(&mut self, at: impl ToTokens, problem: impl Display, cure: impl Display) {
        self.0.push(syn::Error::new_spanned(at, format!("{problem}\nhelp: {cure}")));
    }

    /// The errors, then `output`: what is left of the item keeps the code that uses it quiet.
    pub(crate) fn before(self, output: TokenStream) -> TokenStream {
        self.0.into_iter().map(syn::Error::into_compile_error).chain([output]).collect()
    }
}
