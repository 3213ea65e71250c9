//! Runs what the command line asks for.

use std::io::{Write, stderr};
use std::process::ExitCode;

use clap::Parser;
use example_terminal::{Frames, screen};

use crate::arguments::{Arguments, Command};
use crate::{Result, bots, check, friends, play, reach, serve};

pub(crate) fn main() -> ExitCode {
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
        Some(Command::Host) if screen::is_attached() => play::host(arguments, frames),
        Some(Command::Serve | Command::Host) => serve::run(arguments, frames),
        None if screen::is_attached() => play::host(arguments, frames),
        None => check::run(arguments, frames),
        Some(_) if arguments.hosting.record.is_some() => {
            Err("only a server records: use --record with `serve` or `host`, or with no command"
                .into())
        }
        Some(Command::Bots { .. } | Command::Replay { .. }) if arguments.inspect => {
            Err("--inspect needs a server or a player; for a file, use `netcore replay view`"
                .into())
        }
        Some(Command::Replay { file }) => play::replay(file, frames),
        Some(Command::Browse) => play::browse(arguments, frames),
        Some(Command::Join { server }) => {
            play::join(friends::locate(server, arguments)?, arguments, frames)
        }
        Some(Command::Bots { server, count }) => {
            let url = friends::locate(server, arguments)?.to_string();
            bots::run(&reach::game(arguments)?, &url, *count, arguments.lag.link(), frames)
        }
    }
}
