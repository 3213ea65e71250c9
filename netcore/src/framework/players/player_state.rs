//! What everyone knows about a player.

use std::fmt;
use std::time::Duration;

use netcore_derive::{NetValue, Replicate};
use netcore_runtime::world::{Actor, ActorSettings, clean_text};

const MAX_NAME_CHARS: usize = 32;
pub(super) const MAX_NAME_BYTES: usize = MAX_NAME_CHARS * 4;
/// A ping is sent again once it is off by this many milliseconds, and by a fifth.
const PING_TOLERANCE: u16 = 10;

/// A player's number on a server. It lasts through reconnecting and travel, and is not used again.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash, Default)]
pub struct PlayerId(pub(crate) u64);

impl PlayerId {
    /// The id with this number, as when an administrator has typed it.
    pub const fn new(number: u64) -> Self {
        Self(number)
    }

    /// The number. The first player is 1.
    pub const fn get(self) -> u64 {
        self.0
    }
}

impl fmt::Display for PlayerId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        self.0.fmt(f)
    }
}

/// A player's name, score, team and ping, on every machine. The player's controller owns it.
///
/// Changes are sent once a second, but joins, leaves and new names at once. Give it fields of your
/// own with [`Game::extend`](crate::Game::extend).
#[derive(Replicate, Default, Debug)]
#[replicated(transient)]
pub struct PlayerState {
    #[replicated(no_setters)]
    pub(crate) id: PlayerId,
    #[replicated(no_setters, max_len = MAX_NAME_BYTES, notify = distrust_name)]
    pub(crate) name: String,
    /// The game's to use.
    #[replicated]
    pub score: i32,
    /// The game's to use. The default choice of a [`PlayerStart`](crate::PlayerStart) reads it.
    #[replicated]
    pub team: Option<u8>,
    #[replicated(no_setters)]
    pub(super) ping_millis: u16,
    #[replicated(no_setters)]
    pub(super) is_bot: bool,
    #[replicated(no_setters)]
    pub(crate) is_spectator: bool,
    #[replicated(no_setters)]
    pub(super) is_active: bool,
}

impl Actor for PlayerState {
    fn settings() -> ActorSettings {
        ActorSettings::new().always_relevant().update_hz(1.0)
    }
}

impl PlayerState {
    /// The player's number. Names may be alike; this tells players apart.
    pub fn id(&self) -> PlayerId {
        self.id
    }

    /// From 1 to 32 characters, none of which controls a terminal or the direction of text.
    pub fn name(&self) -> &str {
        &self.name
    }

    /// The round trip between the player and the server, to within 10 ms or a fifth. It is zero for
    /// a bot and for the server's own players.
    pub fn ping(&self) -> Duration {
        Duration::from_millis(self.ping_millis.into())
    }

    /// Whether [`add_bot`](crate::Roster::add_bot) made this player.
    pub fn is_bot(&self) -> bool {
        self.is_bot
    }

    /// Whether the player only watches.
    pub fn is_spectator(&self) -> bool {
        self.is_spectator
    }

    /// False once the player has left, while the server keeps this state for their return.
    pub fn is_active(&self) -> bool {
        self.is_active
    }

    /// What `ping_millis` should become, if `measured` is far enough from it.
    pub(super) fn ping_update(&self, measured: Duration) -> Option<u16> {
        let millis = u16::try_from(measured.as_millis()).unwrap_or(u16::MAX);
        let tolerance = PING_TOLERANCE.max(millis / 5);
        (millis.abs_diff(self.ping_millis) > tolerance).then_some(millis)
    }

    /// A stranger's server may send any name.
    fn distrust_name(&mut self) {
        self.name = clean_name(&self.name).unwrap_or_else(|| default_name(self.id));
    }
}

/// `None` if nothing is left of it.
pub(crate) fn clean_name(name: &str) -> Option<String> {
    let name = clean_text(&name.replace(is_invisible, ""), MAX_NAME_CHARS);
    // Joiners stay, as scripts and emoji need them, but are no name by themselves.
    let is_blank = |char: char| char.is_whitespace() || matches!(char, '\u{200c}' | '\u{200d}');
    (!name.chars().all(is_blank)).then_some(name)
}

/// Marks of direction, and spaces of no width, by which one name could pass for another.
fn is_invisible(char: char) -> bool {
    matches!(
        char,
        '\u{61c}' | '\u{200b}' | '\u{200e}' | '\u{200f}' | '\u{2060}'..='\u{206f}' | '\u{feff}'
    )
}

pub(crate) fn default_name(id: PlayerId) -> String {
    format!("Player {id}")
}

#[cfg(test)]
mod tests {
    use crate::prelude::*;
    use crate::sim::{Link, Sim};

    /// No public method gives a state such a name.
    #[test]
    fn a_client_cleans_the_name_that_a_bad_server_sends() {
        let mut sim = Sim::listen(Game::new("names").game_session(GameSession::new()), 1);
        let state = sim.server().single::<PlayerState>().unwrap();
        let client = sim.connect(Link::perfect());
        for (sent, shown) in [("\u{1b}[2J\u{202e}Ann", "[2JAnn"), ("\n", "Player 1")] {
            sim.server().get_mut(state).unwrap().name = sent.into();
            sim.settle();
            assert_eq!(sim.client(client).get(state).unwrap().name(), shown);
        }
    }
}
