//! `#[rpcs]`, and the `#[rpc]` that stands outside one.

mod arguments;
mod client_only;
mod expand;
mod parse;
mod signature;
mod validator;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Generics, ImplItem, ImplItemFn, Item, Visibility};

use crate::errors::Errors;
use crate::number::Number;
use crate::options::{AttributeOptions, CRATE};
use crate::packing::Packing;

/// The type that has the RPCs.
struct RpcOwner {
    ty: TokenStream,
    /// The last name in its path, which starts the names of generated types.
    ident: Ident,
}

struct Rpc {
    /// As written, which is the sender's name.
    ident: Ident,
    vis: Visibility,
    cfgs: Vec<Attribute>,
    docs: Vec<Attribute>,
    /// A variant of the runtime's `RpcKind`.
    kind: TokenStream,
    reliable: bool,
    when_shown: bool,
    any_client: bool,
    /// A client-only build leaves out its body and its validator.
    is_strippable: bool,
    rate: Option<(Span, Number)>,
    validator: Option<validator::Validator>,
    /// Where the type of `ctx` is, if the method takes it.
    ctx: Option<Span>,
    arguments: Vec<Argument>,
    /// Empty, except after a mistake.
    generics: Generics,
    /// False if the signature has a mistake, so that a call would give a second error.
    is_callable: bool,
}

struct Argument {
    /// Its name in the parameter struct, the sender and the schema.
    name: Ident,
    packing: Packing,
    /// False if its type cannot be a field of the parameter struct.
    is_owned: bool,
}

pub(crate) fn attribute(options: TokenStream, item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let krate =
        AttributeOptions::of_tokens(options, &[CRATE], &mut errors).path("crate", &mut errors);
    let mut block = match syn::parse2(item.clone()) {
        Ok(Item::Impl(block)) => block,
        Ok(_) => {
            let cure = "move it to the `impl` block that has the `#[rpc]` methods";
            errors.add(TokenStream::new(), "`#[rpcs]` goes on an `impl` block", cure);
            return errors.before(item);
        }
        Err(error) => {
            return errors.before([error.into_compile_error(), item].into_iter().collect());
        }
    };
    let generated = parse::owner(&block, &mut errors).map(|owner| {
        let rpcs = parse::rpcs(&mut block, &owner, &mut errors);
        block.attrs.extend(rpcs.iter().any(|rpc| rpc.is_strippable).then(client_only::allowance));
        expand::expand(&owner, &rpcs, krate.as_ref())
    });
    for item in &mut block.items {
        if let ImplItem::Fn(method) = item {
            parse::strip(method);
        }
    }
    errors.before(quote!(#block #generated))
}

/// `#[rpcs]` removes every `#[rpc]` that it sees, so one that gets to run is out of place.
pub(crate) fn stray(item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let cure = "put `#[rpcs]` on the `impl` block that has this method";
    errors.add(TokenStream::new(), "`#[rpc]` works only inside `#[rpcs]`", cure);
    errors.before(syn::parse2(item.clone()).map_or(item, |mut method: ImplItemFn| {
        parse::strip(&mut method);
        method.into_token_stream()
    }))
}
