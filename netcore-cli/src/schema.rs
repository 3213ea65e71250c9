//! `netcore schema`: compares the schemas of two builds.

use std::io::{Write, stdout};
use std::path::{Path, PathBuf};
use std::process::ExitCode;

use netcore::replay::{Difference, ExportedSchema};
use serde_json::{Value, json};

use crate::Result;
use crate::replay::in_file;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// List what differs between two builds of a game
    ///
    /// The exit status is 0 if the two can connect, 1 if they cannot, and 2 if a file cannot be read.
    Diff {
        /// A file from `Game::export_schema`, or a replay
        old: PathBuf,
        /// The same of the other build
        new: PathBuf,
    },
}

pub(crate) fn run(Command::Diff { old, new }: Command, json: bool) -> Result<ExitCode> {
    let open = |path: &Path| ExportedSchema::open(path).map_err(in_file(path));
    let differences = open(&old)?.diff(&open(&new)?);
    let can_connect = differences.is_empty();
    let report = if json {
        let list: Value = differences.iter().map(as_json).collect();
        json!({ "can_connect": can_connect, "differences": list }).to_string()
    } else {
        let lines: String = differences.iter().map(|it| format!("{it}\n")).collect();
        lines + if can_connect { "The two can connect." } else { "\nThe two cannot connect." }
    };
    // The answer is in the status even if nobody reads the report to its end.
    _ = writeln!(stdout(), "{report}");
    Ok(if can_connect { ExitCode::SUCCESS } else { ExitCode::FAILURE })
}

fn as_json(Difference { subject, old, new, .. }: &Difference) -> Value {
    json!({ "subject": subject, "old": old, "new": new })
}
