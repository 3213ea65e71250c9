//! Writes each RPC's parameter struct and sender, and the table that the derive picks up.

use proc_macro2::{Ident, TokenStream};
use quote::{quote, quote_spanned};
use syn::{Generics, Path};

use super::{Argument, Rpc, RpcOwner, client_only};
use crate::tokens::{bare, blame, derived, respan, scoped, without_self};
use crate::value::{self, Body, Field, Value};

pub(super) fn expand(owner: &RpcOwner, rpcs: &[Rpc], krate: Option<&Path>) -> TokenStream {
    let ty = &owner.ty;
    let structs = rpcs.iter().map(|rpc| params_struct(owner, rpc));
    let calls = rpcs.iter().map(|rpc| call(owner, rpc));
    let methods = rpcs.iter().map(|rpc| sender(owner, rpc));
    let rows = rpcs.iter().map(|rpc| {
        let cfgs = &rpc.cfgs;
        let params = params_name(owner, rpc);
        quote!(#(#cfgs)* __netcore::RpcEntry::of::<#params>())
    });
    let senders = derived(format_args!("{}Senders", bare(&owner.ident)), &owner.ident);
    let doc = format!("Calls the RPCs of a `{}`.", owner.ident);
    let seen = quote_spanned! {blame(owner.ident.span())=>
        const _: () = {
            use __netcore::NoRpcs as _;
            __netcore::check_rpcs(<#ty as __netcore::Replicate>::RPCS, #ty::__NETCORE_RPCS);
        };
    };
    // If the derive is missing, `seen` says so, and this keeps the other items from repeating it.
    let if_derived = quote!(where for<'__any> #ty: __netcore::Replicate);

    let hidden = quote! {
        #(#calls)*

        impl #ty #if_derived {
            #[doc(hidden)]
            pub const __NETCORE_RPCS: &'static [__netcore::RpcEntry<Self>] = &[#(#rows),*];
        }
        #seen

        #[doc = #doc]
        pub struct #senders<'__w>(__netcore::Sender<'__w, #ty>);

        impl #senders<'_> #if_derived {
            #(#methods)*
        }

        #[automatically_derived]
        impl __netcore::Rpcs for #ty #if_derived {
            type Senders<'w> = #senders<'w>;

            #[inline]
            fn senders(__sender: __netcore::Sender<'_, Self>) -> #senders<'_> {
                #senders(__sender)
            }
        }
    };
    let hidden = scoped(krate, &hidden);
    quote!(#(#structs)* #hidden)
}

/// `HeroMuzzleFlashParams` for `Hero::muzzle_flash`.
fn params_name(owner: &RpcOwner, rpc: &Rpc) -> Ident {
    let mut name = bare(&owner.ident);
    for word in bare(&rpc.ident).split('_') {
        let mut letters = word.chars();
        name.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    derived(name + "Params", &rpc.ident)
}

fn owned(rpc: &Rpc) -> impl Iterator<Item = &Argument> {
    rpc.arguments.iter().filter(|argument| argument.is_owned)
}

fn params_struct(owner: &RpcOwner, rpc: &Rpc) -> TokenStream {
    let name = params_name(owner, rpc);
    let cfgs = &rpc.cfgs;
    let vis = respan(&rpc.vis, name.span());
    let doc = format!("The arguments of the RPC `{}::{}`.", owner.ident, rpc.ident);
    let fields = owned(rpc).map(|Argument { name, packing, .. }| {
        let doc = format!("The argument `{name}`.");
        let ty = &packing.ty;
        quote!(#[doc = #doc] #vis #name: #ty)
    });
    quote!(#(#cfgs)* #[doc = #doc] #vis struct #name { #(#fields),* })
}

/// Makes the parameter struct a `NetValue` and a `Call`.
fn call(owner: &RpcOwner, rpc: &Rpc) -> TokenStream {
    let Rpc { cfgs, kind, reliable, when_shown, any_client, .. } = rpc;
    let ty = &owner.ty;
    let params = params_name(owner, rpc);
    let name = bare(&rpc.ident);
    let fields = owned(rpc).map(|argument| Field {
        member: argument.name.clone().into(),
        packing: argument.packing.clone(),
        skip: None,
    });
    let net_value = value::expand(&Value {
        name: params.clone(),
        generics: Generics::default(),
        body: Body::Struct(fields.collect()),
        replaces: false,
    });

    let (rate, rate_check) = match &rpc.rate {
        Some((key, rate)) => {
            let rate = rate.as_f64();
            let check = quote_spanned!(blame(*key)=> const _: () = __netcore::check_rate(#rate););
            (quote!(Some(#rate)), Some(check))
        }
        None => (quote!(None), None),
    };
    let validates = rpc.validator.is_some();
    let (gate, allowance, stripped) = if rpc.is_strippable {
        (Some(client_only::gate()), Some(client_only::allowance()), client_only::is_on())
    } else {
        (None, None, quote!(false))
    };
    let validate = rpc.validator.as_ref().map(|validator| {
        let method = validator.expand(owner, &rpc.arguments);
        quote!(#gate #method)
    });
    let run = rpc.is_callable.then(|| {
        let ctx = rpc.ctx.map(|span| quote_spanned!(blame(span)=> __ctx,));
        let body = rpc.implementation();
        let names = owned(rpc).map(|argument| &argument.name);
        quote!(#gate #ty::#body(__target, #ctx #(self.#names),*);)
    });

    quote! {
        #(#cfgs)*
        const _: () = {
            #net_value
            #rate_check

            #[automatically_derived]
            #allowance
            impl __netcore::Call<#ty> for #params {
                const DESCRIPTOR: __netcore::RpcDescriptor = __netcore::RpcDescriptor {
                    name: #name,
                    kind: __netcore::RpcKind::#kind,
                    reliable: #reliable,
                    when_shown: #when_shown,
                    validate: #validates,
                    any_client: #any_client,
                    rate: ::core::option::Option::#rate,
                    stripped: #stripped,
                };

                #validate

                #[inline]
                fn run(self, __target: &mut #ty, __ctx: &mut __netcore::Ctx<'_, #ty>) {
                    #run
                }
            }
        };
    }
}

fn sender(owner: &RpcOwner, rpc: &Rpc) -> TokenStream {
    let Rpc { cfgs, docs, .. } = rpc;
    let ty = &owner.ty;
    let params = params_name(owner, rpc);
    let span = blame(rpc.ident.span());
    let vis = respan(&rpc.vis, span);
    let name = respan(&rpc.ident, span);
    let fallback_doc = docs.is_empty().then(|| format!("Calls the RPC `{name}`.")).into_iter();
    let names: Vec<_> = rpc.arguments.iter().map(|argument| &argument.name).collect();
    let types = rpc.arguments.iter().map(|argument| &argument.packing.ty);
    let (generics, bounds, body) = if rpc.is_callable {
        (None, None, quote!(self.0.call(#params { #(#names),* })))
    } else {
        let bounds = without_self(&rpc.generics.where_clause, ty);
        (Some(without_self(&rpc.generics, ty)), Some(bounds), quote!(__netcore::never()))
    };
    quote_spanned! {span=>
        #(#cfgs)*
        #(#docs)*
        #(#[doc = #fallback_doc])*
        #[inline]
        #vis fn #name #generics(self, #(#names: #types),*) -> __netcore::Dispatch #bounds {
            #body
        }
    }
}
