//! A dedicated server, which follows the change feed to say who comes and goes.

use std::collections::HashMap;
use std::io::{Write, stdout};

use netcore::prelude::*;

use crate::Result;
use crate::frames::Frames;
use arena_game::player::Player;

pub(crate) fn run(game: Game, address: &str, frames: Frames) -> Result {
    let mut server = GameInstance::dedicated(game.change_feed(), address)?;
    let url = server.join_url().expect("a server has a join URL");
    writeln!(stdout(), "Serving until Ctrl-C. The join URL is\n{url}")?;

    // By controller, as a player's actors are gone by the time the feed tells of their leaving.
    let mut labels = HashMap::new();
    for dt in frames {
        server.tick(dt);
        let world = server.world();
        for change in world.drain_changes() {
            if let Some(line) = describe(change, world, &mut labels) {
                writeln!(stdout(), "{line}")?;
            }
        }
    }
    server.close();
    Ok(())
}

fn describe(change: Change, world: &World, labels: &mut HashMap<NetId, String>) -> Option<String> {
    match change {
        Change::Joined(controller) => {
            let connection = world.owning_connection(controller)?;
            labels.insert(controller, connection.to_string());
            Some(format!("{connection} joined"))
        }
        Change::Changed(id) => {
            let name = world.get(id.cast::<Player>())?.name.as_ref()?;
            let connection = world.owning_connection(id)?;
            let label = format!("{connection} ({name})");
            let old = labels.insert(world.owner(id)?, label.clone())?;
            (old != label).then(|| format!("{connection} plays as {name}"))
        }
        Change::Left(controller, reason) => {
            let label = labels.remove(&controller).unwrap_or_else(|| "a visitor".into());
            Some(format!("{label} is gone: {reason}"))
        }
        _ => None,
    }
}
