//! The ways for a person to get into a game, or to watch one.

use std::io::{Write, stdout};
use std::path::Path;

use arena_game::game;
use example_terminal::Frames;
use example_terminal::screen::Screen;
use netcore::Url;
use netcore::prelude::*;
use netcore::replay::{Playback, Replay};
use netcore::session::Pending;

use crate::arguments::Arguments;
use crate::bots::Squad;
use crate::terminal::{Browser, Exit, Seat, Theatre};
use crate::ticket::Ticket;
use crate::tools::Tools;
use crate::{Result, discovery, friends, reach, server};

/// Hosts a game, and fills it with bots.
pub(crate) fn host(arguments: &Arguments, frames: &mut Frames) -> Result {
    let game = reach::game(arguments)?;
    // A listen server's own player has no connection to make worse, so with lag they are a client.
    let (mut player, mut dedicated) = if arguments.lag.link().is_some() {
        let server = server::dedicated(game.clone(), server::LOOPBACK, arguments)?;
        (connect(server::join_url(&server).parse()?, arguments)?, Some(server))
    } else {
        (server::listen(game.clone().detailed_stats(), arguments)?, None)
    };
    let server = dedicated.as_mut().unwrap_or(&mut player);
    let code =
        arguments.is_for_friends().then(|| friends::invite(server, arguments)).transpose()?;
    let mut listing = code.is_none().then(|| discovery::list(server, arguments)).transpose()?;
    let tools = Tools::attach(server, arguments)?;
    let url = server::join_url(server);
    let mut squad = Squad::connect(&game, &url, arguments.bots, None)?;

    let mut seat = Seat::new(&mut player, url, tools.inspector.clone());
    if let Some(code) = code {
        writeln!(stdout(), "The join code is {code}")?;
        seat.show_code(code);
    }
    seat.play(&mut Screen::open()?, frames, |_, dt| {
        listing.as_mut().and_then(Pending::try_take).transpose()?;
        if let Some(server) = &mut dedicated {
            server.tick(dt);
        }
        squad.tick(dt);
        Ok(())
    })?;
    tools.finish()
}

pub(crate) fn replay(file: &Path, frames: &mut Frames) -> Result {
    let playback = Replay::open(file).and_then(|replay| Playback::new(game(), replay));
    let playback = playback.map_err(|error| format!("{}: {error}", file.display()))?;
    Theatre::new(playback).play(&mut Screen::open()?, frames)
}

pub(crate) fn join(url: Url, arguments: &Arguments, frames: &mut Frames) -> Result {
    visit(url, &mut Screen::open()?, arguments, frames).map(drop)
}

/// Goes back and forth between the list of servers and a game.
pub(crate) fn browse(arguments: &Arguments, frames: &mut Frames) -> Result {
    let mut browser = Browser::new(discovery::sources(&arguments.discovery)?);
    let mut screen = Screen::open()?;
    while let Some(url) = browser.choose(&mut screen, frames)? {
        match visit(url, &mut screen, arguments, frames) {
            Ok(Exit::Quit) => break,
            Ok(Exit::Leave) => {}
            Err(error) => browser.report(format!("Out of the game: {error}")),
        }
    }
    Ok(())
}

/// Plays on another's server, as the same player as last time if it still remembers them.
fn visit(
    url: Url,
    screen: &mut Screen,
    arguments: &Arguments,
    frames: &mut Frames,
) -> Result<Exit> {
    let mut ticket = Ticket::take(&url, arguments.name.as_deref());
    let mut client = connect(ticket.present(url.clone())?, arguments)?;
    let tools = Tools::attach(&mut client, arguments)?;
    Seat::new(&mut client, url.to_string(), tools.inspector).play(screen, frames, |world, _| {
        ticket.keep(world.reconnect_token());
        Ok(())
    })
}

fn connect(mut url: Url, arguments: &Arguments) -> Result<GameInstance> {
    if let Some(name) = &arguments.name {
        url = url.with_option("name", name)?;
    }
    let mut client = GameInstance::connect(reach::game(arguments)?, &url.to_string())?;
    if let Some(link) = arguments.lag.link() {
        client.set_link(link);
    }
    Ok(client)
}
