//! Checks that a method has the shape of an RPC, apart from its arguments.

use proc_macro2::TokenTree;
use quote::ToTokens;
use syn::{ReceiverKind, ReturnType, Safety, Signature, Type};

use crate::errors::Errors;
use crate::tokens::{contains, peel_type, show};

/// How a method takes `self`.
#[derive(PartialEq, Eq)]
pub(super) enum SelfAccess {
    Shared,
    Exclusive,
    /// By value, or not at all.
    Other,
}

pub(super) fn access(signature: &Signature) -> SelfAccess {
    let is_exclusive = match signature.receiver().map(|receiver| &receiver.kind) {
        Some(ReceiverKind::Reference(_, _, mutability)) => mutability.is_some(),
        Some(ReceiverKind::Typed(_, ty)) => match peel_type(ty) {
            Type::Reference(reference) => reference.mutability.is_some(),
            _ => return SelfAccess::Other,
        },
        _ => return SelfAccess::Other,
    };
    if is_exclusive { SelfAccess::Exclusive } else { SelfAccess::Shared }
}

/// Returns whether all is well.
pub(super) fn check(signature: &Signature, errors: &mut Errors) -> bool {
    let mut is_plain = true;
    let mut refuse = |at: &dyn ToTokens, problem: &str, cure: &str| {
        errors.add(at, problem, cure);
        is_plain = false;
    };
    if let Some(token) = &signature.asyncness {
        let cure = "remove `async`; start slow work here, and look for its result in `tick`";
        refuse(token, "an RPC cannot be `async`", cure);
    }
    if let Safety::Unsafe(token) = &signature.safety {
        let problem = "an RPC cannot be `unsafe`, as its caller is another machine";
        refuse(token, problem, "remove `unsafe`");
    }
    // A lifetime is harmless on `self` and `ctx`, and on an argument it is that one's mistake.
    if signature.generics.params.len() > signature.generics.lifetimes().count() {
        let cure = "name the types of its arguments, or take an enum that derives `NetValue`";
        refuse(&signature.generics, "an RPC cannot be generic", cure);
    }
    if access(signature) != SelfAccess::Exclusive {
        let problem = "an RPC takes `&mut self`";
        match signature.receiver() {
            Some(receiver) => refuse(receiver, problem, "write `&mut self`"),
            None => refuse(&signature.ident, problem, "add `&mut self` as the first parameter"),
        }
    }
    if let Some(ty) = reply(signature)
        && (has_impl(ty) || borrows(ty))
    {
        let cure = "name a type that owns its data, such as `String` for `&str`";
        refuse(ty, "an RPC cannot return a reference or an `impl`, as its value is sent", cure);
    }
    is_plain
}

pub(super) fn has_impl(ty: &Type) -> bool {
    contains(ty, &|tree| matches!(tree, TokenTree::Ident(ident) if ident == "impl"))
}

/// A `Cow<'static, str>` does not count, as it arrives owned.
pub(super) fn borrows(ty: &Type) -> bool {
    show(ty).replace("'static", "").contains(['&', '\''])
}

/// What the method returns, unless that is `()`.
pub(super) fn reply(signature: &Signature) -> Option<&Type> {
    let ReturnType::Type(_, ty) = &signature.output else { return None };
    let is_unit = matches!(peel_type(ty), Type::Tuple(unit) if unit.elems.is_empty());
    (!is_unit).then_some(ty)
}
