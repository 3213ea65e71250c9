//! Honest players: ordinary clients, each with a [`Player`].

use std::time::Duration;

use arena_game::Stage;
use netcore::prelude::*;

use crate::Result;
use crate::frames::{Verdict, expect};
use crate::player::Player;

/// `arena` with room for a crowd, and with netcore's default time-out.
pub(crate) fn game() -> Game {
    let session = GameSession::new().with_max_players(1000);
    arena_game::game().game_session(session).timeout(Duration::from_secs(20))
}

#[derive(Default)]
pub(crate) struct Squad(Vec<(GameInstance, Player)>);

impl Squad {
    pub(crate) fn add(
        &mut self,
        game: &Game,
        url: &str,
        count: usize,
        player: fn(u64) -> Player,
    ) -> Result {
        for _ in 0..count {
            let player = player(self.0.len() as u64);
            self.0.push((GameInstance::connect(game.clone(), url)?, player));
        }
        Ok(())
    }

    pub(crate) fn play(&mut self, dt: Duration) {
        for (client, player) in &mut self.0 {
            client.receive();
            player.play(client.world());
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

    /// Whether each is in a match, and has its player state.
    pub(crate) fn all_in_match(&self) -> Verdict {
        let is_in = |client: &GameInstance| {
            let world = client.world_ref();
            Stage::of(world).is_some_and(|stage| stage != Stage::Lobby)
                && world.local_controller().and_then(|me| world.player_state(me)).is_some()
        };
        expect(self.clients().all(is_in), "not every client got into the match")
    }
}
