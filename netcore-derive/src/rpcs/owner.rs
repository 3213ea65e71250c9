//! What an `#[rpcs]` block is for: a struct, or every type that implements a trait.

use proc_macro2::{Ident, TokenStream};
use quote::{ToTokens, quote};
use syn::{Generics, ItemImpl, ItemTrait, TraitItem, Type, parse_quote};

use crate::errors::Errors;
use crate::tokens::{peel_type, show, without_self};

pub(super) struct RpcOwner {
    /// What references to it are typed with: the struct, or the trait's `dyn`.
    pub(super) ty: TokenStream,
    /// The last name in its path, which starts the names of generated types.
    pub(super) ident: Ident,
    /// Those of the block, all `'static`, and with no `Self` in them.
    pub(super) generics: Generics,
    pub(super) is_trait: bool,
}

impl RpcOwner {
    pub(super) fn of_impl(block: &ItemImpl, errors: &mut Errors) -> Option<Self> {
        let ty = &block.self_ty;
        if let Some((path, _)) = &block.trait_ {
            let cure = format!(
                "put it on the definition of `{}`, and override an RPC `x` here as `x_implementation`; \
                 or move the RPCs to a plain `impl {}` block",
                show(path),
                show(ty)
            );
            errors.add(path, "`#[rpcs]` does not go on the `impl` of a trait", cure);
            return None;
        }
        let last = match peel_type(ty) {
            Type::Path(path) => path.path.segments.last(),
            _ => None,
        };
        let Some(last) = last else {
            let cure =
                "put the RPCs on a struct that derives `Replicate`, or in a trait's definition";
            errors.add(ty, "only a struct or a trait can have RPCs", cure);
            return None;
        };
        let ty = ty.to_token_stream();
        let mut generics: Generics = syn::parse2(without_self(&block.generics, &ty)).ok()?;
        generics.where_clause =
            syn::parse2(without_self(&block.generics.where_clause, &ty)).ok()?;
        for param in block.generics.type_params().map(|param| &param.ident) {
            generics.make_where_clause().predicates.push(parse_quote!(#param: 'static));
        }
        Some(Self { ty, ident: last.ident.clone(), generics, is_trait: false })
    }

    pub(super) fn of_trait(definition: &ItemTrait, errors: &mut Errors) -> Option<Self> {
        let ident = definition.ident.clone();
        let mut is_plain = true;
        let mut refuse = |at: &dyn ToTokens, what: &str, cure: &str| {
            let problem =
                format!("an `#[rpcs]` trait is used as `dyn {ident}`, so it cannot have {what}");
            errors.add(at, problem, cure);
            is_plain = false;
        };
        if !definition.generics.params.is_empty() {
            refuse(
                &definition.generics,
                "parameters",
                "write a trait for each, or flatten a generic struct",
            );
        }
        for item in &definition.items {
            match item {
                TraitItem::Const(item) => {
                    refuse(&item.ident, "a constant", "write a method that takes `&self`")
                }
                TraitItem::Type(item) if item.generics.where_clause.is_none() => {
                    refuse(&item.ident, "an associated type", "add `where Self: Sized` to it");
                }
                _ => {}
            }
        }
        let ty = quote!(dyn #ident);
        is_plain.then(|| Self { ty, ident, generics: Generics::default(), is_trait: true })
    }

    pub(super) fn is_generic(&self) -> bool {
        !self.generics.params.is_empty()
    }

    /// The type of the objects that its RPCs run on.
    pub(super) fn object(&self) -> TokenStream {
        if self.is_trait { quote!(__T) } else { self.ty.clone() }
    }

    /// The parameters of an `impl` for [`RpcOwner::object`].
    pub(super) fn object_generics(&self) -> Generics {
        let ident = &self.ident;
        if self.is_trait {
            parse_quote!(<__T: #ident + __netcore::Replicate>)
        } else {
            self.generics.clone()
        }
    }

    /// What goes before `::method`.
    pub(super) fn path(&self) -> TokenStream {
        let Self { ty, ident, .. } = self;
        if self.is_trait { quote!(<__T as #ident>) } else { quote!(<#ty>) }
    }
}
