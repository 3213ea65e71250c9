//! `#[derive(NetEvent)]`: a trait with one RPC, whose arguments are the event's fields.

use proc_macro2::TokenStream;
use quote::{format_ident, quote};
use syn::{DeriveInput, Error, Result};

use crate::fields::{self, Field, Settings, construct};

pub(crate) fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let ident = &input.ident;
    let name = ident.to_string();
    let settings = Settings::parse(&input.attrs, "rpc", ident)?;
    settings.refuse("validate", "an event has no validator: check it in its observer")?;
    let kinds = [("server", "Server"), ("client", "Client"), ("multicast", "Multicast")];
    let Some((_, kind)) = kinds.iter().find(|(key, _)| settings.get(key).is_some()) else {
        let message =
            "say where the event goes: `#[rpc(server)]`, `#[rpc(client)]` or `#[rpc(multicast)]`";
        return Err(Error::new(ident.span(), message));
    };
    let kind = format_ident!("{kind}");
    let options = &settings.0;

    let fields = fields::parse(input, "net")?;
    let sent: Vec<&Field> = fields.iter().filter(|field| !field.is_skipped).collect();
    let names: Vec<_> = sent.iter().map(|field| &field.name).collect();
    let types: Vec<_> = sent.iter().map(|field| field.sent_ty()).collect();
    let attributes = sent.iter().map(|field| {
        let options = &field.settings.0;
        (!options.is_empty()).then(|| quote!(#[net(#(#options),*)]))
    });
    let arguments = sent.iter().map(|field| {
        let place = field.place();
        match field.has_entities {
            true => quote!(__bevy::EntityField::to_sent(&#place, __copying)),
            false => field.moved(),
        }
    });
    let make = construct(&fields, |field| {
        let name = &field.name;
        match field.has_entities {
            true => quote!(__bevy::EntityField::from_sent(&#name, __copying)),
            false => quote!(#name),
        }
    });
    let interface = format_ident!("{ident}Rpc");

    Ok(quote! {
        #[allow(missing_docs, unreachable_pub, unused_variables, clippy::too_many_arguments)]
        const _: () = {
            use ::netcore_bevy::__private as __bevy;
            use __bevy::netcore::Ctx;

            #[__bevy::netcore::rpcs(crate = __bevy::netcore)]
            trait #interface {
                #[rpc(#(#options),*)]
                fn call(&mut self, __ctx: &mut Ctx<Self> #(, #attributes #names: #types)*) {
                    __bevy::arrive::<#ident, Self>(__ctx, (#(#names,)*));
                }
            }

            impl<T: __bevy::netcore::Replicate> #interface for T {}

            #[automatically_derived]
            impl ::netcore_bevy::NetEvent for #ident {
                type Arguments = (#(#types,)*);

                const KIND: __bevy::netcore::RpcKind = __bevy::netcore::RpcKind::#kind;

                fn list<T: __bevy::netcore::Replicate>(game: __bevy::netcore::Game) -> __bevy::netcore::Game {
                    game.implements::<T, dyn #interface>()
                }

                fn send(
                    self,
                    __world: &mut __bevy::netcore::World,
                    __target: __bevy::netcore::NetId,
                    __copying: &mut __bevy::Copying<'_>,
                ) {
                    __world.rpc_as::<dyn #interface>(__target).call(#(#arguments),*);
                }

                fn make((#(#names,)*): Self::Arguments, __copying: &mut __bevy::Copying<'_>) -> Self {
                    #make
                }
            }

            __bevy::inventory::submit! { __bevy::EventType::of::<#ident>(#name) }
        };
    })
}
