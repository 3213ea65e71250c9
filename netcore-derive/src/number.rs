//! A number in an option: a literal, which the macro checks, or a constant, which the compiler does.

use proc_macro2::{Literal, TokenStream};
use quote::{ToTokens, quote};
use syn::{Expr, Lit, UnOp};

use crate::errors::Errors;
use crate::tokens::{peel, show, without_self};

#[derive(Clone)]
pub(crate) enum Number {
    /// In both forms, as the field's type is unknown. The integer is the float cut short.
    Literal {
        float: f64,
        integer: i128,
    },
    Constant(TokenStream),
}

impl Number {
    /// `owner` is what `Self` means.
    pub(crate) fn parse(expr: &Expr, owner: &TokenStream, errors: &mut Errors) -> Option<Self> {
        if let Some((float, integer)) = literal(expr).filter(|(float, _)| float.is_finite()) {
            return Some(Self::Literal { float, integer });
        }
        if matches!(peel(expr), Expr::Lit(_) | Expr::Range(_)) {
            let problem = format!("expected a finite number, found `{}`", show(expr));
            errors.add(expr, problem, "write a number, or the name of a constant");
            return None;
        }
        Some(Self::Constant(without_self(expr, owner)))
    }

    /// The value, if the macro can know it.
    pub(crate) fn known(&self) -> Option<f64> {
        match self {
            Self::Literal { float, .. } => Some(*float),
            Self::Constant(_) => None,
        }
    }

    pub(crate) fn as_f64(&self) -> TokenStream {
        match self {
            Self::Literal { float, .. } => Literal::f64_suffixed(*float).into_token_stream(),
            Self::Constant(expr) => quote!((#expr) as f64),
        }
    }

    pub(crate) fn as_i128(&self) -> TokenStream {
        match self {
            Self::Literal { integer, .. } => Literal::i128_suffixed(*integer).into_token_stream(),
            Self::Constant(expr) => quote!((#expr) as i128),
        }
    }
}

fn literal(expr: &Expr) -> Option<(f64, i128)> {
    match peel(expr) {
        Expr::Unary(unary) if matches!(unary.op, UnOp::Neg(_)) => {
            literal(&unary.expr).map(|(float, integer)| (-float, integer.saturating_neg()))
        }
        Expr::Lit(literal) => {
            let digits = match &literal.lit {
                Lit::Int(integer) => integer.base10_digits(),
                Lit::Float(float) => float.base10_digits(),
                _ => return None,
            };
            let float: f64 = digits.parse().ok()?;
            Some((float, digits.parse().unwrap_or(float as i128)))
        }
        _ => None,
    }
}
