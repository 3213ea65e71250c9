//! A top-down shooter for the terminal. `docs/guide/arena.md` says which file shows which feature.

mod arguments;
mod bots;
mod check;
mod discovery;
mod play;
mod serve;
mod server;
mod terminal;
mod ticket;
mod tools;

use std::io::{Write, stderr};
use std::process::ExitCode;

use clap::Parser;
use example_terminal::{Frames, screen};

use crate::arguments::{Arguments, Command};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(stderr(), "arena: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result {
    let frames = &mut Frames::start()?;
    match &arguments.command {
        Some(Command::Serve) => serve::run(arguments, frames),
        None if screen::is_attached() => play::host(arguments, frames),
        None => check::run(arguments, frames),
        Some(_) if arguments.hosting.record.is_some() => {
            Err("only a server records: use --record with `serve`, or with no command".into())
        }
        Some(Command::Bots { .. } | Command::Replay { .. }) if arguments.inspect => {
            Err("--inspect needs a server or a player; for a file, use `netcore replay view`"
                .into())
        }
        Some(Command::Replay { file }) => play::replay(file, frames),
        Some(Command::Browse) => play::browse(arguments, frames),
        Some(Command::Join { url }) => play::join(url.parse()?, arguments, frames),
        Some(Command::Bots { url, count }) => bots::run(url, *count, arguments.lag.link(), frames),
    }
}
