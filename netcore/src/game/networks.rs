//! The networks that a game has beside the usual one.

use std::collections::BTreeMap;
use std::sync::Arc;

use netcore_runtime::url::is_network_name;

use super::Game;
use crate::transport::Network;

/// By name, what gives each instance its own copy of a network.
pub(crate) type NamedNetworks = BTreeMap<String, Arc<dyn Fn() -> Box<dyn Network> + Send + Sync>>;

impl Game {
    /// Lets in players whose network blocks UDP. A server then also listens for WebSocket, on the TCP
    /// port of the same number. A client tries that, by the same URL, when UDP gets no answer.
    ///
    /// Outside a web page, both need the `websocket` feature for it, and fail to listen or connect
    /// without. A page needs a server with a certificate from an authority.
    ///
    /// ```
    /// # use netcore::prelude::*;
    /// # #[cfg(feature = "websocket")] {
    /// let server = GameInstance::dedicated(Game::new("duel").allow_websocket(), "127.0.0.1:0");
    /// assert_eq!(server.unwrap().transports().len(), 2);
    /// # }
    /// ```
    pub fn allow_websocket(mut self) -> Self {
        self.allows_websocket = true;
        self
    }

    /// Adds a network, for the URLs and the addresses that start with `netcore+NAME://`. Joining,
    /// travel, reconnecting and sessions all go by such URLs. Each instance gets a clone of it. It
    /// replaces any other network of that name.
    ///
    /// # Panics
    /// If the name is not 1 to 16 lower-case ASCII letters, digits and `-`.
    #[track_caller]
    pub fn network(mut self, name: &str, network: impl Network + Clone + Sync + 'static) -> Self {
        assert!(
            is_network_name(name),
            "{name:?} is no name for a network; use 1 to 16 lower-case ASCII letters, digits and '-'"
        );
        self.networks.insert(name.into(), Arc::new(move || Box::new(network.clone())));
        self
    }
}
