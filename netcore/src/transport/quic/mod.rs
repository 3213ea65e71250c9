//! The built-in transport: QUIC datagrams, through quinn.
//!
//! This file runs on the game's thread, and never reads or writes a socket. Tasks on the network
//! thread do the handshakes and move the packets. They hand each new connection over as a [`QuicPeer`].
//!
//! - `network_thread`: the thread that all transports share.
//! - `client`: resolves a name and connects.
//! - `server`: decides which clients get a handshake and a connection.
//! - `link`: an open connection, and the queues between the two threads.
//! - `settings`: how quinn is configured.
//! - `socket`: UDP sockets, and the filter that sheds floods.
//! - `tls`: a server's key, and how a client checks it.

mod client;
mod link;
mod network_thread;
mod server;
mod settings;
mod socket;
#[cfg(test)]
mod tests;
mod tls;

use std::collections::BTreeMap;
use std::fmt::Display;
use std::net::{IpAddr, SocketAddr, ToSocketAddrs};
use std::sync::Arc;
use std::time::{Duration, Instant};

use netcore_runtime::limits::{Limits, LogThrottle};
use netcore_runtime::url::{Url, split_scheme};
use rustls::server::ResolvesServerCert;
use rustls::sign::SingleCertAndKey;
use tokio::sync::mpsc;

use self::link::batch::DatagramBatch;
use self::link::peer::{Arrival, InboxOverflow, LinkEnding, OUTBOX_LIMIT, QuicPeer, outbox_limit};
use self::network_thread::{NetworkThread, TaskGuard};
use self::server::QuicServer;
#[cfg(feature = "__fuzzing")]
pub(crate) use self::socket::filter::PacketFilter;
pub use self::tls::identity::{IdentityError, ServerIdentity};
use super::{
    MAX_DATAGRAM_LEN, Network, NetworkPath, Origins, PeerId, StartError, Transport, TransportEvent,
};

/// Connections that may wait for the game to take them in. Later ones are closed.
const MAX_ARRIVALS: usize = 8192;

/// A server's or a client's end of the network.
///
/// Dropping it closes every peer, and blocks until the close packets have left and a server's port
/// is free: a few milliseconds for a client, a tenth of a second for a server with peers, and never
/// more than three seconds.
pub(crate) struct QuicTransport {
    peers: BTreeMap<PeerId, QuicPeer>,
    arrivals: mpsc::Receiver<Arrival>,
    /// Dropping a peer starts its close, and dropping this waits for those closes. So it must be
    /// declared after `peers` and `arrivals`.
    _task: TaskGuard,
    thread: NetworkThread,
    next_id: u64,
    /// Trades places with each peer's inbox in turn, so that receiving does not allocate.
    spare: DatagramBatch,
    overflow: Arc<InboxOverflow>,
    /// How many datagrams may wait for each peer. It changes only in `receive`, so the room that
    /// a sender was told of is still there when it sends.
    outbox_limit: usize,
    /// `None` on a client.
    listening: Option<ListenAddress>,
    drop_log: LogThrottle,
    /// The origin of `drop_log`'s clock.
    started: Instant,
}

struct ListenAddress {
    local: SocketAddr,
    join_url: Url,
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
            true => Arc::new(tls::renewal::RenewingCertificates::start(&identity, &thread)),
            _ => Arc::new(SingleCertAndKey::from(identity.certified)),
        };
        let overflow = Arc::new(InboxOverflow::default());
        let server = settings::server(certificates, quic.timeout, takes_browsers)
            .and_then(|config| QuicServer::new(&thread, socket, config, quic, overflow.clone()))
            .map_err(StartError::System)?;
        let (arrive, arrivals) = mpsc::channel(MAX_ARRIVALS);
        let task = thread.start(|stop| server.run(arrive, stop));
        Ok(Self::new(
            thread,
            task,
            arrivals,
            overflow,
            Some(ListenAddress { local, join_url: url }),
        ))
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
        let overflow = Arc::new(InboxOverflow::default());
        let task = thread.start(|stop| {
            client::run(url.clone(), config, timeout, arrive, overflow.clone(), stop)
        });
        Ok(Self::new(thread, task, arrivals, overflow, None))
    }

    fn new(
        thread: NetworkThread,
        task: TaskGuard,
        arrivals: mpsc::Receiver<Arrival>,
        overflow: Arc<InboxOverflow>,
        listening: Option<ListenAddress>,
    ) -> Self {
        Self {
            peers: BTreeMap::new(),
            arrivals,
            _task: task,
            thread,
            next_id: 0,
            spare: DatagramBatch::default(),
            overflow,
            outbox_limit: OUTBOX_LIMIT,
            listening,
            drop_log: LogThrottle::new(),
            started: Instant::now(),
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
                    tracing::trace!(peer = id.get(), address = %peer.address, "link up");
                    self.peers.insert(id, peer);
                    handle(TransportEvent::Connected(id));
                }
                Err(error) => {
                    tracing::trace!(peer = id.get(), %error, "connect failed");
                    handle(TransportEvent::Failed(id, error));
                }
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
                Some(LinkEnding::Closed(farewell)) => {
                    tracing::trace!(peer = id.get(), "link closed by peer");
                    handle(TransportEvent::Closed(id, &farewell));
                }
                Some(LinkEnding::Failed(error)) => {
                    tracing::trace!(peer = id.get(), %error, "link failed");
                    handle(TransportEvent::Failed(id, error));
                }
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
        if len <= MAX_DATAGRAM_LEN && peer.unsent() < self.outbox_limit {
            peer.stage(datagram);
        } else if let Some(held) = self.drop_log.admit(self.started.elapsed()) {
            tracing::warn!(len, "dropped a datagram that is too long or has no room{held}");
        }
    }

    fn flush(&mut self) {
        // Each wake-up from outside the network thread is a system call, so one task wakes all links.
        let mailboxes: Vec<_> = self.peers.values_mut().filter_map(QuicPeer::post).collect();
        if !mailboxes.is_empty() {
            self.thread.spawn(async move {
                for mailbox in &mailboxes {
                    mailbox.wake_writer();
                }
            });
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

    fn peer_path(&self, peer: PeerId) -> Option<NetworkPath> {
        self.peers.get(&peer).map(|peer| peer.path)
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        self.listening.as_ref().map(|listening| listening.local)
    }

    fn join_url(&self) -> Option<Url> {
        self.listening.as_ref().map(|listening| listening.join_url.clone())
    }
}

/// The built-in network over UDP: QUIC, and on the same port WebTransport for the browsers that the
/// game allows. Every instance has it, so this is only for a transport that you add or wrap yourself.
/// Needs the feature `quic`.
///
/// ```
/// use netcore::prelude::*;
/// use netcore::transport::{Network, Quic};
///
/// let game = Game::new("duel");
/// let transport = Quic::new(&game).listen("127.0.0.1:0")?;
/// let mut host = GameInstance::standalone(game);
/// host.add_transport(transport)?;
/// assert_eq!(host.world().net_mode(), NetMode::ListenServer);
/// # Ok::<(), netcore::transport::StartError>(())
/// ```
#[derive(Debug, Clone)]
pub struct Quic {
    pub(crate) timeout: Duration,
    /// The pages that a server takes players from, if any.
    pub(crate) browsers: Option<Origins>,
    pub(crate) limits: Limits,
    /// The servers' key. If there is none, each server generates its own.
    pub(crate) identity: Option<ServerIdentity>,
    pub(crate) public_address: Option<String>,
}

impl Network for Quic {
    fn listen(&mut self, address: &str) -> Result<Box<dyn Transport>, StartError> {
        if let (Some(name), _) = split_scheme(address)? {
            return Err(StartError::UnknownNetwork(name));
        }
        Ok(Box::new(QuicTransport::listen(address, self)?))
    }

    fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        if let Some(name) = url.network() {
            return Err(StartError::UnknownNetwork(name.into()));
        }
        Ok(Box::new(QuicTransport::connect(url, self.timeout)?))
    }
}
