//! The `netcore` command. `docs/command.md` is its manual.

mod directory;
mod find;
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
}

fn main() -> ExitCode {
    let Arguments { json, command } = Arguments::parse();
    match run(command, json) {
        Ok(()) => ExitCode::SUCCESS,
        // The reader has what it wanted, as `head` does.
        Err(error) if error.downcast_ref().map(io::Error::kind) == Some(ErrorKind::BrokenPipe) => {
            ExitCode::SUCCESS
        }
        Err(error) => {
            eprintln!("error: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(command: Command, json: bool) -> Result {
    let runtime = tokio::runtime::Builder::new_current_thread().enable_all().build()?;
    match command {
        Command::Directory(arguments) => runtime.block_on(directory::run(arguments, json)),
        Command::Find(arguments) => runtime.block_on(find::run(arguments, json)),
    }
}
