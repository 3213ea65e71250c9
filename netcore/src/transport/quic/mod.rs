//! The built-in transport: QUIC datagrams, through quinn.
//!
//! This file is the game's side, and touches no socket. Handshakes and packets are the work of
//! tasks on the network thread, which hand over each finished connection as a [`Peer`].

mod batch;
#[cfg(feature = "browser")]
mod browser;
mod client;
mod identity;
mod link;
mod network_thread;
mod peer;
#[cfg(feature = "browser")]
mod renewal;
mod scope;
mod server;
mod settings;
mod socket;
#[cfg(test)]
mod tests;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::time::Duration;

use tokio::sync::mpsc;

use self::batch::Batch;
use self::identity::Identity;
use self::network_thread::{Job, NetworkThread};
use self::peer::{Arrival, Ending, Peer};
use self::server::{Limits, Server};
use super::{Network, Origins, PeerId, StartError, Transport, TransportEvent};
use crate::{ServerKey, Url};

/// A server's or a client's end of the network.
///
/// Dropping it closes every peer, and blocks until the close packets have left and a server's port
/// is free: a few milliseconds for a client, a tenth of a second for a server with peers, and never
/// more than three seconds.
pub(crate) struct QuicTransport {
    peers: BTreeMap<PeerId, Peer>,
    arrivals: mpsc::Receiver<Arrival>,
    /// Declared after the fields that hold peers: its drop waits for the closes that theirs start.
    _job: Job,
    thread: NetworkThread,
    next_id: u64,
    /// Trades places with each peer's inbox in turn, so that receiving does not allocate.
    spare: Batch,
    listening: Option<(SocketAddr, Url)>,
}

impl QuicTransport {
    /// Starts a server with a fresh key.
    pub(crate) fn listen(
        address: impl ToSocketAddrs + Display,
        quic: &Quic,
    ) -> Result<Self, StartError> {
        Self::listen_within(address, quic, Limits::default())
    }

    fn listen_within(
        address: impl ToSocketAddrs + Display,
        Quic { timeout, browsers }: &Quic,
        limits: Limits,
    ) -> Result<Self, StartError> {
        let takes_browsers = browsers.is_some();
        if takes_browsers && !cfg!(feature = "browser") {
            return Err(StartError::NoBrowserFeature);
        }
        let socket = socket::listen(address)?;
        let local = socket.local_addr().map_err(StartError::System)?;
        let identity = Identity::generate().map_err(StartError::System)?;
        let url = socket::advertised(local).to_string().parse::<Url>()?;
        let key = match takes_browsers {
            true => ServerKey::Public(identity.public_key),
            false => ServerKey::Fingerprint(identity.fingerprint),
        };
        let url = url.with_option("key", &key.to_string())?;

        let thread = NetworkThread::shared().map_err(StartError::System)?;
        let config =
            settings::server(identity, *timeout, takes_browsers).map_err(StartError::System)?;
        let server = Server::new(&thread, socket, config, limits, browsers.clone())
            .map_err(StartError::System)?;
        let (arrive, arrivals) = mpsc::channel(limits.connections);
        let job = thread.start(|stop| server.run(arrive, stop));
        Ok(Self::new(thread, job, arrivals, Some((local, url))))
    }

    /// Starts to connect, without blocking. `receive` reports `Connected` or `Failed` within
    /// `timeout`, and within five seconds at most.
    pub(crate) fn connect(url: &Url, timeout: Duration) -> Result<Self, StartError> {
        if url.host().parse().is_ok_and(|ip: IpAddr| ip.is_unspecified()) {
            return Err(StartError::WildcardHost(url.authority()));
        }
        let thread = NetworkThread::shared().map_err(StartError::System)?;
        let config = settings::client(url.key(), timeout).map_err(StartError::System)?;
        let (arrive, arrivals) = mpsc::channel(1);
        let job = thread.start(|stop| client::run(url.clone(), config, timeout, arrive, stop));
        Ok(Self::new(thread, job, arrivals, None))
    }

    fn new(
        thread: NetworkThread,
        job: Job,
        arrivals: mpsc::Receiver<Arrival>,
        listening: Option<(SocketAddr, Url)>,
    ) -> Self {
        let (peers, spare) = Default::default();
        Self { peers, arrivals, _job: job, thread, next_id: 0, spare, listening }
    }
}

impl Transport for QuicTransport {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        // Counted first, so that a stream of newcomers cannot keep the call going.
        for _ in 0..self.arrivals.len() {
            let Ok(arrival) = self.arrivals.try_recv() else { break };
            let id = PeerId::new(self.next_id);
            self.next_id += 1;
            match arrival {
                Ok(peer) => {
                    self.peers.insert(id, peer);
                    handle(TransportEvent::Connected(id));
                }
                Err(error) => handle(TransportEvent::Failed(id, error)),
            }
        }
        self.peers.retain(|&id, peer| {
            let ending = peer.collect(&mut self.spare);
            for datagram in self.spare.iter() {
                handle(TransportEvent::Datagram(id, datagram));
            }
            match ending {
                None => return true,
                Some(Ending::Closed(farewell)) => handle(TransportEvent::Closed(id, &farewell)),
                Some(Ending::Failed(error)) => handle(TransportEvent::Failed(id, error)),
            }
            false
        });
    }

    fn room(&self, peer: PeerId) -> usize {
        self.peers.get(&peer).map_or(0, Peer::room)
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        if let Some(peer) = self.peers.get_mut(&peer) {
            peer.stage(datagram);
        }
    }

    fn flush(&mut self) {
        // Each wake-up from outside the network thread is a system call, so one errand does all.
        let mailboxes: Vec<_> = self.peers.values_mut().filter_map(Peer::post).collect();
        if !mailboxes.is_empty() {
            self.thread.spawn(async move { mailboxes.iter().for_each(|mailbox| mailbox.ring()) });
        }
    }

    fn close(&mut self, peer: PeerId, farewell: &[u8]) {
        if let Some(peer) = self.peers.remove(&peer) {
            peer.close(farewell);
        }
    }

    fn peer_addr(&self, peer: PeerId) -> Option<SocketAddr> {
        self.peers.get(&peer).map(|peer| peer.address)
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        self.listening.as_ref().map(|(address, _)| *address)
    }

    fn join_url(&self) -> Option<Url> {
        self.listening.as_ref().map(|(_, url)| url.clone())
    }
}

/// Makes transports whose peers fail after `timeout` of silence.
pub(crate) struct Quic {
    pub(crate) timeout: Duration,
    /// The pages that a server takes players from, if any.
    pub(crate) browsers: Option<Origins>,
}

impl Network for Quic {
    fn listen(&mut self, address: &str) -> Result<Box<dyn Transport>, StartError> {
        Ok(Box::new(QuicTransport::listen(address, self)?))
    }

    fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        Ok(Box::new(QuicTransport::connect(url, self.timeout)?))
    }
}
