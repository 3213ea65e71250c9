//! Honest players: ordinary clients, each played by one of the game's bots.

use std::time::Duration;

use arena_game::{Bot, Stage, Standings};
use netcore::prelude::*;

use crate::Result;
use crate::frames::{Verdict, expect};

/// `arena` with room for a crowd, and with netcore's default time-out.
pub(crate) fn game() -> Game {
    let session = GameSession::new().with_max_players(1000);
    arena_game::game().game_session(session).timeout(Duration::from_secs(20))
}

#[derive(Default)]
pub(crate) struct Squad(Vec<(GameInstance, Bot)>);

impl Squad {
    pub(crate) fn add(&mut self, game: &Game, url: &str, count: usize) -> Result {
        for _ in 0..count {
            let bot = Bot::new(self.0.len() as u64);
            self.0.push((GameInstance::connect(game.clone(), url)?, bot));
        }
        Ok(())
    }

    pub(crate) fn play(&mut self, dt: Duration) {
        for (client, bot) in &mut self.0 {
            client.receive();
            bot.play(client.world());
            client.update(dt);
            client.send();
        }
    }

    /// A frame in which the game stands still.
    pub(crate) fn rest(&mut self) {
        for (client, _) in &mut self.0 {
            client.receive();
            client.send();
        }
    }

    pub(crate) fn clients(&self) -> impl ExactSizeIterator<Item = &GameInstance> {
        self.0.iter().map(|(client, _)| client)
    }

    pub(crate) fn check_nobody_dropped(&self) -> Result {
        let reason = self.clients().find_map(GameInstance::disconnect_reason);
        reason.map_or(Ok(()), |reason| Err(format!("a client was dropped: {reason}").into()))
    }

    /// Whether each is in a match, and sees itself on the scoreboard.
    pub(crate) fn all_in_match(&self) -> Verdict {
        let is_in = |client: &GameInstance| {
            Standings::of(client.world_ref()).is_some_and(|standings| {
                standings.stage != Stage::Lobby && standings.me().is_some()
            })
        };
        expect(self.clients().all(is_in), "not every client got into the match")
    }
}
