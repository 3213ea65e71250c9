//! What netcore aims for, and whether a run got there.

use serde::Serialize;

use super::figures::{count, factor, megabytes};
use super::table::Table;

/// What a figure should be.
#[derive(Clone, Copy, Serialize)]
#[serde(rename_all = "snake_case")]
pub(crate) enum Bound {
    /// A ratio.
    AtLeast(f64),
    /// A ratio.
    MoreThan(f64),
    /// A ratio.
    AtMost(f64),
    UnderBytes(f64),
    /// A count.
    Zero,
}

#[derive(Clone, Serialize)]
pub(crate) struct Target {
    measure: String,
    bound: Bound,
    figure: f64,
    pub(crate) is_met: bool,
}

impl Target {
    pub(crate) fn new(measure: impl Into<String>, figure: f64, bound: Bound) -> Self {
        let is_met = match bound {
            Bound::AtLeast(least) => figure >= least,
            Bound::MoreThan(least) => figure > least,
            Bound::AtMost(most) => figure <= most,
            Bound::UnderBytes(most) => figure < most,
            Bound::Zero => figure == 0.0,
        };
        Self { measure: measure.into(), bound, figure, is_met }
    }

    pub(crate) fn table(targets: &[Self]) -> Table {
        let mut table = Table::new(["Target", "Wanted", "Measured", "Result"]);
        for &Self { ref measure, bound, figure, is_met } in targets {
            let (wanted, measured) = match bound {
                Bound::AtLeast(least) => (format!("at least {least}×"), factor(figure)),
                Bound::MoreThan(least) => (format!("more than {least}×"), factor(figure)),
                Bound::AtMost(most) => (format!("at most {most}×"), factor(figure)),
                Bound::UnderBytes(most) => {
                    (format!("under {}", megabytes(most)), megabytes(figure))
                }
                Bound::Zero => ("none".into(), count(figure)),
            };
            let result = if is_met { "met" } else { "**missed**" };
            table.add([measure.clone(), wanted, measured, result.into()]);
        }
        table
    }
}
