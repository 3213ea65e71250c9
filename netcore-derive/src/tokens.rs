//! Moves the user's tokens into generated code.
//!
//! A generated token resolves at the call site and lies at the user's token that caused it. So
//! errors point at the user's code, while lints know that the user did not write it.

use std::fmt::Display;

use proc_macro2::{Group, Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, quote};
use syn::ext::IdentExt;
use syn::{Expr, GenericArgument, GenericParam, Generics, Path, PathArguments, Type};

/// The span for generated code that the user's token at `span` is to blame for.
pub(crate) fn blame(span: Span) -> Span {
    Span::call_site().located_at(span)
}

/// The span of the first token.
pub(crate) fn start(tokens: impl ToTokens) -> Span {
    tokens.into_token_stream().into_iter().next().map_or_else(Span::call_site, |first| first.span())
}

/// A generated name that comes from the user's `source`.
pub(crate) fn derived(name: impl Display, source: &Ident) -> Ident {
    Ident::new(&name.to_string(), blame(source.span()))
}

/// An identifier's text without `r#`.
pub(crate) fn bare(ident: &Ident) -> String {
    ident.unraw().to_string()
}

/// Replaces each token that is not a group.
fn rewrite(tokens: TokenStream, leaf: &dyn Fn(TokenTree) -> TokenStream) -> TokenStream {
    let rewrite_tree = |tree| match tree {
        TokenTree::Group(old) => {
            let mut new = Group::new(old.delimiter(), rewrite(old.stream(), leaf));
            new.set_span(old.span());
            new.into_token_stream()
        }
        other => leaf(other),
    };
    tokens.into_iter().map(rewrite_tree).collect()
}

/// The same tokens, with another span.
pub(crate) fn respan(tokens: impl ToTokens, span: Span) -> TokenStream {
    let respan_tree = |mut tree| {
        if let TokenTree::Group(group) = &tree {
            tree = Group::new(group.delimiter(), respan(group.stream(), span)).into();
        }
        // `$crate` means what its span says.
        let is_crate = matches!(&tree, TokenTree::Ident(ident) if ident == "$crate");
        tree.set_span(if is_crate { tree.span().located_at(span) } else { span });
        tree
    };
    tokens.into_token_stream().into_iter().map(respan_tree).collect()
}

/// Writes `owner` for `Self`, which means something else in generated items.
pub(crate) fn without_self(tokens: impl ToTokens, owner: &TokenStream) -> TokenStream {
    rewrite(tokens.into_token_stream(), &|tree| match &tree {
        TokenTree::Ident(ident) if ident == "Self" => respan(owner, ident.span()),
        _ => tree.into(),
    })
}

/// Whether any token, however deep, passes `test`.
pub(crate) fn contains(tokens: impl ToTokens, test: &dyn Fn(&TokenTree) -> bool) -> bool {
    tokens.into_token_stream().into_iter().any(|tree| match &tree {
        TokenTree::Group(group) => contains(group.stream(), test),
        _ => test(&tree),
    })
}

/// Whether the tokens name one of the parameters.
pub(crate) fn mentions(tokens: impl ToTokens, generics: &Generics) -> bool {
    let is_param = |ident: &Ident| {
        generics.params.iter().any(|param| match param {
            GenericParam::Type(param) => param.ident == *ident,
            GenericParam::Const(param) => param.ident == *ident,
            GenericParam::Lifetime(param) => param.lifetime.ident == *ident,
        })
    };
    !generics.params.is_empty()
        && contains(tokens, &|tree| matches!(tree, TokenTree::Ident(ident) if is_param(ident)))
}

/// A type with its parameters, in the form that is good in types and in expressions.
pub(crate) fn applied(name: &Ident, generics: &Generics) -> TokenStream {
    let (_, arguments, _) = generics.split_for_impl();
    let arguments = arguments.as_turbofish();
    quote!(#name #arguments)
}

/// A type without its parentheses, or the invisible ones that `macro_rules!` adds.
pub(crate) fn peel_type(ty: &Type) -> &Type {
    match ty {
        Type::Group(group) => peel_type(&group.elem),
        Type::Paren(paren) => peel_type(&paren.elem),
        other => other,
    }
}

/// The last name in a type's path, and the types directly inside it.
pub(crate) fn split_type(ty: &Type) -> (Option<&Ident>, Vec<&Type>) {
    match peel_type(ty) {
        Type::Array(array) => (None, vec![&array.elem]),
        Type::Tuple(tuple) => (None, tuple.elems.iter().collect()),
        Type::Path(path) => {
            let last = path.path.segments.last();
            let mut inner = Vec::new();
            if let Some(PathArguments::AngleBracketed(list)) = last.map(|last| &last.arguments) {
                inner.extend(list.args.iter().filter_map(|argument| match argument {
                    GenericArgument::Type(ty) => Some(ty),
                    _ => None,
                }));
            }
            (last.map(|last| &last.ident), inner)
        }
        _ => (None, Vec::new()),
    }
}

/// As [`peel_type`].
pub(crate) fn peel(expr: &Expr) -> &Expr {
    match expr {
        Expr::Group(group) => peel(&group.expr),
        Expr::Paren(paren) => peel(&paren.expr),
        other => other,
    }
}

/// Tokens as a person would write them, for messages.
pub(crate) fn show(tokens: impl ToTokens) -> String {
    let tight = [(" <", "<"), ("< ", "<"), (" >", ">"), (" ::", "::"), (":: ", "::"), (" ,", ",")];
    let text = tokens.into_token_stream().to_string();
    tight.iter().fold(text, |text, (loose, tight)| text.replace(loose, tight))
}

/// The path to netcore, given the option `crate`.
pub(crate) fn crate_path(krate: Option<&Path>) -> TokenStream {
    krate.map_or_else(|| quote!(::netcore), ToTokens::into_token_stream)
}

/// The constant through which the derive finds the table of `#[rpcs]`. A second block defines it
/// twice, which only the compiler can see, so its name is the message.
pub(crate) fn rpc_table(span: Span) -> Ident {
    Ident::new("A_TYPE_HAS_ONE_RPCS_BLOCK_SO_PUT_MORE_RPCS_IN_AN_RPCS_TRAIT", span)
}

/// Hides `items` from the user's module, and lets them reach the runtime as `__netcore`.
pub(crate) fn scoped(krate: Option<&Path>, items: &TokenStream) -> TokenStream {
    let krate = crate_path(krate);
    quote! {
        const _: () = {
            use #krate::__private as __netcore;
            #items
        };
    }
}
