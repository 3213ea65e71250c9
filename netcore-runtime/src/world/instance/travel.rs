//! An order to travel, and why one fails.

use std::fmt;

use crate::url::{Url, UrlError, hide_secrets};
use crate::world::players::DisconnectReason;

/// Where to go, and how. A plain URL converts to one that is hard and absolute.
///
/// | URL | Means |
/// |---|---|
/// | `/Harbour?game=ctf` or `Harbour?game=ctf` | a map of this game, on this machine |
/// | `example.org:7777?name=Al` | a server |
/// | `?game=ctf` | the present map or server again |
#[derive(Clone, PartialEq, Eq)]
#[must_use]
pub struct Travel {
    pub(crate) url: String,
    pub(crate) is_seamless: bool,
    pub(crate) is_relative: bool,
    pub(crate) comes_back: bool,
}

impl Travel {
    /// Hard and absolute travel to a URL.
    pub fn to(url: impl Into<String>) -> Self {
        Self { url: url.into(), is_seamless: false, is_relative: false, comes_back: false }
    }

    /// Keeps the connections, the controllers and the carried actors. Only a server's travel can.
    pub fn seamless(mut self) -> Self {
        self.is_seamless = true;
        self
    }

    /// Keeps the present options, where the URL does not set them. `key`, `token`, `listen` and
    /// `closed` are not kept.
    pub fn relative(mut self) -> Self {
        self.is_relative = true;
        self
    }

    /// For `send_player`: if the other server does not answer, refuses the player, or is lost before
    /// the login, the client joins this one again. Other ways to travel ignore it.
    pub fn or_come_back(mut self) -> Self {
        self.comes_back = true;
        self
    }
}

impl fmt::Debug for Travel {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Travel")
            .field("url", &hide_secrets(&self.url))
            .field("is_seamless", &self.is_seamless)
            .field("is_relative", &self.is_relative)
            .field("comes_back", &self.comes_back)
            .finish()
    }
}

impl From<&str> for Travel {
    fn from(url: &str) -> Self {
        Self::to(url)
    }
}

impl From<String> for Travel {
    fn from(url: String) -> Self {
        Self::to(url)
    }
}

impl From<&String> for Travel {
    fn from(url: &String) -> Self {
        Self::to(url)
    }
}

impl From<Url> for Travel {
    fn from(url: Url) -> Self {
        Self::from(&url)
    }
}

impl From<&Url> for Travel {
    fn from(url: &Url) -> Self {
        Self::to(url.to_string())
    }
}

/// Why a travel failed. The instance can travel again after any of them.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TravelError {
    /// The URL cannot be read.
    #[error(transparent)]
    Url(#[from] UrlError),
    /// The game has no such map.
    #[error("the game has no map {name:?}; its maps are {known:?}. Add one with `Game::map`")]
    UnknownMap {
        /// The name in the URL.
        name: String,
        /// The game's maps.
        known: Vec<String>,
    },
    /// The map cannot be played with these options, as when `?game=` names no mode.
    #[error("{0}")]
    Refused(String),
    /// A client gave an order that only a server can.
    #[error("only a server can do that; ask it with a `server` RPC, or leave it with `browse`")]
    NotServer,
    /// `server_travel` was called on a server that has shut down.
    #[error("the server has shut down; start a map again with `browse`")]
    ShutDown,
    /// A dedicated server was told to join a server, or to seat a player of its own.
    #[error("a dedicated server has no player of its own; start a listen server or a client")]
    Dedicated,
    /// This build lacks the body of this `server` RPC, so it cannot host the game, even standalone.
    #[error(
        "this build can only join a server, as `--cfg netcore_client_only` left out the body of \
         `{0}`; to host or to play standalone, build without that cfg"
    )]
    ClientOnly(String),
    /// The game `accepts` a build whose clients it cannot serve, so it cannot host.
    #[error("this build cannot accept the build {version:?}:\n- {}", changes.join("\n- "))]
    #[non_exhaustive]
    CannotAccept {
        /// That build's `Game::version`.
        version: String,
        /// Each change that is in the way, with its cure.
        changes: Vec<String>,
    },
    /// `send_player` was given an object that no remote player owns.
    #[error("no remote player owns that object; the server's own player leaves with `browse`")]
    NotRemote,
    /// `reconnect` was called on an instance that has never been given a server's URL.
    #[error("there is no server to go back to; join one by its URL with `client_travel`")]
    NoServer,
    /// `?listen` failed, as when the port is in use.
    #[error("{0}")]
    CannotListen(String),
    /// The connection could not be started.
    #[error("{0}")]
    CannotConnect(String),
    /// The server could not be joined, or was lost.
    #[error(transparent)]
    Disconnected(DisconnectReason),
    /// The map's `load` failed on this machine.
    #[error("the map {map:?} could not be loaded: {cause}")]
    LoadFailed {
        /// The map's name.
        map: String,
        /// What `load` said.
        cause: String,
    },
    /// This machine has this many players already, which is the limit.
    #[error("this machine has {0} players already; remove one, or raise `Limits::local_players`")]
    TooManyPlayers(u8),
    /// One of this machine's players was refused. Any others play on.
    #[error("a local player could not join: {0}")]
    PlayerRefused(DisconnectReason),
    /// The server that `send_player` named could not be joined, so the client has set out for the
    /// one that sent it. See [`Travel::or_come_back`].
    #[error("going back, as the other server could not be joined: {0}")]
    CameBack(DisconnectReason),
}
