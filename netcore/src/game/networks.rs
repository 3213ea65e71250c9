//! The networks that a game has beside the usual one.

use std::collections::BTreeMap;
use std::sync::Arc;

use netcore_runtime::url::is_network_name;

use super::Game;
use crate::transport::Network;

/// By name, what gives each instance its own copy of a network.
pub(crate) type NamedNetworks = BTreeMap<String, Arc<dyn Fn() -> Box<dyn Network> + Send + Sync>>;

impl Game {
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
