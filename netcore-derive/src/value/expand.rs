//! Writes `impl NetValue`: one line for each field in each method.
//!
//! Every use of a field's type has the form `<Type as Trait>::method`, so that a type that cannot
//! be sent gives identical errors, which the compiler shows once.

use proc_macro2::TokenStream;
use quote::{format_ident, quote, quote_spanned};
use syn::{Generics, Member};

use super::{Body, Field, Value};
use crate::packing::{Formats, Route};
use crate::tokens::{bare, blame, respan};

/// The code for one struct or variant.
struct Variant {
    /// An arm of a match on `self`, up to the statements of its body.
    pattern: TokenStream,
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
    generics: &Generics,
    formats: &mut Formats,
) -> Variant {
    let [mut new, mut old, mut encode, mut decode, mut parts, mut finite, mut keep] =
        std::array::from_fn(|_| TokenStream::new());
    let mut groups = TokenStream::new();
    let mut shift = TokenStream::new();
    for (index, Field { member, packing, skip }) in fields.iter().enumerate() {
        let value = format_ident!("__new{index}");
        let replaced = format_ident!("__old{index}");
        new.extend(quote!(#member: #value,));
        old.extend(quote!(#member: #replaced,));
        let ty = &packing.ty;
        let route = match (skip, packing.route) {
            (_, Route::Unknown) => {
                decode.extend(quote!(#member: __netcore::never(),));
                continue;
            }
            (Some(skip), _) => {
                let ty = respan(ty, skip.span());
                let default =
                    quote_spanned!(blame(skip.span())=> <#ty as __netcore::Skipped>::fresh());
                decode.extend(quote!(#member: #default,));
                keep.extend(quote!(::core::mem::swap(#value, #replaced);));
                continue;
            }
            (None, Route::Native) => {
                keep.extend(quote!(<#ty as __netcore::ByValue>::keep_local(#value, #replaced);));
                quote!(<#ty as __netcore::ByValue>)
            }
            (None, Route::Serde) => quote!(<#ty as __netcore::BySerde>),
        };
        let format = formats.add(packing, generics);
        let name = match member {
            Member::Named(name) => bare(name),
            Member::Unnamed(_) => index.to_string(),
        };
        encode.extend(quote!(#route::encode(#value, __out, &#format);));
        decode.extend(quote!(#member: #route::decode(__input, &#format)?,));
        parts.extend(quote!(__netcore::Part::new(#name, #format, #route::describe),));
        if packing.route == Route::Native {
            groups.extend(quote!(#route::groups(__coder, &#format);));
            shift.extend(quote!(#route::shift(&mut self.#member, &__from.#member, &__to.#member);));
        }
        if packing.non_finite.is_none() {
            finite.extend(quote!(&& #route::floats_are_finite(#value)));
        }
    }
    Variant {
        pattern: quote!(#path { #new }),
        encode,
        decode: quote!(::core::result::Result::Ok(#path { #decode })),
        parts: quote!(&[#parts]),
        groups,
        shift,
        finite: quote!(true #finite),
        keep_local: quote!((#path { #new }, #path { #old }) => { #keep }),
    }
}

/// The bodies of the methods. One that is empty leaves the trait's default.
#[derive(Default)]
struct Methods {
    encode: TokenStream,
    decode: TokenStream,
    describe: TokenStream,
    finite: TokenStream,
    /// The arms of its match.
    keep_local: TokenStream,
    groups: TokenStream,
    shift: TokenStream,
}

fn methods(value: &Value, formats: &mut Formats) -> Methods {
    let name = bare(&value.name);
    match &value.body {
        Body::Struct(fields) => {
            let Variant { pattern, encode, decode, parts, groups, shift, finite, keep_local } =
                record(&quote!(Self), fields, &value.generics, formats);
            Methods {
                encode: quote!(let #pattern = self; #encode),
                decode,
                describe: quote!(__describer.structure::<Self>(#name, #parts)),
                finite: quote!(let #pattern = self; #finite),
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
                    record(&quote!(Self::#variant), fields, &value.generics, formats);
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
