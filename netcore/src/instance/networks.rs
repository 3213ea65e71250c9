//! An instance's networks, and which of them a URL or an address is for.

use std::collections::BTreeMap;

use netcore_runtime::url::{Url, WEBSOCKET, split_scheme};

use super::built_in::{self, WithWebSocket};
use crate::game::Game;
use crate::transport::{Network, NetworkSettings, StartError, Transport};

pub(super) struct Networks {
    /// It gets what names no network, and what names one that the game lacks.
    usual: Option<Box<dyn Network>>,
    /// If there is one, it gets what names no network, in the place of `usual`.
    with_websocket: Option<WithWebSocket>,
    named: BTreeMap<String, Box<dyn Network>>,
}

impl Networks {
    /// The built-in networks, and the game's own.
    pub(super) fn built_in(game: &Game) -> Self {
        let with_websocket = WithWebSocket::of(game);
        Self { with_websocket, ..Self::with_usual(game, built_in::over_udp(game)) }
    }

    pub(super) fn with_usual(game: &Game, mut usual: Option<Box<dyn Network>>) -> Self {
        let websocket = built_in::over_tcp(game).map(|network| (WEBSOCKET.to_owned(), network));
        let own = game.networks.iter().map(|(name, make)| (name.clone(), make()));
        let mut named: BTreeMap<_, _> = websocket.into_iter().chain(own).collect();
        let settings = NetworkSettings::from(game);
        for network in named.values_mut().chain(&mut usual) {
            network.configure(&settings);
        }
        Self { usual, with_websocket: None, named }
    }

    pub(super) fn listen(&mut self, address: &str) -> Result<Vec<Box<dyn Transport>>, StartError> {
        let (name, rest) = split_scheme(address).unwrap_or((None, address));
        match (name.map(|name| self.named.get_mut(&name)), &self.with_websocket) {
            (Some(Some(network)), _) => Ok(vec![network.listen(rest)?]),
            (None, Some(both)) => both.listen(address),
            _ => Ok(vec![self.usual()?.listen(address).map_err(name_missing_feature)?]),
        }
    }

    pub(super) fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        match (url.network().map(|name| self.named.get_mut(name)), &self.with_websocket) {
            (Some(Some(network)), _) => network.connect(url),
            (None, Some(both)) => both.connect(url),
            _ => self.usual()?.connect(url).map_err(name_missing_feature),
        }
    }

    fn usual(&mut self) -> Result<&mut Box<dyn Network>, StartError> {
        self.usual.as_mut().ok_or(StartError::NoNetwork)
    }
}

/// For a network that is used without an instance, as for `add_transport`.
impl From<&Game> for NetworkSettings {
    fn from(game: &Game) -> Self {
        Self { timeout: game.setup.timeout, limits: game.setup.limits.clone() }
    }
}

/// The cure for a missing `wss` is a feature, and not a network of the game's own.
fn name_missing_feature(error: StartError) -> StartError {
    match error {
        StartError::UnknownNetwork(name) if name == WEBSOCKET => StartError::NoWebSocketFeature,
        error => error,
    }
}
