//! What makes transports, and what it is told of the game.

use std::time::Duration;

use netcore_runtime::limits::{ConnectionLimits, Limits};
use netcore_runtime::url::Url;

use super::{StartError, Transport};

/// Makes transports, so that an instance can listen and travel on a network of your own.
///
/// [`Game::network`](crate::Game::network) adds one beside the built-in ones, and
/// [`GameInstance::open_over`](crate::GameInstance::open_over) puts one in QUIC's place.
pub trait Network: Send {
    /// An instance calls this once, before it listens or connects.
    fn configure(&mut self, settings: &NetworkSettings) {
        _ = settings;
    }

    /// Starts a server's transport. `address` is that of `?listen` or `start_listening`, as
    /// `host:port`. A network with a name gets whatever follows `netcore+NAME://`, which may be nothing.
    ///
    /// # Errors
    /// If it cannot listen there.
    fn listen(&mut self, address: &str) -> Result<Box<dyn Transport>, StartError>;

    /// Starts to connect to a server, without blocking.
    ///
    /// # Errors
    /// If the URL can never be reached. A server that does not answer is an event of the transport.
    fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError>;
}

/// The settings of a game that a [`Network`] should follow.
///
/// A server holds every connection to the game's limits by itself. A transport needs these only to
/// bound what it does before that: its handshakes and its queues.
#[derive(Debug, Clone)]
pub struct NetworkSettings {
    pub(crate) timeout: Duration,
    pub(crate) limits: Limits,
}

impl NetworkSettings {
    /// How long a peer may be silent: [`Game::timeout`](crate::Game::timeout).
    pub fn timeout(&self) -> Duration {
        self.timeout
    }

    /// How many connections a server takes: [`Limits::connections`].
    pub fn connections(&self) -> usize {
        ConnectionLimits::from(&self.limits).connections
    }

    /// How many of them may have yet to log in: [`Limits::joining`].
    pub fn joining(&self) -> usize {
        ConnectionLimits::from(&self.limits).joining
    }

    /// How many datagrams a client may send in a second: [`Limits::client_packets_per_second`].
    pub fn client_packets_per_second(&self) -> u32 {
        self.limits.packets_from_client()
    }
}
