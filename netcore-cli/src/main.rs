//! The `netcore` command. `docs/reference/command.md` is its manual.
//!
//! `directory`, `find`, `replay`, `schema` and `snapshot` are the subcommands. `progress` and `table`
//! help them print.

mod directory;
mod find;
mod progress;
mod replay;
mod schema;
mod snapshot;
mod table;

use std::io::{self, ErrorKind};
use std::process::ExitCode;

use clap::{Parser, Subcommand};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Services and tools for games built on netcore.
#[derive(Parser)]
#[command(name = "netcore", version)]
struct Arguments {
    /// Print JSON, for programs
    #[arg(long, global = true, display_order = 100)]
    json: bool,
    #[command(subcommand)]
    command: Command,
}

#[derive(Subcommand)]
enum Command {
    /// Run a session directory, where hosts list their games and players find them
    Directory(directory::Arguments),
    /// List the sessions on the local network, or in a directory
    Find(find::Arguments),
    /// Look into a replay file
    #[command(subcommand)]
    Replay(replay::Command),
    /// Work with exported schemas
    #[command(subcommand)]
    Schema(schema::Command),
    /// Print a snapshot file as JSON
    Snapshot(snapshot::Arguments),
}

fn main() -> ExitCode {
    let Arguments { json, command } = Arguments::parse();
    // Like `diff`, `schema diff` exits with 1 if the files differ, so its errors exit with 2.
    let failure = if matches!(command, Command::Schema(_)) { 2 } else { 1 };
    match run(command, json) {
        Ok(status) => status,
        // A reader such as `head` closes the pipe once it has enough, which is no error.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::from(failure)
        }
    }
}

fn run(command: Command, json: bool) -> Result<ExitCode> {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    match command {
        Command::Directory(arguments) => runtime.block_on(directory::run(arguments, json))?,
        Command::Find(arguments) => runtime.block_on(find::run(arguments, json))?,
        Command::Replay(command) => replay::run(command, json)?,
        Command::Schema(command) => return schema::run(command, json),
        Command::Snapshot(arguments) => snapshot::run(arguments)?,
    }
    Ok(ExitCode::SUCCESS)
}
