//! Instances on the built-in transport.

use std::fmt::Display;
use std::net::ToSocketAddrs;

use super::GameInstance;
use crate::transport::StartError;
use crate::transport::quic::QuicTransport;
use crate::{Game, NetMode};

impl GameInstance {
    /// A server without a local player, listening on `address`, such as `"0.0.0.0:7777"`. Port 0
    /// picks a free one.
    ///
    /// # Errors
    /// If the address is not one of this machine's, or the port is in use.
    pub fn dedicated(
        game: Game,
        address: impl ToSocketAddrs + Display,
    ) -> Result<Self, StartError> {
        Self::bind(game, NetMode::DedicatedServer, address)
    }

    /// As [`dedicated`](Self::dedicated), with a local player.
    ///
    /// # Errors
    /// If the address is not one of this machine's, or the port is in use.
    pub fn listen(game: Game, address: impl ToSocketAddrs + Display) -> Result<Self, StartError> {
        Self::bind(game, NetMode::ListenServer, address)
    }

    fn bind(
        game: Game,
        mode: NetMode,
        address: impl ToSocketAddrs + Display,
    ) -> Result<Self, StartError> {
        let transport = QuicTransport::listen(address, game.0.timeout)?;
        let listening = transport.local_addr().zip(transport.join_url().map(|url| url.to_string()));
        Ok(Self { listening, ..Self::host(game, mode, Some(Box::new(transport))) })
    }

    /// A client of the server at `url`. It returns at once, and joins as it is ticked. An absent
    /// server or a wrong key shows in [`disconnect_reason`](Self::disconnect_reason).
    ///
    /// A URL without `?key=` is encrypted too, but anyone on the path could pose as the server.
    ///
    /// # Errors
    /// If the URL cannot be read.
    pub fn connect(game: Game, url: &str) -> Result<Self, StartError> {
        let transport = QuicTransport::connect(&url.parse()?, game.0.timeout)?;
        Ok(Self::connect_over(game, transport))
    }
}
