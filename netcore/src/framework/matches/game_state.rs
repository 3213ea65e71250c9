//! What everyone knows about the match.

use std::time::Duration;

use netcore_derive::Replicate;
use netcore_runtime::collections::NetVec;
use netcore_runtime::wire::NetRef;
use netcore_runtime::world::{Actor, ActorSettings};

use super::match_state::MatchState;
use crate::framework::players::PlayerState;

/// How many states a client can catch up on, if it hears nothing while they pass.
const RECENT_STATES: usize = 8;

/// The state of the match and its list of players, on every machine. Each map has its own.
///
/// Give it fields of your own with [`Game::extend`](crate::Game::extend).
#[derive(Replicate, Default, Debug)]
pub struct GameState {
    #[replicated(no_setters, transient)]
    mode_name: Option<String>,
    /// The latest states, with the present one last.
    #[replicated(no_setters, transient, max_len = RECENT_STATES)]
    recent: Vec<MatchState>,
    #[replicated(no_setters, transient)]
    changes: u64,
    #[replicated(no_setters, transient)]
    since: Duration,
    #[replicated(no_setters, transient)]
    pub(crate) players: NetVec<NetRef<PlayerState>>,
}

impl Actor for GameState {
    fn settings() -> ActorSettings {
        ActorSettings::new().always_relevant().update_hz(10.0)
    }
}

impl GameState {
    pub(crate) fn new(mode_name: Option<String>, now: Duration) -> Self {
        Self { mode_name, since: now, ..Self::default() }
    }

    /// The name of the mode that `?game=` picked, as it was registered.
    pub fn mode_name(&self) -> Option<&str> {
        self.mode_name.as_deref()
    }

    /// How far the match has come.
    pub fn match_state(&self) -> MatchState {
        self.recent.last().copied().unwrap_or_default()
    }

    /// The server's time at which the present state began.
    pub fn state_began(&self) -> Duration {
        self.since
    }

    /// The states of the players who are here, in the order in which they came. On a client, one
    /// may not have arrived yet: [`player_states`](crate::Scoreboard::player_states) skips those.
    pub fn players(&self) -> &[NetRef<PlayerState>] {
        self.players.as_slice()
    }

    pub(crate) fn enter(&mut self, state: MatchState, now: Duration) {
        if self.recent.len() == RECENT_STATES {
            self.recent.remove(0);
        }
        self.recent.push(state);
        self.changes = self.changes.saturating_add(1);
        self.since = now;
    }

    /// How often the state has changed.
    pub(super) fn changes(&self) -> u64 {
        self.changes
    }

    /// The states since it had changed `changes` times, as far as they are remembered.
    pub(super) fn states_after(&self, changes: u64) -> &[MatchState] {
        let missed = self.changes.saturating_sub(changes).min(self.recent.len() as u64);
        &self.recent[self.recent.len() - missed as usize..]
    }
}
