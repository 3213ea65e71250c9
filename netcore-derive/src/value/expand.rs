//! Writes `impl NetValue`: one line for each field in each method.
//!
//! Every use of a field's type has the form `<Type as Trait>::method`, so that a type that cannot
//! be sent gives identical errors, which the compiler shows once.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{Generics, Member};

use super::{Body, Field, Value, flags, packed};
use crate::packing::{Formats, Route};
use crate::tokens::{bare, blame, respan};

/// The code for one struct or variant.
struct Variant {
    /// An arm of a match on `self`, up to the statements of its body.
    pattern: TokenStream,
    /// For a packed struct, the statements that bind what `pattern` would.
    copies: TokenStream,
    encode: TokenStream,
    decode: TokenStream,
    parts: TokenStream,
    /// The statements of a struct's `groups`.
    groups: TokenStream,
    /// The statements of a struct's `shift`.
    shift: TokenStream,
    /// An expression, for the same arm as `encode`.
    finite: TokenStream,
    /// An arm of a match on `(self, replaced)`.
    keep_local: TokenStream,
}

fn record(
    path: &TokenStream,
    fields: &[Field],
    is_packed: bool,
    generics: &Generics,
    formats: &mut Formats,
) -> Variant {
    let [mut new, mut old, mut encode, mut decode, mut parts, mut finite, mut keep] =
        std::array::from_fn(|_| TokenStream::new());
    let mut groups = TokenStream::new();
    let mut shift = TokenStream::new();
    let mut copies = TokenStream::new();
    for (index, Field { member, packing, skip }) in fields.iter().enumerate() {
        let value = format_ident!("__new{index}");
        let replaced = format_ident!("__old{index}");
        new.extend(quote!(#member: #value,));
        old.extend(quote!(#member: #replaced,));
        let keep_by = |function: TokenStream| match is_packed {
            true => packed::keep_local(member, &function),
            false => quote!(#function(#value, #replaced);),
        };
        let ty = &packing.ty;
        if packing.route == Route::Unknown {
            decode.extend(quote!(#member: __netcore::never(),));
            continue;
        }
        if let Some(skip) = skip {
            let ty = respan(ty, skip.span());
            let default = quote_spanned!(blame(skip.span())=> <#ty as __netcore::Skipped>::fresh());
            decode.extend(quote!(#member: #default,));
            keep.extend(keep_by(quote!(::core::mem::swap)));
            continue;
        }
        let route = packing.value_trait();
        let route = quote!(<#ty as #route>);
        let format = formats.add(packing, generics);
        let name = match member {
            Member::Named(name) => bare(name),
            Member::Unnamed(_) => index.to_string(),
        };
        copies.extend(is_packed.then(|| packed::lend(member, &value)));
        encode.extend(quote!(#route::encode(#value, __out, #format);));
        // With `?`, the compiler would generate a conversion of the error for each type.
        decode.extend(quote!(#member: match #route::decode(__input, #format) {
            ::core::result::Result::Ok(__value) => __value,
            ::core::result::Result::Err(__error) => return ::core::result::Result::Err(__error),
        },));
        parts.extend(quote!(__netcore::Part::new(#name, *#format, #route::describe),));
        if packing.route.is_described() {
            keep.extend(keep_by(quote!(#route::keep_local)));
            groups.extend(quote!(#route::groups(__coder, #format);));
            shift.extend(match is_packed {
                true => packed::shift(member, &quote!(#route::shift)),
                false => quote!(#route::shift(&mut self.#member, &__from.#member, &__to.#member);),
            });
        }
        if packing.non_finite.is_none() {
            finite.extend(quote!(&& #route::floats_are_finite(#value)));
        }
    }
    let both =
        if is_packed { quote!(__this, __other) } else { quote!(#path { #new }, #path { #old }) };
    Variant {
        pattern: quote!(#path { #new }),
        copies,
        encode,
        decode: quote!(::core::result::Result::Ok(#path { #decode })),
        parts: quote!(&[#parts]),
        groups,
        shift,
        finite: quote!(true #finite),
        keep_local: quote!((#both) => { #keep }),
    }
}

/// The bodies of the methods. One that is empty leaves the trait's default.
#[derive(Default)]
pub(super) struct Methods {
    pub(super) encode: TokenStream,
    pub(super) decode: TokenStream,
    pub(super) describe: TokenStream,
    pub(super) finite: TokenStream,
    /// The arms of its match.
    pub(super) keep_local: TokenStream,
    pub(super) groups: TokenStream,
    pub(super) shift: TokenStream,
}

fn methods(value: &Value, formats: &mut Formats) -> Methods {
    let name = bare(&value.name);
    match &value.body {
        Body::Flags(flags) => flags::methods(flags),
        Body::Struct(fields) | Body::Packed(fields) => {
            let is_packed = matches!(value.body, Body::Packed(_));
            let Variant {
                pattern,
                copies,
                encode,
                decode,
                parts,
                groups,
                shift,
                finite,
                keep_local,
            } = record(&quote!(Self), fields, is_packed, &value.generics, formats);
            let bind = if is_packed { copies } else { quote!(let #pattern = self;) };
            Methods {
                encode: quote!(#bind #encode),
                decode,
                describe: quote!(__describer.structure::<Self>(#name, #parts)),
                finite: quote!(#bind #finite),
                keep_local,
                groups,
                shift,
            }
        }
        Body::Enum(variants) => {
            let count = variants.len() as u32;
            let [mut encodes, mut decodes, mut describes, mut finites, mut keeps] =
                std::array::from_fn(|_| TokenStream::new());
            for (index, (variant, fields)) in (0_u32..).zip(variants) {
                let Variant { pattern, encode, decode, parts, finite, keep_local, .. } =
                    record(&quote!(Self::#variant), fields, false, &value.generics, formats);
                let variant = bare(variant);
                encodes.extend(quote!(#pattern => { __out.variant(#index, #count); #encode }));
                decodes.extend(quote!(#index => #decode,));
                describes.extend(quote!((#variant, #parts),));
                finites.extend(quote!(#pattern => #finite,));
                keeps.extend((!fields.is_empty()).then_some(keep_local));
            }
            // A reference to an empty enum does not count as empty.
            let this = if variants.is_empty() { quote!(*self) } else { quote!(self) };
            Methods {
                encode: quote!(match #this { #encodes }),
                decode: quote!(match __input.variant(#count)? { #decodes _ => __netcore::never() }),
                describe: quote!(__describer.enumeration::<Self>(#name, &[#describes])),
                finite: quote!(match #this { #finites }),
                keep_local: keeps,
                ..Methods::default()
            }
        }
        Body::Refused => {
            let never = quote!(__netcore::never());
            Methods {
                encode: never.clone(),
                decode: never.clone(),
                describe: never.clone(),
                finite: never,
                ..Methods::default()
            }
        }
    }
}

/// The items that make `value` a `NetValue`. They need a scope of their own.
pub(crate) fn expand(value: &Value) -> TokenStream {
    let mut formats = Formats::default();
    let Methods { encode, decode, describe, finite, keep_local, groups, shift } =
        methods(value, &mut formats);
    let shift = (value.replaces && !shift.is_empty()).then(|| {
        quote! {
            #[inline]
            fn __shift(&mut self, __from: &Self, __to: &Self) {
                #shift
            }
        }
    });
    // Only a field is sent as changes, and an enum with lanes has the one of the default.
    let groups = (value.replaces && !groups.is_empty()).then(|| {
        quote! {
            #[inline]
            fn __groups<__Coder: __netcore::GroupCoder>(__coder: &mut __Coder, _: &__netcore::Format) {
                #groups
            }
        }
    });
    let keep_local = (value.replaces && !keep_local.is_empty()).then(|| {
        quote! {
            #[inline]
            fn keep_local(&mut self, __replaced: &mut Self) {
                match (self, __replaced) { #keep_local _ => {} }
            }
        }
    });
    let name = &value.name;
    let formats = formats.constants;
    let (params, arguments, bounds) = value.generics.split_for_impl();
    quote! {
        #(#formats)*

        #[automatically_derived]
        impl #params __netcore::NetValue for #name #arguments #bounds {
            #[inline]
            fn encode(&self, __out: &mut __netcore::Encoder, _: &__netcore::Format) {
                #encode
            }

            #[inline]
            fn decode(
                __input: &mut __netcore::Decoder<'_>,
                _: &__netcore::Format,
            ) -> ::core::result::Result<Self, __netcore::DecodeError> {
                #decode
            }

            fn describe(
                __describer: &mut __netcore::Describer<'_>,
                _: &__netcore::Format,
            ) -> __netcore::WireType {
                #describe
            }

            #[inline]
            fn floats_are_finite(&self) -> bool {
                #finite
            }

            #groups
            #keep_local
            #shift
        }
    }
}
