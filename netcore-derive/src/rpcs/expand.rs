//! Writes each RPC's parameter struct and sender, and the table that the derive picks up.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{format_ident, quote, quote_spanned};
use syn::{Generics, Path, parse_quote};

use super::{Argument, Rpc, RpcOwner, client_only, interface};
use crate::errors::Errors;
use crate::options::AttributeOptions;
use crate::packing::Packing;
use crate::tokens::{applied, bare, blame, derived, respan, rpc_table, scoped, without_self};
use crate::value::{self, Body, Field, Value};

pub(super) fn expand(owner: &RpcOwner, rpcs: &[Rpc], krate: Option<&Path>) -> TokenStream {
    let ty = &owner.ty;
    let object = owner.object();
    let structs = rpcs.iter().map(|rpc| params_struct(owner, rpc));
    let calls = rpcs.iter().map(|rpc| call(owner, rpc));
    let methods = rpcs.iter().map(|rpc| sender(owner, rpc));
    let row = if owner.is_trait { quote!(of_trait) } else { quote!(of) };
    let rows = rpcs.iter().map(|rpc| {
        let cfgs = &rpc.cfgs;
        let params = applied(&rpc.params, &owner.generics);
        quote!(#(#cfgs)* __netcore::RpcEntry::#row::<#object, #params>())
    });
    let rows = quote!(&[#(#rows),*]);
    let senders = derived(format_args!("{}Senders", bare(&owner.ident)), &owner.ident);
    let doc = format!("Calls the RPCs of a `{}`.", owner.ident);
    let mut generics = if_derived(owner);
    let impls = match owner.is_trait {
        true => interface::expand_impls(owner, &senders, &rows),
        false => struct_impls(owner, &senders, &rows),
    };
    generics.params.insert(0, parse_quote!('__w));
    let (params, arguments, bounds) = generics.split_for_impl();
    let own_bounds = &owner.generics.where_clause;

    let hidden = quote! {
        #(#calls)*
        #impls

        #[doc = #doc]
        pub struct #senders #params (__netcore::Sender<'__w, #ty>) #own_bounds;

        impl #params #senders #arguments #bounds {
            #(#methods)*
        }
    };
    let hidden = scoped(krate, &hidden);
    quote!(#(#structs)* #hidden)
}

/// If a struct lacks the derive, one error says so, and this bound keeps other items from repeating it.
fn if_derived(owner: &RpcOwner) -> Generics {
    let mut generics = owner.generics.clone();
    if !owner.is_trait {
        let ty = &owner.ty;
        let bound = parse_quote!(for<'__any> #ty: __netcore::Replicate);
        generics.make_where_clause().predicates.push(bound);
    }
    generics
}

fn struct_impls(owner: &RpcOwner, senders: &Ident, rows: &TokenStream) -> TokenStream {
    let ty = &owner.ty;
    let table = rpc_table(blame(owner.ident.span()));
    let generics = if_derived(owner);
    let (params, _, bounds) = generics.split_for_impl();
    let mut with_lifetime = generics.clone();
    with_lifetime.params.insert(0, parse_quote!('w));
    let (_, arguments, _) = with_lifetime.split_for_impl();
    let seen = quote_spanned! {blame(owner.ident.span())=> {
        use __netcore::NoRpcs as _;
        __netcore::check_rpcs(<#ty as __netcore::Replicate>::RPCS, <#ty>::#table);
    }};
    // A generic type has no constants until one of its instances is used.
    let (check_now, check_later) = match owner.is_generic() {
        false => (Some(quote!(const _: () = #seen;)), None),
        true => (None, Some(quote!(const #seen;))),
    };
    quote! {
        impl #params #ty #bounds {
            #[doc(hidden)]
            pub const #table: &'static [__netcore::RpcEntry] = #rows;
        }
        #check_now

        #[automatically_derived]
        impl #params __netcore::Rpcs for #ty #bounds {
            type Senders<'w> = #senders #arguments;

            #[inline]
            fn senders(__sender: __netcore::Sender<'_, Self>) -> Self::Senders<'_> {
                #check_later
                #senders(__sender)
            }
        }
    }
}

fn owned(rpc: &Rpc) -> impl Iterator<Item = &Argument> {
    rpc.arguments.iter().filter(|argument| argument.is_owned)
}

/// The type of the field that ties the parameter struct of a generic type to one of its instances.
fn instance_marker(owner: &RpcOwner) -> Option<TokenStream> {
    let ty = &owner.ty;
    owner.is_generic().then(|| quote!(::core::marker::PhantomData<fn() -> #ty>))
}

fn params_struct(owner: &RpcOwner, rpc: &Rpc) -> TokenStream {
    let Rpc { params: name, cfgs, .. } = rpc;
    let vis = respan(&rpc.vis, name.span());
    let doc = format!("The arguments of the RPC `{}::{}`.", owner.ident, rpc.ident);
    let fields = owned(rpc).map(|Argument { name, packing, .. }| {
        let doc = format!("The argument `{name}`.");
        let ty = &packing.ty;
        quote!(#[doc = #doc] #vis #name: #ty,)
    });
    let marker = instance_marker(owner).map(|marker| quote!(__instance: #marker));
    let (params, _, bounds) = owner.generics.split_for_impl();
    quote!(#(#cfgs)* #[doc = #doc] #vis struct #name #params #bounds { #(#fields)* #marker })
}

fn net_value(owner: &RpcOwner, rpc: &Rpc) -> TokenStream {
    let arguments = owned(rpc).map(|argument| Field {
        member: argument.name.clone().into(),
        packing: argument.packing.clone(),
        skip: None,
    });
    let marker = instance_marker(owner).map(|marker| {
        let errors = &mut Errors::default();
        let options = AttributeOptions::of_tokens(TokenStream::new(), &[], errors);
        Field {
            member: parse_quote!(__instance),
            packing: Packing::parse(&parse_quote!(#marker), &options, &owner.ty, errors),
            skip: Some(Ident::new("skip", Span::call_site())),
        }
    });
    value::expand(&Value {
        name: rpc.params.clone(),
        generics: owner.generics.clone(),
        body: Body::Struct(arguments.chain(marker).collect()),
        replaces: false,
    })
}

/// Makes the parameter struct a `NetValue`, a `Params` and a `Call`.
fn call(owner: &RpcOwner, rpc: &Rpc) -> TokenStream {
    let Rpc { cfgs, kind, reliable, when_shown, any_client, .. } = rpc;
    let params = applied(&rpc.params, &owner.generics);
    let name = match owner.is_trait {
        true => format!("{}::{}", bare(&owner.ident), bare(&rpc.ident)),
        false => bare(&rpc.ident),
    };
    let net_value = net_value(owner, rpc);

    let (rate, rate_check) = match &rpc.rate {
        Some((key, rate)) => {
            let rate = rate.as_f64();
            let check = quote_spanned!(blame(*key)=> __netcore::check_rate(#rate););
            (quote!(Some(#rate)), Some(check))
        }
        None => (quote!(None), None),
    };
    let (check_now, check_later) = match rate_check {
        Some(check) if !owner.is_generic() => (Some(quote!(const _: () = #check)), None),
        check => (None, check),
    };
    let channel = rpc.channel.as_ref().map_or(quote!(None), |name| quote!(Some(#name)));
    let has_reply = rpc.reply.is_some();
    let reply = rpc.reply.clone().unwrap_or(quote!(()));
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
    let run = run(owner, rpc);
    let object = owner.object();
    let (own_params, _, own_bounds) = owner.generics.split_for_impl();
    let object_generics = owner.object_generics();
    let (object_params, _, object_bounds) = object_generics.split_for_impl();

    quote! {
        #(#cfgs)*
        #allowance
        const _: () = {
            #net_value
            #check_now

            #[automatically_derived]
            impl #own_params __netcore::Params for #params #own_bounds {
                const DESCRIPTOR: __netcore::RpcDescriptor = {
                    #check_later
                    __netcore::RpcDescriptor {
                        name: #name,
                        kind: __netcore::RpcKind::#kind,
                        reliable: #reliable,
                        when_shown: #when_shown,
                        channel: ::core::option::Option::#channel,
                        has_reply: #has_reply,
                        validate: #validates,
                        any_client: #any_client,
                        rate: ::core::option::Option::#rate,
                        stripped: #stripped,
                    }
                };

                type Reply = #reply;
            }

            #[automatically_derived]
            impl #object_params __netcore::Call<#object> for #params #object_bounds {
                #validate

                #[inline]
                fn run(
                    self,
                    __target: &mut #object,
                    __ctx: &mut __netcore::Ctx<'_, #object>,
                ) -> Self::Reply {
                    #run
                }
            }
        };
    }
}

/// The statements that call the body.
fn run(owner: &RpcOwner, rpc: &Rpc) -> TokenStream {
    if !rpc.is_callable {
        return quote!(__netcore::never());
    }
    let ctx = rpc.ctx.map(|span| quote_spanned!(blame(span)=> __ctx,));
    let path = owner.path();
    let body = rpc.implementation();
    let names = owned(rpc).map(|argument| &argument.name);
    let call = quote!(#path::#body(__target, #ctx #(self.#names),*));
    if !rpc.is_strippable {
        return call;
    }
    let gate = client_only::gate();
    let opposite = client_only::opposite_gate();
    quote!(#gate { #call } #opposite { __netcore::never() })
}

fn sender(owner: &RpcOwner, rpc: &Rpc) -> TokenStream {
    let Rpc { cfgs, docs, deprecated, .. } = rpc;
    let ty = &owner.ty;
    let params = applied(&rpc.params, &owner.generics);
    let span = blame(rpc.ident.span());
    let vis = respan(&rpc.vis, span);
    let name = respan(&rpc.ident, span);
    let fallback_doc = docs.is_empty().then(|| format!("Calls the RPC `{name}`.")).into_iter();
    let names: Vec<_> = rpc.arguments.iter().map(|argument| &argument.name).collect();
    let types = rpc.arguments.iter().map(|argument| &argument.packing.ty);
    let (send, result) = match &rpc.reply {
        Some(reply) => ("request", quote!(__netcore::Response<#reply>)),
        None => ("call", quote!(__netcore::Dispatch)),
    };
    let send = format_ident!("{send}{}", if owner.is_trait { "_trait" } else { "" });
    let (generics, bounds, body) = if rpc.is_callable {
        let marker = owner.is_generic().then(|| quote!(__instance: ::core::marker::PhantomData));
        (None, None, quote!(self.0.#send(#params { #(#names,)* #marker })))
    } else {
        let bounds = without_self(&rpc.generics.where_clause, ty);
        (Some(without_self(&rpc.generics, ty)), Some(bounds), quote!(__netcore::never()))
    };
    quote_spanned! {span=>
        #(#cfgs)*
        #(#docs)*
        #(#[doc = #fallback_doc])*
        #(#deprecated)*
        #[inline]
        #vis fn #name #generics(self, #(#names: #types),*) -> #result #bounds {
            #body
        }
    }
}
