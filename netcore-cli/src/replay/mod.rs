//! `netcore replay`, with a file for each of its subcommands.

mod dump;
mod info;
mod view;

use std::path::Path;

use netcore::replay::ReplayError;

use crate::Result;

#[derive(clap::Subcommand)]
pub(crate) enum Command {
    /// Check a replay, and say what it holds and what takes its bytes
    Info(info::Arguments),
    /// Print what happens in a replay, as one line of JSON for each event
    Dump(dump::Arguments),
    /// Serve the inspector on a replay, with a timeline
    View(view::Arguments),
}

pub(crate) fn run(command: Command, json: bool) -> Result {
    match command {
        Command::Info(arguments) => info::run(&arguments, json),
        Command::Dump(arguments) => dump::run(&arguments),
        Command::View(arguments) => view::run(arguments, json),
    }
}

/// Puts the file's name before an error.
pub(crate) fn in_file(path: &Path) -> impl Fn(ReplayError) -> String {
    move |error| format!("{}: {error}", path.display())
}
