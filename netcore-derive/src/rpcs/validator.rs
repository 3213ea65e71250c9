//! Finds, checks and calls the `x_validate` of an RPC.
//!
//! One in the same block is checked here. One in another block is left to the compiler.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Attribute, FnArg, ImplItemFn, ReturnType, Signature, Type, parse_quote};

use super::signature::{SelfAccess, access};
use super::{Argument, RpcOwner};
use crate::errors::Errors;
use crate::stand_in::stand_in;
use crate::tokens::{bare, blame, peel_type, respan, show, start};

pub(super) struct Validator {
    /// Lies at the `validate` option.
    name: Ident,
    is_in_block: bool,
}

impl Validator {
    /// `None` if the method has a mistake. `key` is the `validate` option, and `gate` is the cfg
    /// that the RPC's body is under.
    pub(super) fn find(
        key: &Ident,
        rpc: &Ident,
        arguments: &[Argument],
        methods: &mut [&mut ImplItemFn],
        gate: Option<Attribute>,
        errors: &mut Errors,
    ) -> Option<Self> {
        let name = Ident::new(&format!("{}_validate", bare(rpc)), key.span());
        let Some(method) = methods.iter_mut().find(|method| method.sig.ident == name) else {
            return Some(Self { name, is_in_block: false });
        };
        method.attrs.push(parse_quote! {
            #[allow(clippy::ptr_arg, clippy::ref_option, clippy::trivially_copy_pass_by_ref, clippy::unused_self)]
        });
        method.attrs.extend(gate);
        let mistakes = mistakes(&method.sig, arguments.len());
        for (at, problem) in &mistakes {
            let cure = format!("write `{}`", wanted(&name, arguments));
            errors.add(at, format!("`{name}` {problem}"), cure);
        }
        mistakes.is_empty().then_some(Self { name, is_in_block: true })
    }

    /// The `validate` method of `Call`.
    pub(super) fn expand(&self, owner: &RpcOwner, arguments: &[Argument]) -> TokenStream {
        let name = &self.name;
        let ty = &owner.ty;
        let stand_in = (!self.is_in_block).then(|| {
            let types = arguments.iter().map(|argument| &argument.packing.ty);
            let cure =
                format!("add `{}` to an `impl {}` block", wanted(name, arguments), owner.ident);
            stand_in(name, &quote!((&self, #(_: &#types),*) -> bool), "needs that method", &cure)
        });
        let lent = arguments.iter().map(|Argument { name, packing, .. }| {
            let mut name = name.clone();
            name.set_span(blame(start(&packing.ty)));
            quote_spanned!(name.span()=> &self.#name)
        });
        let owner = respan(ty, name.span());
        let call = quote_spanned!(blame(name.span())=> #owner::#name(__target, #(#lent),*));
        quote! {
            #[inline]
            fn validate(&self, __target: &#ty) -> bool {
                #stand_in
                #call
            }
        }
    }
}

/// The signature to write.
fn wanted(name: &Ident, arguments: &[Argument]) -> String {
    let parameter =
        |argument: &Argument| format!(", {}: &{}", argument.name, show(&argument.packing.ty));
    format!("fn {name}(&self{}) -> bool", arguments.iter().map(parameter).collect::<String>())
}

fn mistakes(signature: &Signature, count: usize) -> Vec<(TokenStream, &'static str)> {
    let mut mistakes = Vec::new();
    let name = || signature.ident.to_token_stream();
    if let Some(token) = &signature.asyncness {
        mistakes.push((token.to_token_stream(), "cannot be `async`"));
    }
    if access(signature) != SelfAccess::Shared {
        let at = signature.receiver().map_or_else(name, ToTokens::to_token_stream);
        mistakes.push((at, "must take `&self`"));
    }
    let types = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(peel_type(&typed.ty)),
        FnArg::Receiver(_) => None,
    });
    if types.clone().count() != count {
        mistakes.push((name(), "must take each argument of its RPC, and nothing else"));
    } else {
        let is_lent = |ty: &&Type| matches!(ty, Type::Reference(lent) if lent.mutability.is_none());
        let by_value = types.filter(|ty| !is_lent(ty)).map(ToTokens::to_token_stream);
        mistakes.extend(by_value.map(|ty| (ty, "must take its arguments by shared reference")));
    }
    match &signature.output {
        ReturnType::Type(_, ty) if show(ty).ends_with("bool") => {}
        ReturnType::Type(_, ty) => mistakes.push((ty.to_token_stream(), "must return `bool`")),
        ReturnType::Default => mistakes.push((name(), "must return `bool`")),
    }
    mistakes
}
