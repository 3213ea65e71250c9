//! `netcore schema`: compares the schemas of two builds.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use netcore::replay::{Difference, ExportedSchema, Incompatibility};
use serde_json::{Value, json};

use crate::Result;
use crate::replay::in_file;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List what differs between two builds of a game
    ///
    /// The exit status is 0 if the two can connect, 1 if they cannot, and 2 if a file cannot be read.
    /// With `--compatible` it is 0 if a server of NEW can accept the clients of OLD.
    Diff {
        /// A file from `Game::export_schema`, or a replay
        old: PathBuf,
        /// The same of the other build
        new: PathBuf,
        /// Tell compatible changes from those that keep NEW from accepting OLD
        #[arg(long)]
        compatible: bool,
    },
}

pub(crate) fn run(Command::Diff { old, new, compatible }: Command, json: bool) -> Result<ExitCode> {
    let open = |path: &Path| ExportedSchema::open(path).map_err(in_file(path));
    let old = open(&old)?;
    let new = open(&new)?;
    let comparison = Comparison {
        differences: old.diff(&new),
        breaking: compatible.then(|| old.incompatibilities(&new)),
    };
    let report = if json { comparison.to_json().to_string() } else { comparison.to_text() };
    // The answer is in the status even if nobody reads the report to its end.
    _ = writeln!(stdout(), "{report}");
    Ok(if comparison.passes() { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

struct Comparison {
    differences: Vec<Difference>,
    /// `Some` with `--compatible`.
    breaking: Option<Vec<Incompatibility>>,
}

impl Comparison {
    fn passes(&self) -> bool {
        self.breaking.as_ref().map_or(self.differences.is_empty(), Vec::is_empty)
    }

    fn to_text(&self) -> String {
        let mut text: String = self.differences.iter().map(|it| format!("{it}\n")).collect();
        if !text.is_empty() {
            text.push('\n');
        }
        text.extend(self.breaking.iter().flatten().map(|it| format!("breaking: {it}\n")));
        text + match (self.breaking.is_some(), self.passes()) {
            (false, true) => "The two can connect.",
            (false, false) => "The two cannot connect.",
            (true, true) => "The new build can accept the old one.",
            (true, false) => "\nThe new build cannot accept the old one.",
        }
    }

    fn to_json(&self) -> Value {
        let difference = |Difference { subject, old, new, .. }: &Difference| json!({ "subject": subject, "old": old, "new": new });
        let incompatibility = |Incompatibility { subject, cause, cure, .. }: &Incompatibility| json!({ "subject": subject, "cause": cause, "cure": cure });
        let differences: Value = self.differences.iter().map(difference).collect();
        let mut report =
            json!({ "can_connect": self.differences.is_empty(), "differences": differences });
        if let Some(breaking) = &self.breaking {
            report["compatible"] = breaking.is_empty().into();
            report["breaking"] = breaking.iter().map(incompatibility).collect();
        }
        report
    }
}
