//! `#[derive(NetComponent)]`: a subobject with the component's fields, and the copies each way.

use proc_macro2::TokenStream;
use quote::quote;
use syn::{DeriveInput, Error, Result};

use crate::fields::{self, Field, Settings, construct, mentions};

/// The options of `Replicate` that a component lacks, each with its cure.
const REFUSED: [(&str, &str); 6] = [
    ("notify", "a component has no notifies: query it with `Changed`"),
    ("notify_always", "a component has no notifies: query it with `Changed`"),
    ("notify_server", "a component has no notifies: query it with `Changed`"),
    ("location", "an entity's location is its `Transform`: remove `location`"),
    ("flatten", "a component cannot be flattened: make the other struct a component too"),
    ("validate", "a component has no validators: correct the value in a system on the server"),
];

/// The code for the fields that are sent, in the order of the subobject's.
#[derive(Default)]
struct Parts {
    declarations: TokenStream,
    store: TokenStream,
    store_owned: TokenStream,
    load: TokenStream,
}

pub(crate) fn derive(input: &DeriveInput) -> Result<TokenStream> {
    let ident = &input.ident;
    let mut settings = Settings::parse(&input.attrs, "replicated", ident)?;
    let cond = condition(&mut settings)?;
    let own_name = ident.to_string();
    let name = settings.take("name").map_or_else(|| quote!(#own_name), |name| name.value);
    let others = &settings.0;

    let fields = fields::parse(input, "replicated")?;
    let sent = || fields.iter().filter(|field| !field.is_skipped);
    let mut parts = Parts::default();
    for field in sent() {
        check(field)?;
        parts.add(field);
    }
    let Parts { declarations, store, store_owned, load } = parts;
    let make = construct(&fields, received);
    let has = |key| sent().any(|field| field.settings.get(key).is_some());
    let is_interpolated = has("interpolate");
    let is_predicted = has("predicted");
    let has_owned_fields = sent().any(is_owners);
    let has_entities = sent().any(|field| field.has_entities);

    Ok(quote! {
        const _: () = {
            use ::netcore_bevy::__private as __bevy;

            #[derive(__bevy::netcore::Replicate, ::core::default::Default)]
            #[replicated(crate = __bevy::netcore, name = #name #(, #others)*)]
            #[allow(missing_docs, missing_debug_implementations, unreachable_pub)]
            pub struct __State { #declarations }

            impl __bevy::netcore::Subobject for __State {}

            #[automatically_derived]
            #[allow(unused_variables)]
            impl ::netcore_bevy::NetComponent for #ident {
                type State = __State;

                const COND: __bevy::netcore::Cond = __bevy::netcore::Cond::#cond;
                const IS_INTERPOLATED: bool = #is_interpolated;
                const IS_PREDICTED: bool = #is_predicted;
                const HAS_OWNED_FIELDS: bool = #has_owned_fields;
                const HAS_ENTITIES: bool = #has_entities;

                #[inline]
                fn store(&self, state: &mut __State, copying: &mut __bevy::Copying<'_>) { #store }

                #[inline]
                fn store_owned(&self, state: &mut __State, copying: &mut __bevy::Copying<'_>) { #store_owned }

                #[inline]
                fn load(&mut self, state: &__State, copying: &mut __bevy::Copying<'_>) {
                    #load
                }

                fn make(state: &__State, copying: &mut __bevy::Copying<'_>) -> Self {
                    #make
                }
            }

            __bevy::inventory::submit! { __bevy::ComponentType::of::<#ident>(#name) }
        };
    })
}

/// The condition of the whole component.
fn condition(settings: &mut Settings) -> Result<TokenStream> {
    refuse_switches(settings)?;
    Ok(settings.take("cond").map_or_else(|| quote!(None), |cond| cond.value))
}

fn refuse_switches(settings: &Settings) -> Result<()> {
    let Some(cond) = settings.get("cond") else { return Ok(()) };
    if ["Custom", "Dynamic"].iter().any(|switch| mentions(cond.value.clone(), switch)) {
        let message = "a component has no switches: remove the component, or use `NetGroup`";
        return Err(Error::new_spanned(&cond.value, message));
    }
    Ok(())
}

fn check(field: &Field) -> Result<()> {
    for (key, message) in REFUSED {
        field.settings.refuse(key, message)?;
    }
    if mentions(field.ty.clone(), "Interpolated") {
        let message =
            "a component holds the plain value: write `#[replicated(interpolate)]` on that";
        return Err(Error::new_spanned(&field.ty, message));
    }
    if field.has_entities {
        field.settings.refuse("interpolate", "an `Entity` cannot be interpolated")?;
        field.settings.refuse("serde", "an `Entity` differs between machines: remove `serde`")?;
    }
    refuse_switches(&field.settings)
}

fn is_owners(field: &Field) -> bool {
    field.settings.get("authority").is_some_and(|it| mentions(it.value.clone(), "Owner"))
}

fn is_interpolated(field: &Field) -> bool {
    field.settings.get("interpolate").is_some()
}

/// The field's value, from `state`.
fn received(field: &Field) -> TokenStream {
    let name = &field.name;
    if field.has_entities {
        quote!(__bevy::EntityField::from_sent(&state.#name, copying))
    } else if is_interpolated(field) {
        quote!(::core::clone::Clone::clone(copying.moment().of(&state.#name)))
    } else {
        quote!(::core::clone::Clone::clone(&state.#name))
    }
}

impl Parts {
    fn add(&mut self, field: &Field) {
        let name = &field.name;
        let place = field.place();
        let mut ty = field.sent_ty();
        let (store, load) = if field.has_entities {
            (
                quote!(state.#name = __bevy::EntityField::to_sent(&#place, copying);),
                quote!(__bevy::EntityField::load(&mut #place, &state.#name, copying);),
            )
        } else if is_interpolated(field) {
            ty = quote!(__bevy::netcore::Interpolated<#ty>);
            (
                quote!(__bevy::store_interpolated(&#place, &mut state.#name, copying.moment());),
                quote!(::core::clone::Clone::clone_from(&mut #place, copying.moment().of(&state.#name));),
            )
        } else {
            (
                quote!(::core::clone::Clone::clone_from(&mut state.#name, &#place);),
                quote!(::core::clone::Clone::clone_from(&mut #place, &state.#name);),
            )
        };
        let passed = field.settings.0.iter().filter(|setting| setting.key != "interpolate");
        self.declarations.extend(quote!(#[replicated(no_setters #(, #passed)*)] #name: #ty,));
        if is_owners(field) {
            self.store_owned.extend(store.clone());
        }
        self.store.extend(store);
        self.load.extend(load);
    }
}
