//! `#[rpcs]` on a trait: rewrites its methods, and makes its `dyn` a target of references.

use proc_macro2::TokenStream;
use quote::{ToTokens, quote};
use syn::{FnArg, ItemTrait, Pat, Path, TraitItem, TraitItemFn, parse_quote};

use super::owner::RpcOwner;
use super::parse::{self, Method};
use super::{Rpc, client_only, expand};
use crate::errors::Errors;
use crate::tokens::{bare, crate_path};

pub(super) fn on_trait(
    mut definition: ItemTrait,
    krate: Option<&Path>,
    errors: &mut Errors,
) -> TokenStream {
    let generated = RpcOwner::of_trait(&definition, errors).map(|owner| {
        let rpcs = parse::rpcs(methods_of(&mut definition), &owner, errors);
        methods_of(&mut definition).iter_mut().for_each(Method::strip);
        for rpc in &rpcs {
            adapt_methods(&mut definition, &owner, rpc, krate);
        }
        add_client_only_forms(&mut definition);
        expand::expand(&owner, &rpcs, krate)
    });
    methods_of(&mut definition).iter_mut().for_each(Method::strip);
    quote!(#definition #generated)
}

pub(super) fn methods_of(definition: &mut ItemTrait) -> Vec<Method<'_>> {
    let vis = &definition.vis;
    let methods = definition.items.iter_mut().filter_map(|item| match item {
        TraitItem::Fn(TraitItemFn { attrs, sig, .. }) => Some(Method { attrs, vis, sig }),
        _ => None,
    });
    methods.collect()
}

/// Gives the body its context, and declares a validator that the trait leaves to its types.
fn adapt_methods(definition: &mut ItemTrait, owner: &RpcOwner, rpc: &Rpc, krate: Option<&Path>) {
    let body = rpc.implementation();
    for item in &mut definition.items {
        if let TraitItem::Fn(method) = item
            && method.sig.ident == body
            && (rpc.ctx.is_some() || !rpc.is_callable)
        {
            take_context(method, owner, rpc, krate);
        }
    }
    let declaration = rpc.validator.as_ref().and_then(|validator| validator.declaration(rpc));
    definition.items.extend(declaration.map(TraitItem::Fn));
}

/// A `Ctx<Self>` or a mistake keeps the method out of the `dyn`. In a default body, `ctx.rpc()` is
/// given the RPCs of the trait, as those of `Self` are not known there.
fn take_context(method: &mut TraitItemFn, owner: &RpcOwner, rpc: &Rpc, krate: Option<&Path>) {
    let bounds = &mut method.sig.generics.make_where_clause().predicates;
    bounds.push(parse_quote!(Self: ::core::marker::Sized + 'static));
    let Some(FnArg::Typed(ctx)) = method.sig.inputs.iter().nth(1).filter(|_| rpc.is_callable)
    else {
        return;
    };
    let is_exclusive = matches!(&*ctx.ty, syn::Type::Reference(lent) if lent.mutability.is_some());
    let (Pat::Ident(ctx), Some(block), true) = (&*ctx.pat, &mut method.default, is_exclusive)
    else {
        return;
    };
    let ctx = &ctx.ident;
    let ty = &owner.ty;
    let krate = crate_path(krate);
    let wrap = parse_quote!(let #ctx = &mut #krate::__private::TraitCtx::<Self, #ty>::new(#ctx););
    block.stmts.insert(0, wrap);
}

/// A client-only build still declares the methods whose bodies it leaves out, as types override them.
/// They are no part of the `dyn` there, so nothing links an override in.
fn add_client_only_forms(definition: &mut ItemTrait) {
    let mut forms = Vec::new();
    for item in &definition.items {
        let TraitItem::Fn(method) = item else { continue };
        let Some(gate) = method.attrs.iter().position(client_only::is_gate) else { continue };
        let mut form = method.clone();
        form.attrs[gate] = client_only::opposite_gate();
        form.attrs.push(parse_quote!(#[allow(unused_variables, unused_mut)]));
        let bounds = &mut form.sig.generics.make_where_clause().predicates;
        bounds.push(parse_quote!(Self: ::core::marker::Sized));
        form.default = Some(parse_quote!({ ::core::unreachable!("only a server runs this") }));
        form.semi_token = None;
        forms.push(TraitItem::Fn(form));
    }
    definition.attrs.extend((!forms.is_empty()).then(client_only::allowance));
    definition.items.extend(forms);
}

/// The traits of the `dyn`. `rows` is its table of RPCs for a `__T`.
pub(super) fn expand_impls(
    owner: &RpcOwner,
    senders: &impl ToTokens,
    rows: &TokenStream,
) -> TokenStream {
    let RpcOwner { ty, ident, .. } = owner;
    let name = bare(ident);
    quote! {
        #[automatically_derived]
        impl __netcore::Interface for #ty {
            const NAME: &'static str = #name;
        }

        #[automatically_derived]
        impl __netcore::RefTarget for #ty {
            type Handle<'w> = __netcore::TraitMut<'w, Self>;

            fn __get(__world: &__netcore::World, __object: __netcore::NetId) -> ::core::option::Option<&Self> {
                <Self as __netcore::Interface>::find(__world, __object)
            }

            fn __get_mut(
                __world: &mut __netcore::World,
                __object: __netcore::NetId,
            ) -> ::core::option::Option<Self::Handle<'_>> {
                <Self as __netcore::Interface>::find_mut(__world, __object)
            }
        }

        #[automatically_derived]
        impl<__T: #ident + __netcore::Replicate> __netcore::ImplementedBy<__T> for #ty {
            const RPCS: &'static [__netcore::RpcEntry] = #rows;

            fn upcast(__object: &__T) -> &Self {
                __object
            }

            fn upcast_mut(__object: &mut __T) -> &mut Self {
                __object
            }
        }

        #[automatically_derived]
        impl __netcore::RpcTarget for #ty {
            type Calls<'w> = #senders<'w>;

            #[inline]
            fn calls(__sender: __netcore::Sender<'_, Self>) -> #senders<'_> {
                #senders(__sender)
            }
        }
    }
}
