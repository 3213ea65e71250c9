//! The names that `cond` takes.

use proc_macro2::Ident;
use syn::Expr;

use crate::errors::Errors;
use crate::spelling::{nearest, one_of};
use crate::tokens::{peel, show};

/// The variants of the runtime's `Cond`.
const CONDITIONS: &[&str] = &[
    "None",
    "InitialOnly",
    "OwnerOnly",
    "SkipOwner",
    "SimulatedOnly",
    "AutonomousOnly",
    "SimulatedOrPhysics",
    "InitialOrOwner",
    "Custom",
    "ReplayOrOwner",
    "ReplayOnly",
    "SimulatedOnlyNoReplay",
    "SimulatedOrPhysicsNoReplay",
    "SkipReplay",
    "Dynamic",
    "NetGroup",
    "Never",
];

/// The condition that `written` probably means.
pub(crate) fn guess(written: &str) -> Option<&'static str> {
    let written = written.trim_matches('"').to_lowercase();
    nearest(written.strip_prefix("cond_").unwrap_or(&written), CONDITIONS)
}

/// Reads `OwnerOnly` or `Cond::OwnerOnly`.
pub(crate) fn parse(value: &Expr, errors: &mut Errors) -> Option<Ident> {
    let name = match peel(value) {
        Expr::Path(path) => path.path.segments.last().map(|last| &last.ident),
        _ => None,
    };
    if name.is_some_and(|name| CONDITIONS.iter().any(|known| name == known)) {
        return name.cloned();
    }
    let written = name.map_or_else(|| show(value), Ident::to_string);
    let cure = guess(&written).map_or_else(|| one_of(CONDITIONS), |name| format!("`{name}`"));
    errors.add(value, format!("unknown condition `{written}`"), format!("write {cure}"));
    None
}
