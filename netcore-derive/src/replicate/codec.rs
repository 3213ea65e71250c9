//! Writes a type's `capture`, `write` and `read`: one line for each member in each. Its `keep_state` has
//! one for each predicted field.

use proc_macro2::TokenStream;
use quote::quote;

use super::{Kind, Member};
use crate::packing::Route;

/// The bodies of the three functions. `__index` is the index of the next field.
#[derive(Default)]
pub(super) struct CodecTokens {
    capture: TokenStream,
    write: TokenStream,
    read: TokenStream,
    keep_state: TokenStream,
    /// A predicted field is marked `serde`, so the runtime keeps all of them by their descriptors.
    predicts_serde: bool,
}

impl CodecTokens {
    /// `format` is that of a field, and `None` for a flattened struct.
    pub(super) fn add(&mut self, member: &Member, format: Option<&TokenStream>) {
        let Member { ident, packing, kind, .. } = member;
        let ty = &packing.ty;
        let is_predicted = matches!(kind, Kind::Field { predicted: Some(_), .. });
        let route = match (kind, packing.route) {
            (_, Route::Unknown) => return,
            (Kind::Flattened(_), _) => quote!(<#ty as __netcore::Flattened>),
            (Kind::Field { .. }, Route::Native | Route::Via) => member.route.clone(),
            // A serde value has no lanes, so the runtime sends it by its descriptor.
            (Kind::Field { .. }, Route::Serde) => {
                self.predicts_serde |= is_predicted;
                for body in [&mut self.capture, &mut self.write, &mut self.read] {
                    body.extend(quote!(__index += 1;));
                }
                return;
            }
        };
        let rest = match format {
            Some(format) => quote!(__codec, __index, #format),
            None => quote!(__codec, __index),
        };
        self.capture.extend(quote!(__index = #route::capture(&self.#ident, #rest);));
        self.write.extend(quote!(__index = #route::write(#rest);));
        self.read.extend(quote!(__index = #route::read(&mut self.#ident, #rest);));
        if is_predicted {
            self.keep_state
                .extend(quote!(#route::keep_state(&mut self.#ident, __keeper, #format);));
        }
    }

    /// The methods of `Members`.
    pub(super) fn methods(&self) -> TokenStream {
        let Self { capture, read, keep_state, .. } = self;
        let keep_state = (!keep_state.is_empty() && !self.predicts_serde).then(|| {
            quote!(fn __keep_state(&mut self, __keeper: &mut __netcore::StateKeeper<'_>) { #keep_state })
        });
        quote! {
            #keep_state
            fn __capture(&self, __codec: &mut __netcore::FieldCapture<'_>, mut __index: usize) -> usize {
                #capture
                __index
            }

            fn __read(
                &mut self,
                __codec: &mut __netcore::FieldReader<'_, '_>,
                mut __index: usize,
            ) -> usize {
                #read
                __index
            }
        }
    }

    /// The function of `Shape`.
    pub(super) fn write(&self) -> TokenStream {
        let write = &self.write;
        quote! {
            fn __write(__codec: &mut __netcore::FieldWriter<'_>, mut __index: usize) -> usize {
                #write
                __index
            }
        }
    }
}
