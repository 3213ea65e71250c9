//! Makes it an error for a setter of the handle to hide a method of the user's.
//!
//! Two checks, neither of which leaves code behind:
//! - A constant on the struct takes each name. It collides with an inherent method in any module,
//!   even a private one, and method calls ignore it.
//! - A function calls each name on the struct. The call reaches a trait of ours, unless a method of
//!   the user's comes first: that finds the traits in scope, and gives the error with the cure.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};
use syn::parse_quote;

use super::{Member, Object};
use crate::tokens::without_self;

pub(super) fn expand(object: &Object) -> TokenStream {
    let pairs = object.members.iter().filter_map(Member::setters);
    let (sets, get_muts): (Vec<_>, Vec<_>) = pairs.map(|[set, get_mut]| (set, get_mut)).unzip();
    if sets.is_empty() {
        return TokenStream::new();
    }
    let constants = sets
        .iter()
        .chain(&get_muts)
        .map(|name| quote_spanned!(name.span()=> #[doc(hidden)] const #name: () = ();));
    let calls = sets.iter().zip(&get_muts).map(|(set, get_mut)| {
        quote_spanned! {set.span()=>
            __netcore::NoClash::check(__object.#set(__netcore::never()));
            __netcore::NoClash::check(__object.#get_mut());
        }
    });

    let ty = object.ty();
    let (params, _, bounds) = object.generics.split_for_impl();
    // The trait's parameter lets the function assume it, so nothing has to implement it.
    let mut probe = object.generics.clone();
    probe.params.push(parse_quote!(__P));
    probe.make_where_clause().predicates.push(parse_quote!(Self: GeneratedSetters<__P>));
    let (probe_params, _, probe_bounds) = probe.split_for_impl();
    let probe = without_self(quote!(#probe_params (__object: &mut Self) #probe_bounds), &ty);

    quote! {
        impl #params #ty #bounds {
            #(#constants)*
        }

        trait GeneratedSetters<__P> {
            #(fn #sets(&self, _: ()) -> __netcore::Unclaimed;)*
            #(fn #get_muts(&self) -> __netcore::Unclaimed;)*
        }

        fn __probe #probe {
            #(#calls)*
        }
    }
}
