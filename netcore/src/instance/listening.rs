//! A running game opens to other players, and closes again.

use std::fmt::Display;
use std::net::SocketAddr;

use netcore_runtime::url::Url;

use super::GameInstance;
use super::hosting::Port;
use crate::transport::{StartError, Transport};

/// Names one of an instance's transports. The instance never uses it for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct TransportId(pub(super) u64);

/// A transport that a server listens on.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub struct TransportInfo {
    /// What [`GameInstance::remove_transport`] takes.
    pub id: TransportId,
    /// The address that it is bound to, if it has one.
    pub local_addr: Option<SocketAddr>,
    /// The URL that leads to the server over it, if it has one.
    pub join_url: Option<Url>,
    /// How many connections it has, with those that are joining or closing.
    pub connections: usize,
}

impl GameInstance {
    /// Lets players join the running game at `address`, such as `"0.0.0.0:7777"`. A standalone game
    /// becomes a listen server, and its world stays as it is.
    ///
    /// A server that listens already then does so in one more place. `netcore+NAME://` in front of
    /// the address picks one of the game's [networks](crate::Game::network).
    ///
    /// ```
    /// # use netcore::prelude::*;
    /// # #[cfg(feature = "quic")] {
    /// let mut host = GameInstance::standalone(Game::new("camp"));
    /// host.start_listening("127.0.0.1:0")?;
    /// println!("join me at {}", host.join_url().unwrap());
    ///
    /// host.stop_listening("Good night");
    /// assert_eq!(host.world().net_mode(), NetMode::Standalone);
    /// # }
    /// # Ok::<(), netcore::transport::StartError>(())
    /// ```
    ///
    /// # Errors
    /// If it cannot listen there, on a client, and on a server that has shut down.
    pub fn start_listening(&mut self, address: impl Display) -> Result<(), StartError> {
        let now = self.started.elapsed();
        self.machine.start_listening(&mut self.sockets, &address.to_string(), now)
    }

    /// Sends every remote player away, with `message` in
    /// [`DisconnectReason::ServerShutdown`](crate::DisconnectReason::ServerShutdown), and removes
    /// every transport. A listen server becomes standalone, and its world goes on. A hosted session
    /// ends. A port without players is free at once. For the others, further ticks deliver the last
    /// reliable calls, and then free it.
    ///
    /// It does nothing on an instance that does not listen.
    pub fn stop_listening(&mut self, message: impl Into<String>) {
        self.machine.stop_listening(&mut self.sockets, &message.into(), self.started.elapsed());
        self.sockets.disposal.wait();
    }

    /// As [`start_listening`](Self::start_listening), on a transport that you have opened. Its
    /// players are in the same match as all others, under the same limits and bans.
    ///
    /// # Errors
    /// On a client, and on a server that has shut down.
    pub fn add_transport(
        &mut self,
        transport: impl Transport + 'static,
    ) -> Result<TransportId, StartError> {
        self.machine.check_is_serving()?;
        let listener = self.sockets.new_listener(Box::new(transport));
        let id = listener.id;
        self.machine.add_port(&mut self.sockets, Port::new(vec![listener]));
        self.machine.follow_sessions();
        Ok(id)
    }

    /// As [`stop_listening`](Self::stop_listening), for one transport and its players alone. Returns
    /// whether the server was listening on it.
    pub fn remove_transport(&mut self, id: TransportId, message: impl Into<String>) -> bool {
        let was_listening = self.transports().iter().any(|transport| transport.id == id);
        let message = message.into();
        let now = self.started.elapsed();
        if was_listening {
            self.machine.stop_listening_by(&mut self.sockets, &message, now, |_, port| {
                port.stop(|other| other == id, &message)
            });
            self.sockets.disposal.wait();
        }
        was_listening
    }

    /// The transports that this server listens on, the oldest first. [`join_url`](Self::join_url)
    /// and a hosted session have the first URL among them.
    pub fn transports(&self) -> Vec<TransportInfo> {
        let running = self.machine.server().filter(|(server, _)| !server.is_shut_down());
        let Some((_, Some(port))) = running else { return Vec::new() };
        let listeners = port.listening().map(|listener| TransportInfo {
            id: listener.id,
            local_addr: listener.transport().local_addr(),
            join_url: listener.transport().join_url(),
            connections: listener.connections.len(),
        });
        listeners.collect()
    }
}
