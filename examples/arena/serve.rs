//! A dedicated server, which follows the change feed to say who comes and goes.

use std::collections::HashMap;
use std::io::{Write, stdout};

use example_terminal::Frames;
use netcore::prelude::*;
use netcore::session::Pending;

use crate::arguments::Arguments;
use crate::tools::Tools;
use crate::{Result, discovery, friends, reach, server};

pub(crate) fn run(arguments: &Arguments, frames: &mut Frames) -> Result {
    let address = if arguments.is_for_friends() { server::LOOPBACK } else { "127.0.0.1:7777" };
    let mut server = server::dedicated(reach::game(arguments)?.change_feed(), address, arguments)?;
    if let Some(link) = arguments.lag.link() {
        server.set_link(link);
    }
    let mut listing = None;
    if arguments.is_for_friends() {
        writeln!(stdout(), "The join code is {}", friends::invite(&mut server, arguments)?)?;
    } else {
        listing = Some(discovery::list(&mut server, arguments)?);
    }
    let tools = Tools::attach(&mut server, arguments)?;
    if let Some(url) = &tools.inspector {
        writeln!(stdout(), "The inspector is at {url}")?;
    }
    writeln!(stdout(), "Serving until Ctrl-C. The join URL is\n{}", server::join_url(&server))?;

    // A player's controller is gone by the time the feed tells of their leaving.
    let mut names = HashMap::new();
    for dt in frames {
        server.tick(dt);
        listing.as_mut().and_then(Pending::try_take).transpose()?;
        let world = server.world();
        for change in world.drain_changes() {
            if let Some(line) = describe(change, world, &mut names) {
                writeln!(stdout(), "{line}")?;
            }
        }
    }
    let finished = tools.finish();
    server.shut_down("its host has stopped it");
    server.close();
    finished
}

fn describe(change: Change, world: &World, names: &mut HashMap<NetId, String>) -> Option<String> {
    match change {
        Change::MapStarted(map) => Some(format!("The map is {map}")),
        Change::Joined(controller) => {
            let state = world.get(world.player_state(controller)?)?;
            names.insert(controller, state.name().into());
            Some(format!("{} joined, with a score of {}", state.name(), state.score))
        }
        Change::Left(controller, reason) => {
            let name = names.remove(&controller).unwrap_or_else(|| "A visitor".into());
            Some(format!("{name} is gone: {reason}"))
        }
        _ => None,
    }
}
