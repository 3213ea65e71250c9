//! Makes it an error for a setter of the handle to hide a method of the user's.
//!
//! Two checks, neither of which leaves code behind:
//! - A constant on the struct takes each name. It collides with an inherent method in any module,
//!   even a private one, and method calls ignore it.
//! - A function calls each name on the struct. The call reaches a trait of ours, unless a method of
//!   the user's comes first: that finds the traits in scope, and gives the error with the cure.

use proc_macro2::TokenStream;
use quote::{quote, quote_spanned};

use super::{Member, Object};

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
    quote! {
        trait GeneratedSetters<__P> {
            #(fn #sets(&self, _: ()) -> __netcore::Unclaimed;)*
            #(fn #get_muts(&self) -> __netcore::Unclaimed;)*
        }

        impl #params #ty #bounds {
            #(#constants)*

            // The parameter lets the function assume the trait, so nothing has to implement it.
            fn __netcore_probe<__P>(__object: &mut Self) where Self: GeneratedSetters<__P> {
                #(#calls)*
            }
        }
    }
}
