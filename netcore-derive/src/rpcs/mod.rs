//! `#[rpcs]`, and the `#[rpc]` that stands outside one.

mod arguments;
mod client_only;
mod conditional;
mod expand;
mod interface;
mod owner;
mod parse;
mod signature;
mod validator;

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, Generics, ImplItem, ImplItemFn, Item, ItemImpl, LitStr, Path, Visibility};

use self::owner::RpcOwner;
use self::parse::Method;
use crate::errors::Errors;
use crate::number::Number;
use crate::options::{AttributeOptions, CRATE};
use crate::packing::Packing;

struct Rpc {
    /// As written, which is the sender's name.
    ident: Ident,
    /// The name of its parameter struct.
    params: Ident,
    vis: Visibility,
    cfgs: Vec<Attribute>,
    docs: Vec<Attribute>,
    /// It is for callers, so it moves from the body to the sender.
    deprecated: Vec<Attribute>,
    /// A variant of the runtime's `RpcKind`.
    kind: TokenStream,
    reliable: bool,
    when_shown: bool,
    any_client: bool,
    channel: Option<LitStr>,
    /// A client-only build leaves out its body and its validator.
    is_strippable: bool,
    rate: Option<(Span, Number)>,
    validator: Option<validator::Validator>,
    /// Where the type of `ctx` is, if the method takes it.
    ctx: Option<Span>,
    arguments: Vec<Argument>,
    /// The type that it returns, with no `Self` in it.
    reply: Option<TokenStream>,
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

pub(crate) fn attribute(options: TokenStream, tokens: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let krate = AttributeOptions::of_tokens(options.clone(), &[CRATE], &mut errors)
        .path("crate", &mut errors);
    let krate = krate.as_ref();
    let mut item: Item = match syn::parse2(tokens.clone()) {
        Ok(item) => item,
        Err(error) => {
            return errors.before([error.into_compile_error(), tokens].into_iter().collect());
        }
    };
    if let Some(variants) = conditional::split(&mut item, &options, krate) {
        return variants;
    }
    let output = match item {
        Item::Impl(block) => on_impl(block, krate, &mut errors),
        Item::Trait(definition) => interface::on_trait(definition, krate, &mut errors),
        _ => {
            let cure = "move it to the `impl` block or the trait that has the `#[rpc]` methods";
            errors.add(TokenStream::new(), "`#[rpcs]` goes on an `impl` block or a trait", cure);
            tokens
        }
    };
    errors.before(output)
}

fn on_impl(mut block: ItemImpl, krate: Option<&Path>, errors: &mut Errors) -> TokenStream {
    let generated = RpcOwner::of_impl(&block, errors).map(|owner| {
        let rpcs = parse::rpcs(methods_of(&mut block), &owner, errors);
        block.attrs.extend(rpcs.iter().any(|rpc| rpc.is_strippable).then(client_only::allowance));
        expand::expand(&owner, &rpcs, krate)
    });
    methods_of(&mut block).iter_mut().for_each(Method::strip);
    quote!(#block #generated)
}

fn methods_of(block: &mut ItemImpl) -> Vec<Method<'_>> {
    let methods = block.items.iter_mut().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(Method::of_impl(method)),
        _ => None,
    });
    methods.collect()
}

/// `#[rpcs]` removes every `#[rpc]` that it sees, so one that gets to run is out of place.
pub(crate) fn stray(item: TokenStream) -> TokenStream {
    let mut errors = Errors::default();
    let cure = "put `#[rpcs]` on the `impl` block or the trait that has this method";
    errors.add(TokenStream::new(), "`#[rpc]` works only inside `#[rpcs]`", cure);
    errors.before(syn::parse2(item.clone()).map_or(item, |mut method: ImplItemFn| {
        Method::of_impl(&mut method).strip();
        method.into_token_stream()
    }))
}
