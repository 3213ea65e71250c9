//! What a measure has found, for people and for scripts.

mod figures;
pub(crate) mod page;
mod table;
mod target;

use std::fmt;

pub(crate) use figures::{count, factor, megabytes, time};
use serde::Serialize;
pub(crate) use table::Table;
pub(crate) use target::{Bound, Target};

/// The outcome of one measure. It prints as Markdown.
#[derive(Serialize)]
pub(crate) struct Report {
    figures: serde_json::Value,
    pub(crate) targets: Vec<Target>,
    #[serde(skip)]
    tables: Vec<Table>,
    /// As SVG.
    #[serde(skip)]
    pub(crate) chart: Option<String>,
}

impl Report {
    pub(crate) fn new(figures: impl Serialize, tables: Vec<Table>, targets: Vec<Target>) -> Self {
        Self { figures: serde_json::json!(figures), targets, tables, chart: None }
    }
}

impl fmt::Display for Report {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let targets = (!self.targets.is_empty()).then(|| Target::table(&self.targets));
        let tables: Vec<_> = self.tables.iter().chain(&targets).map(Table::to_string).collect();
        f.write_str(&tables.join("\n"))
    }
}
