//! Reads `key` and `key = value` lists against the options that a place takes.
//!
//! What comes out is known, given once, and has a value if and only if it takes one.

use proc_macro2::{Ident, TokenStream, TokenTree};
use quote::ToTokens;
use syn::ext::IdentExt;
use syn::parse::discouraged::Speculative;
use syn::parse::{ParseStream, Parser};
use syn::{Attribute, Expr, Meta, Path, Token, Type};

use crate::conditions;
use crate::errors::Errors;
use crate::spelling::{nearest, one_of, synonym};
use crate::tokens::{peel, show};

/// An option as it is written in use: `reliable`, or `rate = 10` for one that takes a value.
pub(crate) type Usage = &'static str;

pub(crate) const CRATE: Usage = "crate = path::to::netcore";

fn key_of(usage: Usage) -> &'static str {
    usage.split_once(' ').map_or(usage, |(key, _)| key)
}

/// The options at one place.
pub(crate) struct AttributeOptions {
    usages: Vec<Usage>,
    given: Vec<(Ident, Option<Expr>)>,
    /// Something was not understood, so an option that seems absent may have been meant.
    pub(crate) garbled: bool,
}

impl AttributeOptions {
    /// Reads every attribute in `attrs`.
    pub(crate) fn of_attributes<'a>(
        attrs: impl IntoIterator<Item = &'a Attribute>,
        usages: &[Usage],
        errors: &mut Errors,
    ) -> Self {
        let mut options = Self::of_tokens(TokenStream::new(), usages, errors);
        for attr in attrs {
            match &attr.meta {
                Meta::Path(_) => {}
                Meta::List(list) => options.read(list.tokens.clone(), errors),
                Meta::NameValue(pair) => {
                    let cure = format!("write `#[{}({})]`", show(&pair.path), usages[0]);
                    errors.add(pair, "options go in parentheses", cure);
                    options.garbled = true;
                }
            }
        }
        options
    }

    /// Reads what stands between an attribute's parentheses.
    pub(crate) fn of_tokens(tokens: TokenStream, usages: &[Usage], errors: &mut Errors) -> Self {
        let mut options = Self { usages: usages.to_vec(), given: Vec::new(), garbled: false };
        options.read(tokens, errors);
        options
    }

    fn read(&mut self, tokens: TokenStream, errors: &mut Errors) {
        let read_all = |input: ParseStream<'_>| {
            while !input.is_empty() {
                self.garbled |= !self.read_one(input, errors)?;
                while !at_end(input) {
                    input.parse::<TokenTree>()?;
                }
                input.parse::<Option<Token![,]>>()?;
            }
            Ok(())
        };
        if let Err(error) = read_all.parse2(tokens.clone()) {
            errors.add(tokens, error, "separate the options with commas");
        }
    }

    /// Returns whether the option was understood.
    fn read_one(&mut self, input: ParseStream<'_>, errors: &mut Errors) -> syn::Result<bool> {
        if !input.peek(Ident::peek_any) {
            let token: TokenTree = input.parse()?;
            errors.add(&token, "expected the name of an option", self.advise(&token.to_string()));
            return Ok(false);
        }
        let key = input.call(Ident::parse_any)?;
        let Some(usage) = self.usage(&key.to_string()) else {
            errors.add(&key, format!("unknown option `{key}`"), self.advise(&key.to_string()));
            return Ok(false);
        };
        let takes_value = usage != key_of(usage);
        let value = if takes_value { read_value(&key, input) } else { None };
        if takes_value && value.is_none() {
            errors.add(&key, format!("`{key}` needs a value"), format!("write it as `{usage}`"));
            return Ok(false);
        }
        if self.key(key_of(usage)).is_some() {
            errors.add(&key, format!("`{key}` is given twice"), "remove one of them");
        } else {
            self.given.push((key.clone(), value));
        }
        if at_end(input) {
            return Ok(true);
        }
        let next: TokenTree = input.parse()?;
        if takes_value || matches!(next, TokenTree::Ident(_)) {
            errors.add(next, "expected a comma", "separate the options with commas");
            return Ok(false);
        }
        errors.add(&key, format!("`{key}` takes no value"), format!("write `{key}` alone"));
        Ok(true)
    }

    fn usage(&self, key: &str) -> Option<Usage> {
        self.usages.iter().copied().find(|&usage| key_of(usage) == key)
    }

    fn advise(&self, written: &str) -> String {
        let keys: Vec<_> = self.usages.iter().copied().map(key_of).collect();
        let meant = match synonym(written, &keys) {
            Some((_, Some(advice))) => return advice.into(),
            Some((key, None)) => Some(key),
            None => nearest(written, &keys),
        };
        let condition = conditions::guess(written).filter(|_| keys.contains(&"cond"));
        match (meant.and_then(|key| self.usage(key)), condition) {
            (Some(usage), _) if usage == key_of(usage) => format!("write `{usage}`"),
            (Some(usage), _) => format!("write `{}`, as in `{usage}`", key_of(usage)),
            (None, Some(condition)) => format!("write `cond = {condition}`"),
            (None, None) => format!("here you can write {}", one_of(&keys)),
        }
    }

    /// The keys, in the order written.
    pub(crate) fn keys(&self) -> impl Iterator<Item = &Ident> {
        self.given.iter().map(|(key, _)| key)
    }

    /// The user's token for `key`, if it is given.
    pub(crate) fn key(&self, key: &str) -> Option<&Ident> {
        self.keys().find(|given| *given == key)
    }

    /// The user's tokens for `key = value`, if it is given.
    pub(crate) fn pair(&self, key: &str) -> Option<(&Ident, &Expr)> {
        let (key, value) = self.given.iter().find(|(given, _)| given == key)?;
        Some((key, value.as_ref()?))
    }

    /// The value of an option that takes a type.
    pub(crate) fn ty(&self, key: &str) -> Option<Type> {
        syn::parse2(self.pair(key)?.1.to_token_stream()).ok()
    }

    /// The value of an option that takes a name or a path.
    pub(crate) fn path(&self, key: &str, errors: &mut Errors) -> Option<Path> {
        let (_, value) = self.pair(key)?;
        let cure = match peel(value) {
            Expr::Path(path) if path.qself.is_none() => return Some(path.path.clone()),
            other if other.to_token_stream().to_string().starts_with('"') => {
                "remove the quotes".into()
            }
            _ => format!("write it as `{}`", self.usage(key)?),
        };
        errors.add(value, format!("`{key}` takes a name"), cure);
        None
    }
}

fn at_end(input: ParseStream<'_>) -> bool {
    input.is_empty() || input.peek(Token![,])
}

/// Reads `= value`, or nothing at all. A type is kept as an expression's verbatim tokens.
fn read_value(key: &Ident, input: ParseStream<'_>) -> Option<Expr> {
    let ahead = input.fork();
    ahead.parse::<Token![=]>().ok()?;
    let value = if key == "via" {
        Expr::Verbatim(ahead.parse::<Type>().ok()?.into_token_stream())
    } else {
        ahead.parse().ok()?
    };
    input.advance_to(&ahead);
    Some(value)
}

/// The attributes called `name`.
pub(crate) fn named<'a>(
    attrs: &'a [Attribute],
    name: &'a str,
) -> impl Iterator<Item = &'a Attribute> {
    attrs.iter().filter(move |attr| attr.path().is_ident(name))
}
