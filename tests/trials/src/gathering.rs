//! A server and its clients in one process, where each client can be compared with the server.

use std::time::Duration;

use arena_game::Stage;
use netcore::Stats;
use netcore::prelude::*;

use crate::Result;
use crate::frames::{self, expect};
use crate::squad::Squad;

pub(crate) struct Gathering {
    server: GameInstance,
    squad: Squad,
    tally: Tally,
}

/// What was played. Worlds in which nothing happened would match too easily.
#[derive(Default)]
struct Tally {
    frames: u64,
    matches: u32,
    kills_before: i64,
    kills_now: i64,
    stage: Option<Stage>,
}

impl Gathering {
    pub(crate) fn new(server: GameInstance, squad: Squad) -> Self {
        Self { server, squad, tally: Tally::default() }
    }

    pub(crate) fn play_until_in_match(&mut self) -> Result<Duration> {
        frames::until(|dt| {
            self.frame(dt)?;
            let is_on = self.tally.stage == Some(Stage::Fight);
            Ok(self.squad.all_in_match().and(expect(is_on, "the match did not start")))
        })
    }

    /// Tells how many frames a second the machine kept up.
    pub(crate) fn play_for(&mut self, length: Duration) -> Result<f64> {
        let before = self.tally.frames;
        frames::lasting(length).try_for_each(|dt| self.frame(dt))?;
        Ok((self.tally.frames - before) as f64 / length.as_secs_f64())
    }

    fn frame(&mut self, dt: Duration) -> Result {
        self.server.tick(dt);
        self.squad.play(dt);
        self.tally.note(self.server.world_ref());
        self.squad.check_nobody_dropped()
    }

    /// Stops the game, and tells how long it took until every client had the server's state.
    pub(crate) fn converge(&mut self) -> Result<Duration> {
        frames::until(|_| {
            self.server.receive();
            self.server.send();
            self.squad.rest();
            self.squad.check_nobody_dropped()?;
            let verdict = self.squad.clients().try_for_each(|it| self.server.check_converged(it));
            Ok(verdict.map_err(|difference| difference.to_string()))
        })
    }

    pub(crate) fn stats(&self) -> Stats {
        self.server.stats()
    }

    /// Fails if nobody was killed.
    pub(crate) fn summary(&self) -> Result<String> {
        let Tally { matches, kills_before, kills_now, .. } = self.tally;
        let kills = kills_before + kills_now;
        expect(kills > 0, "nothing happened: nobody was killed")?;
        Ok(format!("{kills} kills in {matches} matches"))
    }
}

impl Tally {
    fn note(&mut self, server: &World) {
        self.frames += 1;
        let stage = Stage::of(server);
        if stage == Some(Stage::Fight) {
            if self.stage != stage {
                self.matches += 1;
                self.kills_before += self.kills_now;
            }
            self.kills_now = server.player_states().map(|(_, state)| i64::from(state.score)).sum();
        }
        self.stage = stage;
    }
}
