//! A top-down shooter for the terminal. `docs/arena.md` says which file shows which feature.

mod bots;
mod check;
mod frames;
mod serve;
mod terminal;

use std::io::{IsTerminal, Write, stderr, stdin, stdout};
use std::process::ExitCode;

use clap::{Parser, Subcommand, value_parser};
use netcore::prelude::*;

use crate::frames::Frames;
use arena_game::name::Name;
use arena_game::player::MAX_PLAYERS;

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// How many bots join a game that is started without a command.
const BOTS: u8 = 5;

/// A top-down shooter for the terminal, built on netcore.
///
/// Without a command, it hosts a game on 127.0.0.1 for you and five bots. Without a terminal too,
/// the bots play for five seconds, and each one's world is checked against the server's.
#[derive(Parser)]
#[command(name = "arena")]
struct Arguments {
    /// Your name on the scoreboard
    #[arg(long, global = true, default_value = "Player")]
    name: String,
    #[command(subcommand)]
    command: Option<Command>,
}

#[derive(Subcommand)]
enum Command {
    /// Run a dedicated server
    Serve {
        /// Where to listen; 0.0.0.0:7777 lets other machines in
        #[arg(long, value_name = "ADDRESS", default_value = "127.0.0.1:7777")]
        bind: String,
    },
    /// Play on a server
    Join {
        /// The join URL that the server shows
        url: String,
    },
    /// Send bots to a server, each as a client of its own
    Bots {
        /// The join URL that the server shows
        url: String,
        /// How many bots
        #[arg(long, value_name = "N", default_value_t = BOTS)]
        #[arg(value_parser = value_parser!(u8).range(1..=i64::from(MAX_PLAYERS)))]
        count: u8,
    },
}

fn main() -> ExitCode {
    match run(Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(stderr(), "arena: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: Arguments) -> Result {
    let name: Name = arguments.name.parse()?;
    let game = arena_game::game(fastrand::u64(..));
    let has_terminal = stdin().is_terminal() && stdout().is_terminal();
    let frames = Frames::start()?;
    match arguments.command {
        None if has_terminal => {
            let host = GameInstance::listen(game.detailed_stats(), "127.0.0.1:0")?;
            terminal::host(host, name, BOTS, frames)
        }
        None => check::run(game, BOTS, frames),
        Some(Command::Serve { bind }) => serve::run(game, &bind, frames),
        Some(Command::Bots { url, count }) => bots::run(&url, count, frames),
        Some(Command::Join { url }) => {
            let client = GameInstance::connect(game, &url)?;
            terminal::join(client, &url, name, frames)
        }
    }
}
