//! Bots. Each is an ordinary client, which knows only what is replicated to it.

use std::io::{Write, stdout};
use std::time::Duration;

use arena_game::Bot;
use example_terminal::Frames;
use netcore::Url;
use netcore::prelude::*;
use netcore::sim::Link;

use crate::Result;

const NAMES: [&str; 8] = ["Bolt", "Cinder", "Dash", "Echo", "Flint", "Gizmo", "Hex", "Ion"];

/// Bots that are ticked together.
pub(crate) struct Squad(Vec<(GameInstance, Bot)>);

impl Squad {
    pub(crate) fn connect(game: &Game, url: &str, count: u8, link: Option<Link>) -> Result<Self> {
        let url = url.parse::<Url>()?.with_option("bot", "")?;
        let bots = (0..usize::from(count)).map(|number| {
            let name = match (NAMES[number % NAMES.len()], number / NAMES.len()) {
                (name, 0) => name.into(),
                (name, namesakes) => format!("{name} {}", namesakes + 1),
            };
            let url = url.clone().with_option("name", &name)?;
            let mut client = GameInstance::connect(game.clone(), &url.to_string())?;
            if let Some(link) = link {
                client.set_link(link);
            }
            Ok((client, Bot::new(fastrand::u64(..))))
        });
        bots.collect::<Result<_>>().map(Self)
    }

    pub(crate) fn tick(&mut self, dt: Duration) {
        self.0.retain(|(client, _)| client.disconnect_reason().is_none());
        for (client, bot) in &mut self.0 {
            client.receive();
            bot.play(client.world());
            client.update(dt);
            client.send();
        }
    }

    pub(crate) fn clients_mut(&mut self) -> impl Iterator<Item = &mut GameInstance> {
        self.0.iter_mut().map(|(client, _)| client)
    }

    /// Fails if a bot lost its server in the last tick, or never found it.
    pub(crate) fn check_connected(&self) -> Result {
        let reason = self.0.iter().find_map(|(client, _)| client.disconnect_reason());
        reason.map_or(Ok(()), |reason| Err(reason.into()))
    }
}

pub(crate) fn run(
    game: &Game,
    url: &str,
    count: u8,
    link: Option<Link>,
    frames: &mut Frames,
) -> Result {
    let mut squad = Squad::connect(game, url, count, link)?;
    let mut is_announced = false;
    for dt in frames {
        squad.tick(dt);
        squad.check_connected()?;
        if !is_announced && squad.clients_mut().all(|bot| bot.is_connected()) {
            writeln!(stdout(), "Bots playing: {count}. Ctrl-C stops them.")?;
            is_announced = true;
        }
    }
    Ok(())
}
