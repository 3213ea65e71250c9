//! Reads and checks an `#[rpcs]` block, and renames the bodies of its RPCs.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::quote;
use syn::{
    Attribute, Expr, ExprLit, FnArg, ImplItemFn, Lit, LitStr, Path, Signature, Visibility,
    parse_quote,
};

use super::arguments::{self, RpcInputs};
use super::validator::Validator;
use super::{Rpc, RpcOwner, client_only, signature};
use crate::errors::Errors;
use crate::number::Number;
use crate::options::{AttributeOptions, Usage, named};
use crate::tokens::{bare, contains, derived, peel, without_self};

const USAGES: [Usage; 11] = [
    "server",
    "client",
    "multicast",
    "reliable",
    "when_shown",
    "validate",
    "rate = 10",
    "any_client",
    "keep_body",
    "channel = \"chat\"",
    "params = JoinParams",
];

/// The options of a `server` RPC, and why no other has them.
const SERVER_ONLY: [(&str, &str); 4] = [
    ("validate", "checks what a client sends"),
    ("rate", "limits how often a client may call"),
    ("any_client", "says which clients may call"),
    ("keep_body", "keeps server code in a client-only build"),
];

/// A method of an `impl` block or of a trait.
pub(super) struct Method<'a> {
    pub(super) attrs: &'a mut Vec<Attribute>,
    /// In a trait, that of the trait.
    pub(super) vis: &'a Visibility,
    pub(super) sig: &'a mut Signature,
}

impl<'a> Method<'a> {
    pub(super) fn of_impl(ImplItemFn { attrs, vis, sig, .. }: &'a mut ImplItemFn) -> Self {
        Self { attrs, vis, sig }
    }

    fn rpc_attrs(&self) -> impl Iterator<Item = &Attribute> {
        self.attrs.iter().filter(|attr| is_rpc(attr.path()))
    }

    /// Removes the attributes that only `#[rpcs]` knows.
    pub(super) fn strip(&mut self) {
        self.attrs.retain(|attr| !is_rpc(attr.path()));
        for input in &mut self.sig.inputs {
            attrs_of(input).retain(|attr| !attr.path().is_ident("net"));
        }
    }
}

pub(super) fn is_rpc(path: &Path) -> bool {
    path.segments.last().is_some_and(|last| last.ident == "rpc")
}

fn attrs_of(input: &mut FnArg) -> &mut Vec<Attribute> {
    match input {
        FnArg::Receiver(receiver) => &mut receiver.attrs,
        FnArg::Typed(typed) => &mut typed.attrs,
    }
}

pub(super) fn rpcs(methods: Vec<Method<'_>>, owner: &RpcOwner, errors: &mut Errors) -> Vec<Rpc> {
    let (marked, mut others): (Vec<_>, Vec<_>) =
        methods.into_iter().partition(|method| method.rpc_attrs().next().is_some());
    for input in others.iter_mut().flat_map(|method| &mut method.sig.inputs) {
        for attr in named(attrs_of(input), "net") {
            let cure = "remove it, or mark the method `#[rpc(..)]`";
            errors.add(attr, "`#[net]` is for the arguments of an RPC", cure);
        }
    }
    marked.into_iter().map(|method| rpc(method, &mut others, owner, errors)).collect()
}

fn rpc(
    method: Method<'_>,
    others: &mut [Method<'_>],
    owner: &RpcOwner,
    errors: &mut Errors,
) -> Rpc {
    let options = AttributeOptions::of_attributes(method.rpc_attrs(), &USAGES, errors);
    let direction = direction(&method, &options, errors);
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
    let is_plain = signature::check(method.sig, errors) & check_no_self(method.sig, owner, errors);
    let reply = signature::reply(method.sig);
    if let Some(reply) = reply {
        check_reply(reply, direction, &options, errors);
    }
    let reply = reply.filter(|_| is_plain).map(|reply| without_self(reply, &owner.ty));
    let RpcInputs { ctx, arguments, fit } = arguments::parse(method.sig, &owner.ty, errors);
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
        params: params_name(owner, &ident, &options, errors),
        cfgs: named(method.attrs, "cfg").cloned().collect(),
        docs: named(method.attrs, "doc").cloned().collect(),
        deprecated: method
            .attrs
            .extract_if(.., |attr| attr.path().is_ident("deprecated"))
            .collect(),
        channel: channel(&options, errors),
        reply,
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
    method: &Method<'_>,
    options: &'a AttributeOptions,
    errors: &mut Errors,
) -> Option<&'a Ident> {
    let is_direction = |key: &&Ident| USAGES[..3].iter().any(|direction| *key == direction);
    match *options.keys().filter(is_direction).collect::<Vec<_>>() {
        [only] => return Some(only),
        [] if options.garbled => {}
        [] => errors.add(
            method.rpc_attrs().next(),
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

/// The caller of a trait's RPC does not know the type of its target.
fn check_no_self(signature: &Signature, owner: &RpcOwner, errors: &mut Errors) -> bool {
    let is_self = |tree: &TokenTree| matches!(tree, TokenTree::Ident(ident) if ident == "Self");
    let sent = arguments::sent_types(signature).chain(signature::reply(signature));
    let mut mistakes = sent.filter(|ty| owner.is_trait && contains(ty, &is_self)).peekable();
    let is_fine = mistakes.peek().is_none();
    for ty in mistakes {
        let cure = format!("name a type, such as `NetRef<dyn {}>`", owner.ident);
        errors.add(
            ty,
            "an RPC of a trait cannot send `Self`, which its caller does not know",
            cure,
        );
    }
    is_fine
}

fn check_reply(
    reply: &syn::Type,
    direction: Option<&Ident>,
    options: &AttributeOptions,
    errors: &mut Errors,
) {
    if direction.is_some_and(|direction| direction == "multicast") {
        let cure = "remove the return type, or make it a `client` RPC and call it for each player";
        errors.add(reply, "a multicast cannot return a value, as many machines run it", cure);
    } else if options.key("reliable").is_none() && !options.garbled {
        let problem = "only a `reliable` RPC can return a value, as any other may never run";
        errors.add(reply, problem, "add `reliable`, or remove the return type");
    }
}

fn channel(options: &AttributeOptions, errors: &mut Errors) -> Option<LitStr> {
    let (key, value) = options.pair("channel")?;
    if options.key("reliable").is_none() && !options.garbled {
        let problem = "a channel keeps calls in order, so it is only for a `reliable` RPC";
        errors.add(key, problem, "add `reliable`, or remove `channel`");
    }
    match peel(value) {
        Expr::Lit(ExprLit { lit: Lit::Str(name), .. }) if !name.value().is_empty() => {
            Some(name.clone())
        }
        _ => {
            let problem = "`channel` takes a string that is not empty";
            errors.add(value, problem, "write it as `channel = \"chat\"`");
            None
        }
    }
}

/// `HeroMuzzleFlashParams` for `Hero::muzzle_flash`, unless the option `params` gives a name.
fn params_name(
    owner: &RpcOwner,
    rpc: &Ident,
    options: &AttributeOptions,
    errors: &mut Errors,
) -> Ident {
    if let Some(path) = options.path("params", errors) {
        match path.get_ident() {
            Some(name) => return derived(name, name),
            None => errors.add(path, "`params` takes a name", "write it as `params = JoinParams`"),
        }
    }
    let mut name = bare(&owner.ident);
    for word in bare(rpc).split('_') {
        let mut letters = word.chars();
        name.extend(letters.next().into_iter().flat_map(char::to_uppercase).chain(letters));
    }
    derived(name + "Params", rpc)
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
