//! Builds arena for browsers, and serves it beside a game server: `cargo run -p arena-web`.

use std::convert::Infallible;
use std::error::Error;
use std::process::ExitCode;
use std::time::{Duration, Instant};
use std::{mem, thread};

use arena_game::{Bot, MAX_PLAYERS, game};
use clap::{Parser, value_parser};
use netcore::{GameInstance, Players, Url};
use wasm_site::{Profile, Site};

type Result<T> = std::result::Result<T, Box<dyn Error>>;

const FRAME: Duration = Duration::from_micros(16_667);

/// Builds arena for browsers, and serves it beside a game server
#[derive(Parser)]
struct Arguments {
    /// The page's TCP port on 127.0.0.1; 0 picks a free one
    #[arg(long, default_value_t = 8080)]
    port: u16,
    /// The game's UDP address, for browsers and terminals alike
    #[arg(long, default_value = "127.0.0.1:7777")]
    bind: String,
    /// How many bots join the game
    #[arg(long, value_name = "N", default_value_t = 5)]
    #[arg(value_parser = value_parser!(u8).range(..i64::from(MAX_PLAYERS)))]
    bots: u8,
}

fn main() -> ExitCode {
    let Err(error) = run(Arguments::parse());
    eprintln!("error: {error}");
    ExitCode::FAILURE
}

fn run(Arguments { port, bind, bots }: Arguments) -> Result<Infallible> {
    let mut server = GameInstance::dedicated(game().allow_browsers(), &bind)?;
    let join_url = server.world().join_url().ok_or("the server has no join URL")?.clone();

    let profile = if cfg!(debug_assertions) { Profile::Debug } else { Profile::Release };
    // A printed `Url` has no quotes or angle brackets.
    let page = include_str!("index.html").replace("JOIN_URL", &join_url.to_string());
    let site = Site::build("arena-web", profile, &page)?;
    let origin = site.serve(port).map_err(|error| {
        format!("cannot serve the page on port {port}: {error}; choose another with --port")
    })?;
    println!("Play in a browser:   {origin}");
    println!("Or in a terminal:    cargo run --release --example arena -- join '{join_url}'");
    println!("The page's files:    {}", site.folder().display());

    let mut squad = Vec::new();
    let mut last = Instant::now();
    loop {
        thread::sleep(FRAME.saturating_sub(last.elapsed()));
        let dt = mem::replace(&mut last, Instant::now()).elapsed();
        server.tick(dt);
        // Bots are always ready, so by themselves they would leave the lobby before anyone came.
        if squad.is_empty() && !server.world().controllers().is_empty() {
            squad = (1..=bots).map(|number| bot(&join_url, number)).collect::<Result<_>>()?;
        }
        for (client, bot) in &mut squad {
            bot.play(client.world());
            client.tick(dt);
        }
    }
}

/// A native client that plays by itself.
fn bot(join_url: &Url, number: u8) -> Result<(GameInstance, Bot)> {
    let url = join_url.clone().with_option("bot", "")?;
    let url = url.with_option("name", &format!("Bot {number}"))?;
    Ok((GameInstance::connect(game(), &url.to_string())?, Bot::new(number.into())))
}
