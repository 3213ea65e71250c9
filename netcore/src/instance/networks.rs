//! An instance's networks, and which of them a URL or an address is for.

use std::collections::BTreeMap;

use netcore_runtime::url::{Url, split_scheme};

use crate::game::Game;
use crate::transport::{Network, NetworkSettings, StartError, Transport};

pub(super) struct Networks {
    /// It gets what names no network, and what names one that the game lacks.
    usual: Option<Box<dyn Network>>,
    named: BTreeMap<String, Box<dyn Network>>,
}

/// QUIC if that feature is on, and WebTransport in a page.
#[allow(unreachable_code, unused_variables)]
fn built_in(game: &Game) -> Option<Box<dyn Network>> {
    #[cfg(feature = "quic")]
    return Some(Box::new(crate::transport::Quic::new(game)));
    #[cfg(all(target_family = "wasm", target_os = "unknown"))]
    return Some(Box::new(crate::transport::page::Page { timeout: game.setup.timeout }));
    None
}

impl Networks {
    /// The built-in networks, and the game's own.
    pub(super) fn built_in(game: &Game) -> Self {
        Self::with_usual(game, built_in(game))
    }

    pub(super) fn with_usual(game: &Game, mut usual: Option<Box<dyn Network>>) -> Self {
        let mut named: BTreeMap<_, _> =
            game.networks.iter().map(|(name, make)| (name.clone(), make())).collect();
        let settings =
            NetworkSettings { timeout: game.setup.timeout, limits: game.setup.limits.clone() };
        for network in named.values_mut().chain(&mut usual) {
            network.configure(&settings);
        }
        Self { usual, named }
    }

    pub(super) fn listen(&mut self, address: &str) -> Result<Vec<Box<dyn Transport>>, StartError> {
        let (name, rest) = split_scheme(address).unwrap_or((None, address));
        let transport = match name.and_then(|name| self.named.get_mut(&name)) {
            Some(network) => network.listen(rest)?,
            None => self.usual.as_mut().ok_or(StartError::NoNetwork)?.listen(address)?,
        };
        Ok(vec![transport])
    }

    pub(super) fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        let named = url.network().and_then(|name| self.named.get_mut(name));
        named.or(self.usual.as_mut()).ok_or(StartError::NoNetwork)?.connect(url)
    }
}
