//! A server lists itself on the LAN, and a player finds and joins it, from a plain game loop.

use std::error::Error;
use std::time::Duration;

use netcore::Url;
use netcore::prelude::*;
use netcore::session::{FoundSession, Lan, Pending, Search, SessionSettings, Sessions};

const FRAME: Duration = Duration::from_millis(16);

enum Menu {
    Searching(Pending<Vec<FoundSession>>),
    Joining(Pending<Url>),
    Travelling,
}

fn main() -> Result<(), Box<dyn Error>> {
    let game = Game::new("heroes");
    // With `Lan::new()` and a server on 0.0.0.0, other machines take part too.
    let this_machine = "127.0.0.1:14121".parse()?;

    let mut server = GameInstance::listen(game.clone(), "127.0.0.1:0")?;
    let hosting = Sessions::new(&game, Lan::at(this_machine));
    server.set_sessions(&hosting);
    let mut created = hosting.create(SessionSettings::new("Ann's game").public_slots(4));

    let mut player = GameInstance::standalone(game.clone());
    let sessions = Sessions::new(&game, Lan::at(this_machine));
    player.set_sessions(&sessions);
    let mut menu = Menu::Searching(sessions.find(Search::new().free_slots(1)));

    while !player.is_connected() {
        created.try_take().transpose()?;
        match &mut menu {
            Menu::Searching(search) => {
                if let Some(found) = search.try_take().transpose()? {
                    let nearest = found.first().ok_or("no session was found")?;
                    let listing = nearest.listing();
                    let ping = nearest.ping().unwrap_or_default();
                    println!("{}: {} free, {ping:.1?} away", listing.name(), listing.free_slots());
                    menu = Menu::Joining(sessions.join(nearest));
                }
            }
            Menu::Joining(join) => {
                if let Some(url) = join.try_take().transpose()? {
                    player.client_travel(url)?;
                    menu = Menu::Travelling;
                }
            }
            Menu::Travelling => player.disconnect_reason().map_or(Ok(()), Err)?,
        }
        server.tick(FRAME);
        player.tick(FRAME);
        std::thread::sleep(FRAME);
    }

    let listing = hosting.listing().ok_or("the session has ended")?;
    println!("Joined. The session has {} of {} players.", listing.players(), listing.slots());
    Ok(())
}
