//! One workload's figures, as a row of a Markdown table.

use std::fmt;

pub(crate) const HEADING: &str = "\
| Workload        | Server, median | Server, 99th | Client, median |   Bytes | Allocations |
|-----------------|---------------:|-------------:|---------------:|--------:|------------:|";

/// All are for one tick, and the client's time and the bytes for one client.
#[derive(Debug, serde::Serialize)]
pub(crate) struct Row {
    pub(crate) workload: String,
    pub(crate) server_median_ms: f64,
    pub(crate) server_p99_ms: f64,
    pub(crate) client_median_ms: f64,
    pub(crate) bytes: f64,
    pub(crate) server_median_allocations: usize,
}

impl fmt::Display for Row {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(
            f,
            "| {:<15} | {:>11.3} ms | {:>9.3} ms | {:>11.3} ms | {:>7.0} | {:>11} |",
            self.workload,
            self.server_median_ms,
            self.server_p99_ms,
            self.client_median_ms,
            self.bytes,
            self.server_median_allocations,
        )
    }
}
