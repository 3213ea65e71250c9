//! Writes the handle that `World::get_mut` gives. Every way from it to a `&mut` leaves a mark.

use proc_macro2::{Span, TokenStream};
use quote::quote;
use syn::{Generics, parse_quote};

use super::{Member, Object};
use crate::tokens::{bare, respan, without_self};

/// The object's parameters, after the lifetime of the world.
pub(super) fn generics(object: &Object) -> Generics {
    let mut generics = object.generics.clone();
    generics.params.insert(0, parse_quote!('w));
    generics
}

pub(super) fn expand(object: &Object) -> TokenStream {
    let ty = object.ty();
    let handle = object.handle();
    let generics = generics(object);
    let (params, arguments, bounds) = generics.split_for_impl();
    let params = without_self(params, &ty);
    let predicates = bounds.iter().flat_map(|bounds| &bounds.predicates);
    let bounds = without_self(quote!(where #(#predicates,)*), &ty);
    let vis = respan(&object.vis, Span::call_site());
    let doc = format!("Writes to a `{}`, and marks what it writes for replication.", object.ident);
    let setters =
        object.members.iter().enumerate().filter_map(|(index, member)| setters(index, member));

    quote! {
        #[doc = #doc]
        #vis struct #handle #params (__netcore::Tracked<'w, #ty>) #bounds;

        impl #params #handle #arguments #bounds {
            #(#setters)*
        }

        #[automatically_derived]
        impl #params ::core::ops::Deref for #handle #arguments #bounds {
            type Target = #ty;

            #[inline]
            fn deref(&self) -> &#ty {
                self.0.get()
            }
        }

        #[automatically_derived]
        impl #params ::core::ops::DerefMut for #handle #arguments #bounds {
            #[inline]
            fn deref_mut(&mut self) -> &mut #ty {
                self.0.mark_all()
            }
        }

        // Without the binder, a bound that is false would be an error.
        #[automatically_derived]
        impl #params ::core::fmt::Debug for #handle #arguments
        #bounds for<'__any> #ty: ::core::fmt::Debug
        {
            #[inline]
            fn fmt(&self, __out: &mut ::core::fmt::Formatter<'_>) -> ::core::fmt::Result {
                ::core::fmt::Debug::fmt(self.0.get(), __out)
            }
        }
    }
}

fn setters(index: usize, member: &Member) -> Option<TokenStream> {
    let [set, get_mut] = member.setters()?;
    let vis = respan(&member.vis, set.span());
    let field = &member.ident;
    let ty = &member.packing.ty;
    let set_doc = format!("Sets `{}`, and marks that field alone.", bare(field));
    let mut_doc = format!("Lends `{}`, and marks that field alone.", bare(field));
    Some(quote! {
        #[doc = #set_doc]
        #[inline]
        #vis fn #set(&mut self, value: #ty) {
            self.0.mark(#index).#field = value;
        }

        #[doc = #mut_doc]
        #[inline]
        #vis fn #get_mut(&mut self) -> &mut #ty {
            &mut self.0.mark(#index).#field
        }
    })
}
