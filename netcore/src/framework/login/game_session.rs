//! A server's limits on who may be there.

use std::time::Duration;

use netcore_runtime::url::Options;

/// How many may play and watch, and how long a place is kept for one who drops.
///
/// Give one to [`Game::game_session`](crate::Game::game_session). A server keeps its own from map to
/// map. `?maxplayers=` and `?maxspectators=` in the URL of a map change it when that map starts.
#[derive(Debug, Clone, PartialEq, Eq)]
#[must_use]
pub struct GameSession {
    max_players: Option<u32>,
    max_spectators: u32,
    reconnect_time: Duration,
    max_inactive: usize,
    holds_places: bool,
}

impl Default for GameSession {
    fn default() -> Self {
        Self::new()
    }
}

impl GameSession {
    /// Any number of players, no spectators, and five minutes for up to 64 players to reconnect.
    pub fn new() -> Self {
        let reconnect_time = Duration::from_secs(300);
        Self {
            max_players: None,
            max_spectators: 0,
            reconnect_time,
            max_inactive: 64,
            holds_places: false,
        }
    }

    /// Limits the people who play. The server's own count, and bots do not. Lowering it sends
    /// nobody away.
    pub fn with_max_players(mut self, players: u32) -> Self {
        self.max_players = Some(players);
        self
    }

    /// Lets this many watch, beside the players.
    pub fn with_max_spectators(mut self, spectators: u32) -> Self {
        self.max_spectators = spectators;
        self
    }

    /// How long a player who has left can get their state back. With zero, none is kept.
    pub fn with_reconnect_time(mut self, time: Duration) -> Self {
        self.reconnect_time = time;
        self
    }

    /// How many states of players who have left are kept. Past that, the oldest goes, from the
    /// address that has the most.
    pub fn with_max_inactive(mut self, states: usize) -> Self {
        self.max_inactive = states;
        self
    }

    /// Whether a player who leaves keeps their place for as long as their state is kept, so that no
    /// newcomer takes it. The state then stays on every client. Off by default; switching it off
    /// frees the places that are held.
    pub fn with_held_places(mut self, holds: bool) -> Self {
        self.holds_places = holds;
        self
    }

    /// The limit on people who play, if there is one.
    pub fn max_players(&self) -> Option<u32> {
        self.max_players
    }

    /// The limit on people who watch.
    pub fn max_spectators(&self) -> u32 {
        self.max_spectators
    }

    /// How long a player who has left can get their state back.
    pub fn reconnect_time(&self) -> Duration {
        self.reconnect_time
    }

    /// How many states of players who have left are kept.
    pub fn max_inactive(&self) -> usize {
        self.max_inactive
    }

    /// Whether a player who leaves keeps their place.
    pub fn holds_places(&self) -> bool {
        self.holds_places
    }

    /// This session as a map's URL changes it, or what is wrong with the URL.
    pub(crate) fn with_options(mut self, options: &Options) -> Result<Self, String> {
        let number = |name: &str| {
            let parse = |text: &str| {
                text.parse().map_err(|_| {
                    format!("?{name}= is {text:?}; write a whole number, as in ?{name}=8")
                })
            };
            options.get(name).map(parse).transpose()
        };
        self.max_players = number("maxplayers")?.or(self.max_players);
        self.max_spectators = number("maxspectators")?.unwrap_or(self.max_spectators);
        Ok(self)
    }
}
