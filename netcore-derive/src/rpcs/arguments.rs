//! Reads and checks what an RPC takes after `self`: perhaps `ctx`, then the arguments that are sent.

use proc_macro2::{Ident, Span, TokenStream};
use syn::{FnArg, Pat, PatType, Signature, Type};

use super::Argument;
use super::signature::{borrows, has_impl};
use crate::errors::Errors;
use crate::options::{AttributeOptions, named};
use crate::packing::{self, Packing};
use crate::tokens::{bare, blame, mentions, peel_type, show, start};

/// What a method takes after `self`.
pub(super) struct RpcInputs {
    /// Where the type of `ctx` is, if the method takes it.
    pub(super) ctx: Option<Span>,
    pub(super) arguments: Vec<Argument>,
    /// False after a mistake that would make a call of the method a second error.
    pub(super) fit: bool,
}

pub(super) fn parse(signature: &Signature, owner: &TokenStream, errors: &mut Errors) -> RpcInputs {
    let inputs = signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) => Some(typed),
        FnArg::Receiver(_) => None,
    });
    let usages = [&packing::USAGES[..], &[packing::NON_FINITE]].concat();
    let mut ctx = None;
    let mut arguments = Vec::new();
    let mut fit = true;
    for (position, input) in inputs.enumerate() {
        for attr in named(&input.attrs, "cfg") {
            let cure = "put `#[cfg]` on the whole method";
            errors.add(attr, "an RPC has the same arguments in every build", cure);
            fit = false;
        }
        if is_ctx(&input.ty) {
            fit &= check_ctx(input, position, errors);
            ctx = Some(start(&input.ty));
            continue;
        }
        let options = AttributeOptions::of_attributes(named(&input.attrs, "net"), &usages, errors);
        arguments.push(Argument {
            name: name(&input.pat, &arguments),
            packing: Packing::parse(&input.ty, &options, owner, errors),
            is_owned: check_owned(&input.ty, errors) && !mentions(&input.ty, &signature.generics),
        });
    }
    RpcInputs { ctx, fit: fit && arguments.iter().all(|argument| argument.is_owned), arguments }
}

/// The types of the arguments that are sent.
pub(super) fn sent_types(signature: &Signature) -> impl Iterator<Item = &Type> {
    signature.inputs.iter().filter_map(|input| match input {
        FnArg::Typed(typed) if !is_ctx(&typed.ty) => Some(&*typed.ty),
        _ => None,
    })
}

/// For an RPC that does not run on the server.
pub(super) fn refuse_non_finite(arguments: &[Argument], errors: &mut Errors) {
    for key in arguments.iter().filter_map(|argument| argument.packing.non_finite.as_ref()) {
        let problem = "`non_finite` says what a client may send, so it is only for a `server` RPC";
        errors.add(key, problem, "remove `non_finite`");
    }
}

fn is_ctx(ty: &Type) -> bool {
    match peel_type(ty) {
        Type::Reference(reference) => is_ctx(&reference.elem),
        Type::Path(path) => path.path.segments.last().is_some_and(|last| last.ident == "Ctx"),
        _ => false,
    }
}

fn check_ctx(input: &PatType, position: usize, errors: &mut Errors) -> bool {
    for attr in named(&input.attrs, "net") {
        errors.add(attr, "the context is not sent", "remove `#[net]`");
    }
    let (problem, cure) = match peel_type(&input.ty) {
        _ if position > 0 => {
            ("the context comes before the arguments", "move it next to `&mut self`")
        }
        Type::Reference(_) => return true,
        _ => ("the context is only lent to an RPC", "write `&mut Ctx<Self>`"),
    };
    errors.add(&input.ty, problem, cure);
    false
}

fn check_owned(ty: &Type, errors: &mut Errors) -> bool {
    if has_impl(ty) {
        errors.add(ty, "an RPC cannot be generic", "name the argument's type");
        return false;
    }
    if !borrows(ty) {
        return true;
    }
    let cure = match peel_type(ty) {
        Type::Reference(reference) => match peel_type(&reference.elem) {
            Type::Slice(slice) => format!("take `Vec<{}>`", show(&slice.elem)),
            other if show(other) == "str" => "take `String`".into(),
            other => format!("take `{}` by value", show(other)),
        },
        _ => "use a type that owns its data, such as `String` for `&str`".into(),
    };
    errors.add(ty, "an RPC cannot take a reference, as it runs on another machine", cure);
    false
}

/// The argument's own name, without the underscores that only say that the body ignores it. An
/// argument that has no name, or none that is free, is named for its position.
fn name(pattern: &Pat, earlier: &[Argument]) -> Ident {
    let written = match pattern {
        Pat::Ident(binding) => bare(&binding.ident),
        _ => String::new(),
    };
    let usable = |name: &str| {
        let ident = syn::parse_str::<Ident>(name).or_else(|_| syn::parse_str(&format!("r#{name}")));
        ident.ok().filter(|_| earlier.iter().all(|other| bare(&other.name) != name))
    };
    let trimmed = Some(written.trim_start_matches('_'))
        .filter(|name| name.starts_with(char::is_alphabetic))
        .filter(|name| !["self", "Self", "super", "crate"].contains(name));
    let mut position = earlier.len();
    let mut name = trimmed.and_then(usable);
    loop {
        if let Some(mut name) = name {
            name.set_span(blame(start(pattern)));
            return name;
        }
        name = usable(&format!("arg{position}"));
        position += 1;
    }
}
