//! Bots. Each is an ordinary client, which knows only what is replicated to it.

use std::io::{Write, stdout};
use std::time::Duration;

use netcore::prelude::*;

use crate::Result;
use crate::frames::Frames;
use arena_game::bot::Brain;

const NAMES: [&str; 8] = ["Bolt", "Cinder", "Dash", "Echo", "Flint", "Gizmo", "Hex", "Ion"];

/// Bots that are ticked together.
#[derive(Default)]
pub(crate) struct Squad(Vec<(GameInstance, Brain)>);

impl Squad {
    pub(crate) fn connect(url: &str, count: u8) -> Result<Self> {
        let bots = NAMES.iter().cycle().take(count.into()).map(|name| {
            let seed = fastrand::u64(..);
            Ok((
                GameInstance::connect(arena_game::game(seed), url)?,
                Brain::new(name.parse()?, seed),
            ))
        });
        bots.collect::<Result<_>>().map(Self)
    }

    pub(crate) fn tick(&mut self, dt: Duration) {
        for (client, brain) in &mut self.0 {
            client.receive();
            client.update(dt);
            brain.play(client.world());
            client.send();
        }
    }

    pub(crate) fn len(&self) -> usize {
        self.0.len()
    }

    pub(crate) fn clients_mut(&mut self) -> impl Iterator<Item = &mut GameInstance> {
        self.0.iter_mut().map(|(client, _)| client)
    }

    /// Fails if any bot has lost its server, or never found it.
    pub(crate) fn check_connected(&self) -> Result {
        let reason = self.0.iter().find_map(|(client, _)| client.disconnect_reason());
        reason.map_or(Ok(()), |reason| Err(reason.into()))
    }
}

pub(crate) fn run(url: &str, count: u8, frames: Frames) -> Result {
    let mut squad = Squad::connect(url, count)?;
    let mut is_announced = false;
    for dt in frames {
        squad.tick(dt);
        squad.check_connected()?;
        if !is_announced && squad.clients_mut().all(|bot| bot.world().local_controller().is_some())
        {
            writeln!(stdout(), "Bots playing: {count}. Ctrl-C stops them.")?;
            is_announced = true;
        }
    }
    Ok(())
}
