//! Finds, checks and calls the `x_validate` of an RPC.
//!
//! One in the same block is checked here. One in another block is left to the compiler.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::{ToTokens, quote, quote_spanned};
use syn::{Attribute, FnArg, ReturnType, Signature, TraitItemFn, Type, parse_quote};

use super::parse::Method;
use super::signature::{SelfAccess, access};
use super::{Argument, Rpc, RpcOwner, client_only};
use crate::errors::Errors;
use crate::stand_in::validator_stand_in;
use crate::tokens::{bare, blame, contains, peel_type, respan, show, start};

pub(super) struct Validator {
    /// Lies at the `validate` option.
    name: Ident,
    is_in_block: bool,
    /// For each argument, the type behind the reference that the method takes, if it is spelled in
    /// another way than the argument's own.
    other_types: Vec<Option<Type>>,
}

impl Validator {
    /// `None` if the method has a mistake. `key` is the `validate` option, and `gate` is the cfg
    /// that the RPC's body is under.
    pub(super) fn find(
        key: &Ident,
        rpc: &Ident,
        arguments: &[Argument],
        methods: &mut [Method<'_>],
        gate: Option<Attribute>,
        errors: &mut Errors,
    ) -> Option<Self> {
        let name = Ident::new(&format!("{}_validate", bare(rpc)), key.span());
        let Some(method) = methods.iter_mut().find(|method| method.sig.ident == name) else {
            return Some(Self { name, is_in_block: false, other_types: Vec::new() });
        };
        method.attrs.push(parse_quote! {
            #[allow(clippy::ptr_arg, clippy::ref_option, clippy::trivially_copy_pass_by_ref, clippy::unused_self)]
        });
        method.attrs.extend(gate);
        let mistakes = mistakes(method.sig, arguments.len());
        for (at, problem) in &mistakes {
            let cure = format!("write `{}`", wanted(&name, arguments));
            errors.add(at, format!("`{name}` {problem}"), cure);
        }
        let other_types = other_types(method.sig, arguments);
        mistakes.is_empty().then_some(Self { name, is_in_block: true, other_types })
    }

    /// The method that each type must write, if a trait does not have it.
    pub(super) fn declaration(&self, rpc: &Rpc) -> Option<TraitItemFn> {
        let name = &self.name;
        let cfgs = &rpc.cfgs;
        let gate = rpc.is_strippable.then(client_only::gate);
        let doc = format!("Whether a client may call `{}` with these arguments.", rpc.ident);
        let names = rpc.arguments.iter().map(|argument| &argument.name);
        let types = rpc.arguments.iter().map(|argument| &argument.packing.ty);
        (!self.is_in_block).then(|| {
            parse_quote! {
                #(#cfgs)*
                #gate
                #[doc = #doc]
                #[allow(clippy::ptr_arg, clippy::ref_option, clippy::trivially_copy_pass_by_ref)]
                fn #name(&self, #(#names: &#types),*) -> bool;
            }
        })
    }

    /// The `validate` method of `Call`.
    pub(super) fn expand(&self, owner: &RpcOwner, arguments: &[Argument]) -> TokenStream {
        let name = &self.name;
        let ty = owner.object();
        let is_plain_struct = !owner.is_trait && !owner.is_generic();
        let stand_in = (!self.is_in_block && is_plain_struct).then(|| {
            let types: Vec<_> = arguments.iter().map(|argument| &argument.packing.ty).collect();
            validator_stand_in(name, &types)
        });
        let lent = arguments.iter().enumerate().map(|(at, Argument { name, packing, .. })| {
            let mut name = name.clone();
            let Some(Some(other)) = self.other_types.get(at) else {
                name.set_span(blame(start(&packing.ty)));
                return quote_spanned!(name.span()=> &self.#name);
            };
            let span = blame(start(other));
            name.set_span(span);
            let own = respan(&packing.ty, span);
            quote_spanned!(span=> <#own as __netcore::LendsAs<#other, _>>::lend(&self.#name))
        });
        let owner = respan(owner.path(), name.span());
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

/// See [`Validator::other_types`]. One that only a coercion could match is left to the compiler.
fn other_types(signature: &Signature, arguments: &[Argument]) -> Vec<Option<Type>> {
    let is_special = |tree: &TokenTree| match tree {
        TokenTree::Ident(ident) => ["dyn", "impl", "Self"].iter().any(|word| ident == word),
        TokenTree::Punct(punct) => punct.as_char() == '\'',
        _ => false,
    };
    let other = |(ty, argument): (&Type, &Argument)| {
        let Type::Reference(lent) = peel_type(ty) else { return None };
        let is_plain = signature.generics.params.is_empty() && !contains(&lent.elem, &is_special);
        (is_plain && show(&lent.elem) != show(&argument.packing.ty)).then(|| (*lent.elem).clone())
    };
    super::arguments::sent_types(signature).zip(arguments).map(other).collect()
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
