//! `#[derive(Replicate)]`.

mod authority;
mod clashes;
mod codec;
mod handle;
mod parse;
mod route;
mod tables;

use proc_macro2::{Ident, TokenStream};
use quote::quote;
use syn::{DeriveInput, Generics, Path, Visibility};

use self::authority::OwnerAuthority;
use crate::errors::Errors;
use crate::packing::Packing;
use crate::tokens::{applied, bare, derived, scoped};

/// A struct with replicated members.
struct Object {
    vis: Visibility,
    ident: Ident,
    schema_name: String,
    /// With the bounds that the members need.
    generics: Generics,
    krate: Option<Path>,
    is_transient: bool,
    members: Vec<Member>,
}

/// A field that is marked `#[replicated]`.
struct Member {
    vis: Visibility,
    ident: Ident,
    packing: Packing,
    /// `<Type as Trait>`, for a field that is not marked `serde`.
    route: TokenStream,
    is_interpolated: bool,
    has_setters: bool,
    /// `Some` for a field that its owner decides.
    owner_authority: Option<OwnerAuthority>,
    is_transient: bool,
    kind: Kind,
}

enum Kind {
    Field {
        cond: Option<Ident>,
        notify: Option<Notify>,
        /// The key of `location`.
        location: Option<Ident>,
        /// The key of `predicted`.
        predicted: Option<Ident>,
    },
    /// With the key of `flatten`.
    Flattened(Ident),
}

struct Notify {
    method: Path,
    always: bool,
    on_server: bool,
}

impl Object {
    fn ty(&self) -> TokenStream {
        applied(&self.ident, &self.generics)
    }

    fn handle(&self) -> Ident {
        derived(format_args!("{}Mut", bare(&self.ident)), &self.ident)
    }
}

impl Member {
    /// `set_x` and `x_mut`.
    fn setters(&self) -> Option<[Ident; 2]> {
        let name = bare(&self.ident);
        let names = [format!("set_{name}"), format!("{name}_mut")];
        self.has_setters.then(|| names.map(|name| derived(name, &self.ident)))
    }
}

pub(crate) fn derive(input: &DeriveInput) -> TokenStream {
    let mut errors = Errors::default();
    let object = parse::parse(input, &mut errors);
    let parts = [tables::expand(&object), handle::expand(&object), clashes::expand(&object)];
    errors.before(scoped(object.krate.as_ref(), &quote!(#(#parts)*)))
}
