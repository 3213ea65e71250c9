//! A type that `bitflags!` declares. It travels as its bits.
//!
//! Such a type wraps a hidden one, so it is reached through the crate's `Flags` trait instead.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{Fields, Type};

use super::expand::Methods;
use crate::tokens::peel_type;

/// The path of the `Flags` trait, if the one field is a `<_ as bitflags::__private::PublicFlags>::_`.
pub(super) fn flags_trait(fields: &Fields) -> Option<TokenStream> {
    let field = fields.iter().next().filter(|_| fields.len() == 1)?;
    let Type::Path(ty) = peel_type(&field.ty) else { return None };
    let names: Vec<_> = ty.path.segments.iter().map(|segment| &segment.ident).collect();
    let [krate, private, public_flags, _] = names[..] else { return None };
    let is_flags = ty.qself.is_some() && private == "__private" && public_flags == "PublicFlags";
    is_flags.then(|| quote!(#krate::Flags))
}

/// Bits that no flag names are kept, as a newer build may have given them a meaning.
pub(super) fn methods(flags: &TokenStream) -> Methods {
    let bits = quote!(<<Self as #flags>::Bits as __netcore::ByValue>);
    let plain = quote!(&__netcore::Format::PLAIN);
    Methods {
        encode: quote!(#bits::encode(&#flags::bits(self), __out, #plain)),
        decode: quote!(#bits::decode(__input, #plain).map(#flags::from_bits_retain)),
        describe: quote!(#bits::describe(__describer, #plain)),
        finite: quote!(true),
        groups: quote!(#bits::groups(__coder, #plain);),
        ..Methods::default()
    }
}
