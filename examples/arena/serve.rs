//! A dedicated server, which follows the change feed to say who comes and goes.

use std::collections::HashMap;
use std::io::{Write, stdout};

use netcore::prelude::*;

use crate::Result;
use crate::frames::Frames;
use crate::rules::player::{self, Player};

pub(crate) fn run(game: Game, address: &str, frames: Frames) -> Result {
    let mut server = GameInstance::dedicated(game.change_feed(), address)?;
    let url = server.join_url().expect("a server has a join URL");
    writeln!(stdout(), "Serving until Ctrl-C. The join URL is\n{url}")?;

    // By controller, as a player's actors are gone by the time the feed tells of their leaving.
    let mut names = HashMap::new();
    for dt in frames {
        server.tick(dt);
        let world = server.world();
        for change in world.drain_changes() {
            match change {
                Change::Changed(id) => {
                    if let Some(Player { name: Some(name), .. }) = world.get(id.cast())
                        && let Some(controller) = world.owner(id)
                        && names.insert(controller, name.clone()).is_none()
                    {
                        let count = player::ranking(world).len();
                        writeln!(stdout(), "{name} joined ({count} playing)")?;
                    }
                }
                Change::Left(controller, reason) => match names.remove(&controller) {
                    Some(name) => writeln!(stdout(), "{name} left: {reason}")?,
                    None => writeln!(stdout(), "A visitor left without playing: {reason}")?,
                },
                _ => {}
            }
        }
    }
    server.close();
    Ok(())
}
