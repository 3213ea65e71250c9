//! The option `authority`, and those that go with it.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Expr, Path, Type};

use super::route::is_interpolated;
use crate::errors::Errors;
use crate::options::{AttributeOptions, Usage};
use crate::packing::{NON_FINITE, Packing, Route};
use crate::tokens::{blame, peel, respan, split_type, start};

pub(super) const USAGES: [Usage; 3] = ["authority = Owner", "validate = check_x", NON_FINITE];

/// What a field with `authority = Owner` says about its owner's values.
pub(super) struct OwnerAuthority {
    key: Ident,
    validator: Option<Path>,
    /// The `T` of an `Interpolated<T>`.
    interpolated: Option<TokenStream>,
}

impl OwnerAuthority {
    /// `None` for a field that the server decides, and after a mistake.
    pub(super) fn parse(
        ty: &Type,
        options: &AttributeOptions,
        errors: &mut Errors,
    ) -> Option<Self> {
        let key = match options.pair("authority") {
            Some((key, value)) => names_owner(value, errors)?.then_some(key),
            None => None,
        };
        let Some(key) = key else {
            let keys = ["validate", NON_FINITE].into_iter().filter_map(|key| options.key(key));
            for key in keys.filter(|_| !options.garbled) {
                let problem = format!(
                    "`{key}` is about an owner's values, but the server decides this field"
                );
                errors.add(key, problem, format!("add `authority = Owner`, or remove `{key}`"));
            }
            return None;
        };
        if let Some(predicted) = options.key("predicted") {
            let problem =
                "a client predicts what the server decides, but its owner decides this field";
            errors.add(predicted, problem, "remove `predicted` or `authority = Owner`");
            return None;
        }
        let value = split_type(ty).1.first().filter(|_| is_interpolated(ty)).copied();
        Some(Self {
            key: key.clone(),
            validator: options.path("validate", errors),
            interpolated: value.map(ToTokens::to_token_stream),
        })
    }

    /// The trait that has the rules for the field's type.
    pub(super) fn route(&self, packing: &Packing) -> TokenStream {
        match (packing.via(), packing.route) {
            (Some(via), _) => quote!(__netcore::ByOwner<#via>),
            (None, Route::Serde) => quote!(__netcore::ByOwner<__netcore::Serde>),
            (None, _) if self.interpolated.is_some() => quote!(__netcore::ByOwnerInterpolated),
            (None, _) => quote!(__netcore::ByOwner<__netcore::Native>),
        }
    }

    /// The call that adds it to the field's `Member`.
    pub(super) fn expand(&self, packing: &Packing) -> TokenStream {
        let ty = respan(&packing.ty, self.key.span());
        let route = self.route(packing);
        let non_finite = packing.non_finite.as_ref().map(|_| quote!(.non_finite()));
        let validator = self.validator.as_ref().map(|method| {
            let value = self.interpolated.as_ref().filter(|_| packing.route == Route::Native);
            let value = value.unwrap_or(&packing.ty);
            let method = match method.get_ident() {
                Some(name) => respan(quote!(Self::#name), blame(name.span())),
                None => method.to_token_stream(),
            };
            let call = quote_spanned! {blame(start(&method))=>
                __proposal.ask(::core::marker::PhantomData::<(Self, #value)>, #method)
            };
            quote!(.validator(|__proposal| #call))
        });
        quote! {
            .decided_by_owner(__netcore::OwnerRules::authority(&const {
                <#ty as #route>::RULES #non_finite #validator
            }))
        }
    }
}

/// Whether the value is `Owner`, and not `Server`. `None` if it is neither.
fn names_owner(value: &Expr, errors: &mut Errors) -> Option<bool> {
    match peel(value) {
        Expr::Path(name) if name.path.is_ident("Owner") => Some(true),
        Expr::Path(name) if name.path.is_ident("Server") => Some(false),
        _ => {
            let cure = "write `Owner`, or `Server`, which is the default";
            errors.add(value, "unknown authority", cure);
            None
        }
    }
}
