//! Football for the terminal, with rollback and the physics engine rapier. `docs/guide/games.md` says
//! which file shows what.

mod check;
mod game;
mod terminal;

use std::io::{Write, stderr};
use std::process::ExitCode;

use clap::{Parser, Subcommand, value_parser};
use example_terminal::{Lag, screen};
use netcore::inspector::Inspector;
use netcore::prelude::*;

use crate::game::{MAX_PLAYERS, game};

type Result<T = ()> = std::result::Result<T, Box<dyn std::error::Error>>;

/// Football for the terminal, built on netcore.
///
/// Without a command, you play with bots. Without a terminal too, bots play on a simulated network,
/// and their prediction is measured and checked; the options do not apply to that.
#[derive(Parser)]
#[command(name = "football")]
struct Arguments {
    #[command(subcommand)]
    command: Option<Command>,
    /// How many play, with you. Bots take the places that people leave free
    #[arg(long, global = true, value_name = "N", default_value_t = 4)]
    #[arg(value_parser = value_parser!(u8).range(1..=i64::from(MAX_PLAYERS)))]
    players: u8,
    /// Serve a web page on 127.0.0.1 that shows your rollbacks, and what the network does
    #[arg(long, global = true)]
    inspect: bool,
    #[command(flatten)]
    lag: Lag,
}

#[derive(Subcommand)]
enum Command {
    /// Play, and let others join
    Host {
        /// Where to listen; 0.0.0.0:7777 lets other machines in
        #[arg(default_value = "127.0.0.1:7777")]
        address: String,
    },
    /// Play in another's game
    Join {
        /// The join URL that the host shows
        url: String,
    },
}

fn main() -> ExitCode {
    match run(&Arguments::parse()) {
        Ok(()) => ExitCode::SUCCESS,
        Err(error) => {
            _ = writeln!(stderr(), "football: {error}");
            ExitCode::FAILURE
        }
    }
}

fn run(arguments: &Arguments) -> Result {
    let game = || game(arguments.players);
    let link = arguments.lag.link();
    let (mut player, server) = match &arguments.command {
        None if !screen::is_attached() => return check::run(),
        None if link.is_none() => (GameInstance::standalone(game()), None),
        None => join_own_server(game, "127.0.0.1:0")?,
        Some(Command::Host { address }) if link.is_none() => {
            (GameInstance::listen(game(), address.as_str())?, None)
        }
        Some(Command::Host { address }) => join_own_server(game, address)?,
        Some(Command::Join { url }) => (GameInstance::connect(game(), url)?, None),
    };
    if let Some(link) = link {
        player.set_link(link);
    }

    let mut urls = Vec::new();
    if let Some(Command::Host { .. }) = arguments.command {
        let url = server.as_ref().unwrap_or(&player).join_url();
        urls.extend(url.map(|url| format!("Join: {url}")));
    }
    if arguments.inspect {
        let inspector = Inspector::local()?;
        urls.push(format!("Inspector: {}", inspector.url()));
        player.set_inspector(inspector);
    }
    terminal::play(player, server, &urls.join("  "))
}

/// A server's own player has no connection to make worse. So with lag they are a client of a
/// dedicated server, which this returns too.
fn join_own_server(
    game: impl Fn() -> Game,
    address: &str,
) -> Result<(GameInstance, Option<GameInstance>)> {
    let server = GameInstance::dedicated(game(), address)?;
    let url = server.join_url().expect("a server has a join URL");
    Ok((GameInstance::connect(game(), &url)?, Some(server)))
}
