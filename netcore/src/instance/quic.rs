//! Instances on the built-in transport.

use std::fmt::Display;
use std::net::ToSocketAddrs;

use netcore_runtime::url::split_scheme;
use netcore_runtime::world::NetMode;

use super::networks::Networks;
use super::{GameInstance, built_in};
use crate::game::Game;
use crate::transport::Quic;
use crate::transport::StartError;

impl GameInstance {
    /// A server without a local player, listening on `address`, such as `"0.0.0.0:7777"`. Port 0
    /// picks a free one. `"netcore+NAME://"` listens on the game's [network](Game::network) of that
    /// name. Needs the feature `quic`.
    ///
    /// # Errors
    /// If the address is not one of this machine's, or the port is in use.
    pub fn dedicated(
        game: Game,
        address: impl ToSocketAddrs + Display,
    ) -> Result<Self, StartError> {
        Self::dedicated_at(game, address, "/")
    }

    /// As [`dedicated`](Self::dedicated), in the map and with the options of a URL such as
    /// `"/Harbour?game=ctf"`. Needs the feature `quic`.
    ///
    /// # Errors
    /// Also if the URL names no map or mode of the game.
    pub fn dedicated_at(
        game: Game,
        address: impl ToSocketAddrs + Display,
        url: &str,
    ) -> Result<Self, StartError> {
        Self::bind(game, NetMode::DedicatedServer, address, url)
    }

    /// As [`dedicated`](Self::dedicated), with a local player. Needs the feature `quic`.
    ///
    /// # Errors
    /// If the address is not one of this machine's, or the port is in use.
    pub fn listen(game: Game, address: impl ToSocketAddrs + Display) -> Result<Self, StartError> {
        Self::bind(game, NetMode::ListenServer, address, "/")
    }

    fn bind(
        game: Game,
        mode: NetMode,
        address: impl ToSocketAddrs + Display,
        url: &str,
    ) -> Result<Self, StartError> {
        let quic = Quic::new(&game);
        let allows_websocket = game.allows_websocket;
        let mut networks = Networks::built_in(&game);
        let setup = game.into_setup();
        let to = setup.resolve_map(url)?;
        let text = address.to_string();
        let transports = match split_scheme(&text) {
            Ok((Some(_), _)) => networks.listen(&text)?,
            _ => built_in::listen(address, &quic, allows_websocket)?,
        };
        Ok(Self::host(setup, mode, to, networks, transports))
    }
}
