//! Reads and checks an `#[rpcs]` block, and renames the bodies of its RPCs.

use proc_macro2::{Ident, Span, TokenStream};
use quote::{ToTokens, quote};
use syn::{Attribute, FnArg, ImplItem, ImplItemFn, ItemImpl, Type, parse_quote};

use super::arguments::{self, RpcInputs};
use super::validator::Validator;
use super::{Rpc, RpcOwner, client_only, signature};
use crate::errors::Errors;
use crate::number::Number;
use crate::options::{AttributeOptions, Usage, named};
use crate::tokens::{bare, peel_type, show};

const USAGES: [Usage; 9] = [
    "server",
    "client",
    "multicast",
    "reliable",
    "when_shown",
    "validate",
    "rate = 10",
    "any_client",
    "keep_body",
];

/// The options of a `server` RPC, and why no other has them.
const SERVER_ONLY: [(&str, &str); 4] = [
    ("validate", "checks what a client sends"),
    ("rate", "limits how often a client may call"),
    ("any_client", "says which clients may call"),
    ("keep_body", "keeps server code in a client-only build"),
];

pub(super) fn owner(block: &ItemImpl, errors: &mut Errors) -> Option<RpcOwner> {
    let ty = &block.self_ty;
    if let Some((path, _)) = &block.trait_ {
        let cure = format!("move `#[rpcs]` and its RPCs to a plain `impl {}` block", show(ty));
        errors.add(path, "`#[rpcs]` does not go on the `impl` of a trait", cure);
        return None;
    }
    let last = match peel_type(ty) {
        Type::Path(path) if block.generics.params.is_empty() => path.path.segments.last(),
        _ => None,
    };
    let Some(last) = last.filter(|last| last.arguments.is_none()) else {
        let cure = "put the RPCs on a struct without parameters, which can `flatten` a generic one";
        errors.add(ty, "only a struct that is not generic can have RPCs", cure);
        return None;
    };
    Some(RpcOwner { ty: ty.to_token_stream(), ident: last.ident.clone() })
}

fn is_rpc(attr: &Attribute) -> bool {
    attr.path().segments.last().is_some_and(|last| last.ident == "rpc")
}

/// Removes the attributes that only `#[rpcs]` knows.
pub(super) fn strip(method: &mut ImplItemFn) {
    method.attrs.retain(|attr| !is_rpc(attr));
    for input in &mut method.sig.inputs {
        attrs_of(input).retain(|attr| !attr.path().is_ident("net"));
    }
}

fn attrs_of(input: &mut FnArg) -> &mut Vec<Attribute> {
    match input {
        FnArg::Receiver(receiver) => &mut receiver.attrs,
        FnArg::Typed(typed) => &mut typed.attrs,
    }
}

pub(super) fn rpcs(block: &mut ItemImpl, owner: &RpcOwner, errors: &mut Errors) -> Vec<Rpc> {
    let methods = block.items.iter_mut().filter_map(|item| match item {
        ImplItem::Fn(method) => Some(method),
        _ => None,
    });
    let (marked, mut others): (Vec<_>, Vec<_>) =
        methods.partition(|method| method.attrs.iter().any(is_rpc));
    for input in others.iter_mut().flat_map(|method| &mut method.sig.inputs) {
        for attr in named(attrs_of(input), "net") {
            let cure = "remove it, or mark the method `#[rpc(..)]`";
            errors.add(attr, "`#[net]` is for the arguments of an RPC", cure);
        }
    }
    marked.into_iter().map(|method| rpc(method, &mut others, owner, errors)).collect()
}

fn rpc(
    method: &mut ImplItemFn,
    others: &mut [&mut ImplItemFn],
    owner: &RpcOwner,
    errors: &mut Errors,
) -> Rpc {
    let options = AttributeOptions::of_attributes(
        method.attrs.iter().filter(|attr| is_rpc(attr)),
        &USAGES,
        errors,
    );
    let direction = direction(method, &options, errors);
    let is_server = direction.is_none_or(|direction| direction == "server");
    for (key, purpose) in SERVER_ONLY.iter().filter(|_| !is_server) {
        if let Some(key) = options.key(key) {
            let problem = format!("`{key}` {purpose}, so it is only for a `server` RPC");
            errors.add(key, problem, format!("remove `{key}`"));
        }
    }
    if let Some(key) = options.key("when_shown").filter(|_| is_server && direction.is_some()) {
        let problem = "`when_shown` waits for what a client draws, so it is not for a `server` RPC";
        errors.add(key, problem, "remove `when_shown`");
    }
    let rate = rate(&options, &owner.ty, errors);
    let is_plain = signature::check(&method.sig, errors);
    let RpcInputs { ctx, arguments, fit } = arguments::parse(&method.sig, &owner.ty, errors);
    let is_callable = is_plain && fit;
    if !is_server {
        arguments::refuse_non_finite(&arguments, errors);
    }

    let ident = method.sig.ident.clone();
    let validate = options.key("validate").filter(|_| is_server && is_callable);
    let is_strippable = is_server && options.key("keep_body").is_none();
    let gate = is_strippable.then(client_only::gate);
    let rpc = Rpc {
        vis: method.vis.clone(),
        cfgs: named(&method.attrs, "cfg").cloned().collect(),
        docs: named(&method.attrs, "doc").cloned().collect(),
        kind: match direction {
            Some(direction) if direction == "client" => quote!(Client),
            Some(direction) if direction == "multicast" => quote!(Multicast),
            _ => quote!(Server),
        },
        reliable: options.key("reliable").is_some(),
        when_shown: options.key("when_shown").is_some(),
        any_client: options.key("any_client").is_some(),
        is_strippable,
        rate,
        validator: validate
            .and_then(|key| Validator::find(key, &ident, &arguments, others, gate.clone(), errors)),
        ctx,
        arguments,
        generics: method.sig.generics.clone(),
        is_callable,
        ident,
    };
    method.sig.ident = rpc.implementation();
    // The user has no choice in either.
    method.attrs.push(parse_quote!(#[allow(clippy::needless_pass_by_value, clippy::unused_self)]));
    method.attrs.extend(gate);
    rpc
}

impl Rpc {
    /// The name of the body.
    pub(super) fn implementation(&self) -> Ident {
        Ident::new(&format!("{}_implementation", bare(&self.ident)), self.ident.span())
    }
}

/// The direction, if there is exactly one.
fn direction<'a>(
    method: &ImplItemFn,
    options: &'a AttributeOptions,
    errors: &mut Errors,
) -> Option<&'a Ident> {
    let is_direction = |key: &&Ident| USAGES[..3].iter().any(|direction| *key == direction);
    match *options.keys().filter(is_direction).collect::<Vec<_>>() {
        [only] => return Some(only),
        [] if options.garbled => {}
        [] => errors.add(
            method.attrs.iter().find(|attr| is_rpc(attr)),
            format!("the RPC `{}` does not say where it runs", method.sig.ident),
            "add `server`, `client` or `multicast`, as in `#[rpc(server)]`",
        ),
        [first, ref rest @ ..] => {
            for other in rest {
                let problem =
                    format!("an RPC has one direction, and this one is already `{first}`");
                errors.add(other, problem, "remove one of them, or write an RPC for each");
            }
        }
    }
    None
}

fn rate(
    options: &AttributeOptions,
    owner: &TokenStream,
    errors: &mut Errors,
) -> Option<(Span, Number)> {
    let (key, value) = options.pair("rate")?;
    let rate = Number::parse(value, owner, errors)?;
    if rate.known().is_some_and(|rate| rate <= 0.0) {
        let cure = "write the most calls a second, or remove `rate` for no limit";
        errors.add(value, "a rate must be above zero", cure);
        return None;
    }
    Some((key.span(), rate))
}
