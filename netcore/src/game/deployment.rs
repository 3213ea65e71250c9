//! The settings of a game that belong to where its server runs.

use super::Game;
use crate::transport::quic::{Quic, ServerIdentity};

#[derive(Clone, Default)]
pub(crate) struct Deployment {
    pub(crate) identity: Option<ServerIdentity>,
}

impl Quic {
    /// With the game's time-out, limits, key, public address and allowed browsers.
    pub fn new(game: &Game) -> Self {
        Self {
            timeout: game.setup.timeout,
            browsers: game.browsers.clone(),
            limits: game.setup.limits.clone(),
            identity: game.deployment.identity.clone(),
            public_address: game.setup.public_address.clone(),
        }
    }
}

#[cfg(feature = "websocket")]
impl crate::transport::WebSocket {
    /// With the game's time-out, limits, key, public address and allowed browsers.
    pub fn new(game: &Game) -> Self {
        Self { settings: Quic::new(game) }
    }
}

impl Game {
    /// The key of this game's servers. Without it, a server makes a new one each time it listens.
    /// Needs the feature `quic`.
    pub fn server_identity(mut self, identity: ServerIdentity) -> Self {
        self.deployment.identity = Some(identity);
        self
    }

    /// The host that a server puts in its join URL, such as `"play.example.org"`, with a port if
    /// that is not the one it listens on. A server fails to start if no URL can have it.
    /// Needs the feature `quic`.
    ///
    /// ```
    /// # use netcore::prelude::*;
    /// let game = Game::new("duel").public_address("play.example.org:7000");
    /// let server = GameInstance::dedicated(game, "127.0.0.1:0").unwrap();
    /// assert!(server.join_url().unwrap().starts_with("play.example.org:7000?key="));
    /// ```
    pub fn public_address(mut self, address: impl Into<String>) -> Self {
        self.setup.public_address = Some(address.into());
        self
    }
}
