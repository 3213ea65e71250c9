//! How one field or argument is sent: `range`, `precision`, `max_len`, `via`, `serde` and `non_finite`.

use proc_macro2::{Ident, Span, TokenStream, TokenTree};
use quote::{ToTokens, format_ident, quote, quote_spanned};
use syn::{Expr, Generics, RangeLimits, Type};

use crate::carrier::Carrier;
use crate::errors::Errors;
use crate::number::Number;
use crate::options::{AttributeOptions, Usage};
use crate::tokens::{blame, contains, mentions, peel, respan, without_self};

pub(crate) const USAGES: [Usage; 5] =
    ["range = 0..=100", "precision = 0.1", "max_len = 32", "via = u16", "serde"];

/// For what a client can send: arguments, and the fields of a `NetValue`.
pub(crate) const NON_FINITE: Usage = "non_finite";

/// A type that is spelled with these names alone holds no float.
const FLOATLESS: [&str; 19] = [
    "bool", "char", "String", "NetId", "Option", "Vec", "Box", "u8", "u16", "u32", "u64", "u128",
    "usize", "i8", "i16", "i32", "i64", "i128", "isize",
];

/// What writes a value's bits.
#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Route {
    Native,
    /// As the [`Carrier`].
    Via,
    Serde,
    /// The options had a mistake, so nothing is asked of the type.
    Unknown,
}

impl Route {
    /// Whether a `NetValue` or a collection writes the bits, so that the schema knows their parts.
    pub(crate) fn is_described(self) -> bool {
        matches!(self, Self::Native | Self::Via)
    }
}

/// A type, and the options that say how it is sent. Each option keeps the span of its key.
#[derive(Clone)]
pub(crate) struct Packing {
    /// With no `Self` in it.
    pub(crate) ty: TokenStream,
    pub(crate) route: Route,
    carrier: Option<Carrier>,
    range: Option<(Span, Number, Number)>,
    precision: Option<(Span, Number)>,
    max_len: Option<(Span, TokenStream)>,
    /// The key of `non_finite`.
    pub(crate) non_finite: Option<Ident>,
}

impl Packing {
    /// `owner` is what `Self` means.
    pub(crate) fn parse(
        ty: &Type,
        options: &AttributeOptions,
        owner: &TokenStream,
        errors: &mut Errors,
    ) -> Self {
        let is_serde = options.key("serde").is_some();
        let mut unless_serde = |key| {
            let pair @ (key, _) = options.pair(key)?;
            if is_serde {
                let problem = format!("`{key}` has no effect on a `serde` value");
                errors.add(key, problem, format!("remove `{key}` or `serde`"));
            }
            (!is_serde).then_some(pair)
        };
        let range = unless_serde("range");
        let precision = unless_serde("precision");
        let via = unless_serde("via").and_then(|_| options.ty("via"));
        let carrier = via.map(|written| Carrier::new(ty, &written, owner));
        let sent_ty = carrier.as_ref().map_or_else(|| ty.to_token_stream(), |it| it.ty.clone());
        Self {
            ty: without_self(ty, owner),
            route: match (options.garbled, is_serde) {
                (true, _) => Route::Unknown,
                (false, true) => Route::Serde,
                (false, false) if carrier.is_some() => Route::Via,
                (false, false) => Route::Native,
            },
            carrier,
            range: range.and_then(|(key, value)| parse_range(key, value, owner, errors)),
            precision: precision
                .and_then(|(key, value)| parse_precision(key, value, owner, errors)),
            max_len: options
                .pair("max_len")
                .and_then(|(key, value)| parse_max_len(key, value, owner, errors)),
            non_finite: options
                .key(NON_FINITE)
                .filter(|key| check_floats(key, &sent_ty, errors))
                .cloned(),
        }
    }

    /// The type whose bits are sent, and which the other options apply to.
    pub(crate) fn sent_ty(&self) -> &TokenStream {
        self.carrier.as_ref().map_or(&self.ty, |carrier| &carrier.ty)
    }

    /// The runtime's `Via` that sends the type, if it has a carrier.
    pub(crate) fn via(&self) -> Option<&TokenStream> {
        self.carrier.as_ref().map(|carrier| &carrier.via)
    }

    /// The trait that sends it as a part of a value, or as an argument.
    pub(crate) fn value_trait(&self) -> TokenStream {
        match self.via() {
            Some(via) => quote!(__netcore::ByValueVia<#via>),
            None if self.route == Route::Serde => quote!(__netcore::BySerde),
            None => quote!(__netcore::ByValue),
        }
    }

    /// The traits that the options ask of [`Packing::sent_ty`].
    pub(crate) fn marks(&self) -> Vec<TokenStream> {
        let has_length = self.max_len.is_some() && self.route.is_described();
        let marks = [
            self.range.as_ref().map(|_| quote!(__netcore::TakesRange)),
            self.precision.as_ref().map(|_| quote!(__netcore::TakesPrecision)),
            has_length.then(|| quote!(__netcore::TakesMaxLen)),
        ];
        marks.into_iter().flatten().collect()
    }

    /// A constant expression for the `Format`, unless that is the plain one.
    fn format(&self) -> Option<TokenStream> {
        // The compiler blames the type for a missing trait, so a copy of it lies at the option.
        let at = |key: &Span| (blame(*key), respan(self.sent_ty(), *key));
        let plain = |span| quote_spanned!(span=> __netcore::Format::PLAIN);
        let mut format = None;
        if let Some((key, low, high)) = &self.range {
            let (span, ty) = at(key);
            let floats = [low, high].map(Number::as_f64);
            let integers = [low, high].map(Number::as_i128);
            let inner = plain(span);
            format = Some(quote_spanned! {span=>
                #inner.range((#(#floats),*), (#(#integers),*))
                    .within(<#ty as __netcore::TakesRange>::INTEGERS)
            });
        }
        if let Some((key, step)) = &self.precision {
            let (span, ty) = at(key);
            let step = step.as_f64();
            let inner = format.unwrap_or_else(|| plain(span));
            format = Some(quote_spanned! {span=>
                __netcore::Format::precision(#inner, #step)
                    .given(<#ty as __netcore::TakesPrecision>::PROOF)
            });
        }
        if let Some((key, max)) = &self.max_len {
            let (span, ty) = at(key);
            let inner = format.unwrap_or_else(|| plain(span));
            let proof = self
                .route
                .is_described()
                .then(|| quote_spanned!(span=> .given(<#ty as __netcore::TakesMaxLen>::PROOF)));
            format = Some(quote_spanned!(span=> #inner.max_len(#max) #proof));
        }
        format
    }
}

/// The formats of one item. Each is a constant of its own, so that `cargo check` evaluates it, and
/// one mistake does not hide the next.
#[derive(Default)]
pub(crate) struct Formats {
    pub(crate) constants: Vec<TokenStream>,
}

impl Formats {
    /// A constant that refers to the `Format` of `packing`. Borrowing one where it is used would have
    /// the compiler check and evaluate another constant for each use.
    pub(crate) fn add(&mut self, packing: &Packing, generics: &Generics) -> TokenStream {
        let Some(format) = packing.format() else { return quote!(__netcore::PLAIN) };
        if mentions(&format, generics) {
            return quote!(const { &#format });
        }
        let name = format_ident!("__FORMAT_{}", self.constants.len());
        self.constants.push(quote!(const #name: &__netcore::Format = &#format;));
        quote!(#name)
    }
}

/// Whether the type is spelled with the names in `FLOATLESS` alone.
pub(crate) fn is_floatless(ty: impl ToTokens) -> bool {
    let may_be_float = |tree: &TokenTree| match tree {
        TokenTree::Ident(name) => FLOATLESS.iter().all(|known| name != known),
        _ => false,
    };
    !contains(ty, &may_be_float)
}

fn check_floats(key: &Ident, ty: &TokenStream, errors: &mut Errors) -> bool {
    let may_have_floats = !is_floatless(ty);
    if !may_have_floats {
        errors.add(key, "`non_finite` has no effect on a type without floats", "remove it");
    }
    may_have_floats
}

fn parse_range(
    key: &Ident,
    value: &Expr,
    owner: &TokenStream,
    errors: &mut Errors,
) -> Option<(Span, Number, Number)> {
    let ends = match peel(value) {
        Expr::Range(range) if matches!(range.limits, RangeLimits::Closed(_)) => {
            range.start.as_ref().zip(range.end.as_ref())
        }
        _ => None,
    };
    let Some((low, high)) = ends else {
        errors.add(
            value,
            "a range needs both of its ends, and includes them",
            "write `low..=high`",
        );
        return None;
    };
    let low = Number::parse(low, owner, errors);
    let high = Number::parse(high, owner, errors);
    let (low, high) = low.zip(high)?;
    if low.known().zip(high.known()).is_some_and(|(low, high)| low > high) {
        errors.add(value, "this range is empty", "write the smaller end first");
        return None;
    }
    Some((key.span(), low, high))
}

fn parse_precision(
    key: &Ident,
    value: &Expr,
    owner: &TokenStream,
    errors: &mut Errors,
) -> Option<(Span, Number)> {
    let step = Number::parse(value, owner, errors)?;
    if step.known().is_some_and(|step| step <= 0.0) {
        let cure =
            "write the smallest step that matters, or remove `precision` to send exact values";
        errors.add(value, "a precision must be above zero", cure);
        return None;
    }
    Some((key.span(), step))
}

fn parse_max_len(
    key: &Ident,
    value: &Expr,
    owner: &TokenStream,
    errors: &mut Errors,
) -> Option<(Span, TokenStream)> {
    let max = Number::parse(value, owner, errors)?;
    if max.known().is_some_and(|max| max < 0.0 || max.fract() != 0.0) {
        let cure = "write the most elements allowed, or for a string the most bytes";
        errors.add(value, "a length is a whole number, and not negative", cure);
        return None;
    }
    Some((key.span(), without_self(value, owner)))
}
