//! The command line.

use std::net::SocketAddr;
use std::path::PathBuf;

use arena_game::MAX_PLAYERS;
use clap::{Args, Parser, Subcommand, value_parser};
use example_terminal::Lag;

/// How many bots play unless told otherwise.
pub(crate) const BOTS: u8 = 5;

/// A top-down shooter for the terminal, built on netcore.
///
/// Without a command, it hosts a game on 127.0.0.1 for you and five bots. Without a terminal too,
/// the bots play for five seconds, and each one's world is checked against the server's.
#[derive(Parser)]
#[command(name = "arena")]
pub(crate) struct Arguments {
    #[command(subcommand)]
    pub(crate) command: Option<Command>,
    /// Your name on the scoreboard
    #[arg(long, global = true)]
    pub(crate) name: Option<String>,
    /// How many bots join the game that you host
    #[arg(long, global = true, value_name = "N", default_value_t = BOTS)]
    #[arg(value_parser = value_parser!(u8).range(..i64::from(MAX_PLAYERS)))]
    pub(crate) bots: u8,
    /// Serve a web page on 127.0.0.1 that shows what the network does
    #[arg(long, global = true)]
    pub(crate) inspect: bool,
    #[command(flatten)]
    pub(crate) hosting: Hosting,
    #[command(flatten)]
    pub(crate) discovery: Discovery,
    #[command(flatten)]
    pub(crate) lag: Lag,
}

#[derive(Subcommand)]
pub(crate) enum Command {
    /// Host a game for friends, and print the code that they join by
    Host,
    /// Run a dedicated server
    Serve,
    /// Pick a server from a list, and play on it
    Browse,
    /// Play on a server
    Join {
        /// The join code or the join URL that the server shows
        #[arg(value_name = "CODE_OR_URL")]
        server: String,
    },
    /// Send bots to a server, each as a client of its own
    Bots {
        /// The join code or the join URL that the server shows
        #[arg(value_name = "CODE_OR_URL")]
        server: String,
        /// How many bots
        #[arg(long, value_name = "N", default_value_t = BOTS)]
        #[arg(value_parser = value_parser!(u8).range(1..=i64::from(MAX_PLAYERS)))]
        count: u8,
    },
    /// Watch a recorded game
    Replay {
        /// A file that --record wrote
        file: PathBuf,
    },
}

#[derive(Args)]
#[command(next_help_heading = "Hosting")]
pub(crate) struct Hosting {
    /// Where to listen; 0.0.0.0:7777 lets other machines in [default: 127.0.0.1, for `serve` on
    /// port 7777]
    #[arg(long, global = true, value_name = "ADDRESS")]
    pub(crate) bind: Option<String>,
    /// Keep a dedicated server's key in this file, so that its join URL outlasts a restart
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) key: Option<PathBuf>,
    /// The length of a match
    #[arg(long, global = true, default_value_t = 120, value_parser = value_parser!(u16).range(10..))]
    pub(crate) seconds: u16,
    /// Write a replay of the whole game to this file
    #[arg(long, global = true, value_name = "FILE")]
    pub(crate) record: Option<PathBuf>,
}

#[derive(Args)]
#[command(next_help_heading = "Finding games")]
pub(crate) struct Discovery {
    /// List the game, or look for games, at this address alone, such as 127.0.0.1:14001
    #[arg(long, global = true, value_name = "ADDRESS", conflicts_with = "directory")]
    pub(crate) lan: Option<SocketAddr>,
    /// List the game, or look for games, in this directory and not on the LAN [for join codes, by
    /// default: http://127.0.0.1:7780]
    #[arg(long, global = true, value_name = "URL")]
    pub(crate) directory: Option<String>,
}

impl Arguments {
    pub(crate) fn is_for_friends(&self) -> bool {
        matches!(self.command, Some(Command::Host))
    }
}

impl Discovery {
    /// Where join codes come from.
    pub(crate) fn service(&self) -> &str {
        self.directory.as_deref().unwrap_or("http://127.0.0.1:7780")
    }
}
