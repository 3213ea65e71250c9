//! How datagrams travel between a server and its clients.
//!
//! A [`Transport`] finds peers, secures the link and carries datagrams, which may be lost,
//! duplicated or reordered. Acknowledgements, resending and rate control happen above it. QUIC is
//! built in, behind the `quic` feature, and WebSocket behind `websocket`. A web page has
//! WebTransport and WebSocket. Implement the trait
//! to use another network, such as Steam's.
//!
//! A [`Network`] makes transports: one for each place that a server listens, and one for each
//! connection of a client. [`Game::network`](crate::Game::network) gives it URLs of its own. One server
//! can have players on several transports at once.

// `quic` and `websocket` are the native transports, with their common parts in `threaded`. `page` is
// the client in a web page. `webtransport` and `framing` have what a page and a server must agree on,
// and `origins` the pages that a server allows. `fallback` tries WebSocket when UDP gets no answer.
mod error;
#[cfg(any(feature = "websocket", all(target_family = "wasm", target_os = "unknown")))]
pub(crate) mod fallback;
#[cfg(any(feature = "websocket", all(target_family = "wasm", target_os = "unknown")))]
pub(crate) mod framing;
mod network;
mod origins;
#[cfg(all(target_family = "wasm", target_os = "unknown"))]
pub(crate) mod page;
#[cfg(feature = "quic")]
pub(crate) mod quic;
#[cfg(feature = "quic")]
mod threaded;
#[cfg(feature = "websocket")]
pub(crate) mod websocket;
#[cfg(any(feature = "browser", all(target_family = "wasm", target_os = "unknown")))]
pub(crate) mod webtransport;

use std::net::SocketAddr;

use netcore_runtime::url::Url;

pub(crate) use error::reason_for;
pub use error::{StartError, TransportError};
#[cfg(any(feature = "quic", all(target_family = "wasm", target_os = "unknown")))]
use error::{check_is_connectable, unreachable};
pub use netcore_runtime::endpoints::NetworkPath;
pub use netcore_runtime::limits::PeerIdentity;
pub use network::{Network, NetworkSettings};
pub(crate) use origins::Origins;
#[cfg(feature = "quic")]
pub use quic::Quic;
#[cfg(feature = "websocket")]
pub use websocket::WebSocket;

/// Not for games, and not promised: the thread, the queues and the limits that `netcore-iroh` shares
/// with the built-in transports.
#[cfg(feature = "quic")]
#[doc(hidden)]
pub mod __threaded {
    pub use netcore_runtime::limits::{AddressGroup, ConnectionLimits};

    pub use crate::transport::threaded::handshakes::{
        HandshakeRoom, Handshakes, signature_limiter,
    };
    pub use crate::transport::threaded::in_flight::PacketsInFlight;
    pub use crate::transport::threaded::network_thread::{LazyThread, StopRequest};
    pub use crate::transport::threaded::peer::{
        Arrival, InboxOverflow, LinkEnding, Mailbox, OpenedLink, ThreadedPeer,
    };
    pub use crate::transport::threaded::rate_limit::FairRateLimiter;
    pub use crate::transport::threaded::tcp::connect_soonest;
    pub use crate::transport::threaded::{ListenAddress, TaskContext, ThreadedTransport};

    /// The limits on connections that a game has set.
    pub fn connection_limits(settings: &crate::transport::NetworkSettings) -> ConnectionLimits {
        ConnectionLimits::from(&settings.limits)
    }
}

/// The most bytes in a datagram. Every transport must carry this many.
pub const MAX_DATAGRAM_LEN: usize = netcore_runtime::endpoints::MAX_PACKET_BYTES;

/// The most bytes in the farewell of [`Transport::close`].
pub const MAX_FAREWELL_LEN: usize = 1000;

/// Names one connection of a [`Transport`], which never uses the same id for another.
#[derive(Clone, Copy, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerId(u64);

impl PeerId {
    /// Wraps a number of the transport's choice.
    pub const fn new(id: u64) -> Self {
        Self(id)
    }

    /// The number given to [`new`](Self::new).
    pub const fn get(self) -> u64 {
        self.0
    }
}

/// Something that happened to a peer.
///
/// A peer's events are `Connected`, any number of `Datagram`s, and at most one of `Closed` and
/// `Failed`. A client that cannot connect reports `Failed` alone.
#[derive(Clone, Debug, PartialEq, Eq)]
#[non_exhaustive]
pub enum TransportEvent<'a> {
    /// The link is up, and datagrams can be sent.
    Connected(PeerId),
    /// A datagram arrived.
    Datagram(PeerId, &'a [u8]),
    /// The peer closed on purpose, with this farewell, which may be empty.
    Closed(PeerId, &'a [u8]),
    /// The link broke, or never came up.
    Failed(PeerId, TransportError),
}

/// A network that carries datagrams to peers: many on a server, one on a client.
///
/// No method blocks. A frame calls [`receive`](Self::receive), then [`send`](Self::send) as far as
/// there is [`room`](Self::room), then [`flush`](Self::flush).
///
/// ```
/// use netcore::transport::{Transport, TransportEvent};
///
/// /// One frame of a server that returns each datagram to its sender.
/// fn echo(transport: &mut dyn Transport) {
///     let mut replies = Vec::new();
///     transport.receive(&mut |event| {
///         if let TransportEvent::Datagram(peer, bytes) = event {
///             replies.push((peer, bytes.to_vec()));
///         }
///     });
///     for (peer, bytes) in replies {
///         if transport.room(peer) > 0 {
///             transport.send(peer, &bytes);
///         }
///     }
///     transport.flush();
/// }
/// ```
pub trait Transport: Send {
    /// Passes what has happened since the last call to `handle`. The work of one call is bounded,
    /// however fast peers send.
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>));

    /// How many datagrams [`send`](Self::send) accepts for this peer now; 0 for an unknown peer.
    fn room(&self, peer: PeerId) -> usize;

    /// Queues a datagram of at most [`MAX_DATAGRAM_LEN`] bytes. One that is longer, or for which
    /// there is no room, is dropped.
    fn send(&mut self, peer: PeerId, datagram: &[u8]);

    /// Ends a frame's sends. Queued datagrams may wait for this call.
    fn flush(&mut self);

    /// Sends what is queued for the peer, then closes the link and forgets the peer: no event for
    /// it follows. The other side gets the first [`MAX_FAREWELL_LEN`] bytes of `farewell` in
    /// [`TransportEvent::Closed`], unless the network loses them.
    fn close(&mut self, peer: PeerId, farewell: &[u8]);

    /// Where a peer connected from, for the login hooks, the limits and the bans. A server asks once,
    /// after `Connected`. Never give a relay's address, as all behind it would count as one.
    fn peer_addr(&self, peer: PeerId) -> Option<SocketAddr> {
        _ = peer;
        None
    }

    /// Who a peer has proved to be, for the login hooks, the limits and the bans. A server asks
    /// once, after `Connected`.
    fn peer_identity(&self, peer: PeerId) -> Option<PeerIdentity> {
        _ = peer;
        None
    }

    /// How a peer's datagrams travel now, for the statistics and the inspector. Both ends ask after
    /// `Connected`, and then four times a second.
    fn peer_path(&self, peer: PeerId) -> Option<NetworkPath> {
        _ = peer;
        None
    }

    /// On a server, the address that it is bound to.
    fn local_addr(&self) -> Option<SocketAddr> {
        None
    }

    /// On a server, the URL that clients join by. It is asked for again four times a second, so it
    /// may come late, or change.
    fn join_url(&self) -> Option<Url> {
        None
    }
}

impl Transport for Box<dyn Transport> {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        (**self).receive(handle);
    }

    fn room(&self, peer: PeerId) -> usize {
        (**self).room(peer)
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        (**self).send(peer, datagram);
    }

    fn flush(&mut self) {
        (**self).flush();
    }

    fn close(&mut self, peer: PeerId, farewell: &[u8]) {
        (**self).close(peer, farewell);
    }

    fn peer_addr(&self, peer: PeerId) -> Option<SocketAddr> {
        (**self).peer_addr(peer)
    }

    fn peer_identity(&self, peer: PeerId) -> Option<PeerIdentity> {
        (**self).peer_identity(peer)
    }

    fn peer_path(&self, peer: PeerId) -> Option<NetworkPath> {
        (**self).peer_path(peer)
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        (**self).local_addr()
    }

    fn join_url(&self) -> Option<Url> {
        (**self).join_url()
    }
}
