//! Writes what the runtime reads: the table of members, the ways to reach them, and their notifies.

use std::collections::BTreeMap;

use proc_macro2::{Span, TokenStream};
use quote::{ToTokens, quote, quote_spanned};

use super::codec::CodecTokens;
use super::{Kind, Member, Notify, Object};
use crate::packing::{Formats, Route};
use crate::stand_in::notify_stand_in;
use crate::tokens::{bare, blame, derived, respan, rpc_table, start};

pub(super) fn expand(object: &Object) -> TokenStream {
    let Object { schema_name, members, .. } = object;
    let ty = object.ty();
    let handle = object.handle();
    let (params, _, bounds) = object.generics.split_for_impl();
    let handle_generics = super::handle::generics(object);
    let (_, handle_arguments, _) = handle_generics.split_for_impl();

    let mut formats = Formats::default();
    let mut codec = CodecTokens::default();
    let mut rows = Vec::new();
    for member in members {
        let is_field = matches!(member.kind, Kind::Field { .. });
        let is_sent = is_field && member.packing.route != Route::Unknown;
        let format = is_sent.then(|| formats.add(&member.packing, &object.generics));
        rows.extend(row(member, format.as_ref()));
        codec.add(member, format.as_ref());
    }
    let methods = codec.methods();
    let write = codec.write();
    let formats = formats.constants;
    let (indices, idents): (Vec<_>, Vec<_>) =
        members.iter().map(|member| &member.ident).enumerate().unzip();
    let notify_member = notify_member(object);
    let switches = switches(object);
    let transient = object.is_transient.then(|| quote! { const __IS_TRANSIENT: bool = true; });
    let rpc_table = rpc_table(Span::call_site());
    let flattened_rpcs = flattened_rpcs(object);
    // A generic type has no constants until it is registered, which reads `RPCS`.
    let (check_now, check_later) = match one_location(object) {
        Some(check) if object.generics.params.is_empty() => {
            (Some(quote!(const _: () = #check)), None)
        }
        check => (None, check),
    };

    quote! {
        #(#formats)*
        #check_now
        #switches

        #[automatically_derived]
        impl #params __netcore::Members for #ty #bounds {
            fn member(&self, __index: usize) -> &dyn ::core::any::Any {
                match __index { #(#indices => &self.#idents,)* _ => __netcore::never() }
            }

            fn member_mut(&mut self, __index: usize) -> &mut dyn ::core::any::Any {
                match __index { #(#indices => &mut self.#idents,)* _ => __netcore::never() }
            }

            #methods
        }

        #[automatically_derived]
        impl #params __netcore::Shape for #ty #bounds {
            const NAME: &'static str = #schema_name;
            const MEMBERS: &'static [__netcore::Member] = &[#(#rows),*];
            #transient

            #write
        }

        #[automatically_derived]
        impl #params __netcore::Replicate for #ty #bounds {
            type Mut<'w> = #handle #handle_arguments;

            const RPCS: &'static [__netcore::RpcEntry] = {
                use __netcore::NoRpcs as _;
                #check_later
                Self::#rpc_table
            };

            #flattened_rpcs

            #[inline]
            fn handle(__tracked: __netcore::Tracked<'_, Self>) -> Self::Mut<'_> {
                #handle(__tracked)
            }

            #notify_member
        }
    }
}

fn row(member: &Member, format: Option<&TokenStream>) -> Option<TokenStream> {
    let name = bare(&member.ident);
    let ty = &member.packing.ty;
    let route = &member.route;
    let codec = match member.packing.route {
        Route::Native | Route::Via => quote!(#route::CODEC),
        Route::Serde => quote!(<#ty as __netcore::BySerde>::CODEC),
        Route::Unknown => return None,
    };
    let Kind::Field { cond, notify, location, predicted } = &member.kind else {
        return Some(quote!(<#ty as __netcore::Flattened>::MEMBER.named(#name)));
    };
    let cond = cond.as_ref().map(|cond| quote!(.cond(__netcore::Cond::#cond)));
    let transient = member.is_transient.then(|| quote!(.transient()));
    let notify = notify
        .as_ref()
        .map(|Notify { always, on_server, .. }| quote!(.notify(#always, #on_server)));
    let location = location.as_ref().map(|key| {
        let ty = respan(ty, key.span());
        quote!(.location::<#ty>())
    });
    let predicted = predicted.as_ref().map(|key| {
        // An `Interpolated` that can be sent can be predicted, and one that cannot has its own error.
        if member.is_interpolated || !member.packing.route.is_described() {
            return quote!(.predicted(()));
        }
        let ty = respan(member.packing.sent_ty(), key.span());
        quote!(.predicted(<#ty as __netcore::TakesPredicted>::PROOF))
    });
    let authority = member.owner_authority.as_ref().map(|it| it.expand(&member.packing));
    Some(quote! {
        __netcore::Member::field(#name, #codec, *#format)
            #cond #transient #notify #location #predicted #authority
    })
}

/// The statement that refuses a second `location` which a flattened struct brings in.
fn one_location(object: &Object) -> Option<TokenStream> {
    let flatten = object.members.iter().rev().find_map(|member| match &member.kind {
        Kind::Flattened(key) => Some(key),
        Kind::Field { .. } => None,
    })?;
    let ty = object.ty();
    Some(quote_spanned! {blame(flatten.span())=>
        __netcore::check_locations(<#ty as __netcore::Shape>::MEMBERS);
    })
}

fn flattened_rpcs(object: &Object) -> Option<TokenStream> {
    let flattened = object.members.iter().filter(|member| {
        matches!(member.kind, Kind::Flattened(_)) && member.packing.route != Route::Unknown
    });
    let adds = flattened.map(|Member { ident, packing, .. }| {
        let ty = &packing.ty;
        let name = bare(ident);
        quote!(<#ty as __netcore::Flattened>::add_rpcs(__table, #name);)
    });
    let adds: TokenStream = adds.collect();
    (!adds.is_empty())
        .then(|| quote!(fn add_flattened_rpcs(__table: &mut __netcore::RpcTable) { #adds }))
}

fn notify_member(object: &Object) -> Option<TokenStream> {
    let mut stand_ins = BTreeMap::new();
    let mut arms = Vec::new();
    for (index, Member { ident, packing, route, kind, .. }) in object.members.iter().enumerate() {
        let ty = &packing.ty;
        let old = match packing.route {
            Route::Native | Route::Via => quote!(#route::OLD),
            Route::Serde => quote!(::core::marker::PhantomData::<#ty>),
            Route::Unknown => continue,
        };
        let method = match kind {
            Kind::Field { notify: Some(notify), .. } => &notify.method,
            Kind::Field { .. } => continue,
            Kind::Flattened(_) => {
                let descend = quote!(<#ty as __netcore::Flattened>::descend);
                arms.push(quote!(#index => #descend(&mut self.#ident, __notice),));
                continue;
            }
        };
        let method = match method.get_ident() {
            Some(name) => {
                stand_ins.insert(bare(name), notify_stand_in(name));
                respan(quote!(Self::#name), blame(name.span()))
            }
            None => method.to_token_stream(),
        };
        arms.push(quote_spanned! {blame(start(&method))=>
            #index => __notice.deliver(self, #old, #method),
        });
    }
    let stand_ins = stand_ins.values();
    (!arms.is_empty()).then(|| {
        quote! {
            const HAS_NOTIFIES: bool = true;

            fn notify_member(&mut self, __index: usize, __notice: __netcore::Notice<'_>) {
                #(#stand_ins)*
                match __index { #(#arms)* _ => {} }
            }
        }
    })
}

/// The constants that name `Custom` and `Dynamic` fields.
fn switches(object: &Object) -> Option<TokenStream> {
    let switch = |(index, member): (usize, &Member)| {
        let (kind, method) = match &member.kind {
            Kind::Field { cond: Some(cond), .. } if cond == "Custom" => {
                (quote!(__netcore::CustomField), "set_field_active")
            }
            Kind::Field { cond: Some(cond), .. } if cond == "Dynamic" => {
                (quote!(__netcore::DynamicField), "set_field_condition")
            }
            _ => return None,
        };
        let field = bare(&member.ident);
        let name = derived(format_args!("{}_FIELD", field.to_uppercase()), &member.ident);
        let vis = respan(&member.vis, name.span());
        let doc = format!("Names the field `{field}` for `World::{method}`.");
        Some(quote!(#[doc = #doc] #vis const #name: #kind = #kind::new::<Self>(#index);))
    };
    let switches: Vec<_> = object.members.iter().enumerate().filter_map(switch).collect();
    let (params, _, bounds) = object.generics.split_for_impl();
    let ty = object.ty();
    (!switches.is_empty()).then(|| quote!(impl #params #ty #bounds { #(#switches)* }))
}
