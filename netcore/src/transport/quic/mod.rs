//! The built-in transport: QUIC datagrams, through quinn.
//!
//! This file is the game's side, and touches no socket. Handshakes and packets are the work of
//! tasks on the network thread, which hand over each finished connection as a [`Peer`].

mod batch;
#[cfg(feature = "browser")]
mod browser;
mod client;
mod handshakes;
mod identity;
mod link;
mod network_thread;
mod peer;
mod ration;
mod reception;
#[cfg(feature = "browser")]
mod renewal;
mod resolve;
mod scope;
mod screen;
mod seats;
mod server;
mod settings;
mod sieve;
mod socket;
#[cfg(test)]
mod tests;
mod verifier;
mod window;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use netcore_runtime::limits::{Limits, LogThrottle};
use netcore_runtime::url::Url;
use rustls::server::ResolvesServerCert;
use rustls::sign::SingleCertAndKey;
use tokio::sync::mpsc;

use self::batch::Batch;
pub use self::identity::{IdentityError, ServerIdentity};
use self::network_thread::{Job, NetworkThread};
use self::peer::{Arrival, Ending, OUTBOX_LIMIT, Overflow, Peer, outbox_limit};
#[cfg(feature = "__fuzzing")]
pub(crate) use self::screen::PacketFilter;
use self::server::Server;
use super::{MAX_DATAGRAM_LEN, Network, Origins, PeerId, StartError, Transport, TransportEvent};

/// Connections that may wait for the game to take them in. Later ones are closed.
const MAX_ARRIVALS: usize = 8192;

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
    overflow: Arc<Overflow>,
    /// Set once a frame, so that the room that a sender was told of is still there.
    outbox_limit: usize,
    listening: Option<(SocketAddr, Url)>,
    drop_log: (LogThrottle, Instant),
}

impl QuicTransport {
    pub(crate) fn listen(
        address: impl ToSocketAddrs + Display,
        quic: &Quic,
    ) -> Result<Self, StartError> {
        let takes_browsers = quic.browsers.is_some();
        if takes_browsers && !cfg!(feature = "browser") {
            return Err(StartError::NoBrowserFeature);
        }
        let socket = socket::listen(address)?;
        let local = socket.local_addr().map_err(StartError::System)?;
        let identity = quic.identity.clone().map_or_else(ServerIdentity::generate, Ok);
        let identity = identity.map_err(StartError::System)?;
        let url = socket::authority(local, quic.public_address.as_deref()).parse::<Url>()?;
        let url = url.with_option("key", &identity.url_key(takes_browsers).to_string())?;

        let thread = NetworkThread::shared().map_err(StartError::System)?;
        let certificates: Arc<dyn ResolvesServerCert> = match takes_browsers {
            #[cfg(feature = "browser")]
            true => Arc::new(renewal::Renewal::start(&identity, &thread)),
            _ => Arc::new(SingleCertAndKey::from(identity.certified)),
        };
        let overflow = Arc::new(Overflow::default());
        let server = settings::server(certificates, quic.timeout, takes_browsers)
            .and_then(|config| Server::new(&thread, socket, config, quic, overflow.clone()))
            .map_err(StartError::System)?;
        let (arrive, arrivals) = mpsc::channel(MAX_ARRIVALS);
        let job = thread.start(|stop| server.run(arrive, stop));
        Ok(Self::new(thread, job, (arrivals, overflow), Some((local, url))))
    }

    /// Starts to connect, without blocking. `receive` reports `Connected` or `Failed`. The look-up of a
    /// name and the handshake each get `timeout`, but no more than ten and five seconds.
    pub(crate) fn connect(url: &Url, timeout: Duration) -> Result<Self, StartError> {
        if url.host().parse().is_ok_and(|ip: IpAddr| ip.is_unspecified()) {
            return Err(StartError::WildcardHost(url.authority()));
        }
        let thread = NetworkThread::shared().map_err(StartError::System)?;
        let config = settings::client(url.key(), timeout).map_err(StartError::System)?;
        let (arrive, arrivals) = mpsc::channel(1);
        let overflow = Arc::new(Overflow::default());
        let job = thread.start(|stop| {
            client::run(url.clone(), config, timeout, arrive, overflow.clone(), stop)
        });
        Ok(Self::new(thread, job, (arrivals, overflow), None))
    }

    fn new(
        thread: NetworkThread,
        job: Job,
        (arrivals, overflow): (mpsc::Receiver<Arrival>, Arc<Overflow>),
        listening: Option<(SocketAddr, Url)>,
    ) -> Self {
        Self {
            peers: BTreeMap::new(),
            arrivals,
            _job: job,
            thread,
            next_id: 0,
            spare: Batch::default(),
            overflow,
            outbox_limit: OUTBOX_LIMIT,
            listening,
            drop_log: (LogThrottle::new(), Instant::now()),
        }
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
        self.overflow.reset();
        let mut unsent = 0;
        self.peers.retain(|&id, peer| {
            unsent += peer.unsent();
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
        self.outbox_limit = outbox_limit(unsent);
    }

    fn room(&self, peer: PeerId) -> usize {
        self.peers.get(&peer).map_or(0, |peer| self.outbox_limit.saturating_sub(peer.unsent()))
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        let Some(peer) = self.peers.get_mut(&peer) else { return };
        let len = datagram.len();
        let (throttle, started) = &mut self.drop_log;
        if len <= MAX_DATAGRAM_LEN && peer.unsent() < self.outbox_limit {
            peer.stage(datagram);
        } else if let Some(held) = throttle.admit(started.elapsed()) {
            tracing::warn!(len, "dropped a datagram that is too long or has no room{held}");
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
    pub(crate) limits: Limits,
    /// Without one, each server makes its own.
    pub(crate) identity: Option<ServerIdentity>,
    pub(crate) public_address: Option<String>,
}

impl Network for Quic {
    fn listen(&mut self, address: &str) -> Result<Box<dyn Transport>, StartError> {
        Ok(Box::new(QuicTransport::listen(address, self)?))
    }

    fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        Ok(Box::new(QuicTransport::connect(url, self.timeout)?))
    }
}
