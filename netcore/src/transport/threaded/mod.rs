//! What the native transports share: a thread for their sockets, and the queues to and from it.
//!
//! This file runs on the game's thread, and never reads or writes a socket. Tasks on the network
//! thread do the handshakes and move the packets. They hand each new connection over as a
//! [`ThreadedPeer`].
//!
//! - `network_thread`: the thread that all transports share.
//! - `peer` and `batch`: one connection, and its queues.
//! - `handshakes`, `slots` and `rate_limit`: what bounds a server's strangers and connections.
//! - `in_flight`: what stands in for QUIC's congestion control.
//! - `resolve` and `tcp`: look up a server's name, and reach it over TCP.

// What is `pub` here is only for `transport::__threaded`, and never shown to a game.
#![allow(missing_debug_implementations, missing_docs)]

mod batch;
pub(crate) mod handshakes;
pub(crate) mod in_flight;
pub(crate) mod network_thread;
pub(crate) mod peer;
pub(crate) mod rate_limit;
pub(crate) mod resolve;
pub(crate) mod slots;
pub(crate) mod tcp;

use std::collections::BTreeMap;
use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Instant;

use netcore_runtime::limits::LogThrottle;
use netcore_runtime::url::Url;
use tokio::sync::{mpsc, watch};

use self::batch::DatagramBatch;
use self::network_thread::{LazyThread, NetworkThread, SHARED, StopRequest, TaskGuard};
use self::peer::{Arrival, InboxOverflow, LinkEnding, OUTBOX_LIMIT, ThreadedPeer, outbox_limit};
use super::{
    MAX_DATAGRAM_LEN, NetworkPath, PeerId, PeerIdentity, StartError, Transport, TransportEvent,
};

/// Connections that may wait for the game to take them in. Later ones are closed.
const MAX_ARRIVALS: usize = 8192;

/// A server's or a client's end of the network.
///
/// Dropping it closes every peer, and blocks until the close packets have left and a server's port
/// is free: a few milliseconds for a client, a tenth of a second for a server with peers, and never
/// more than three seconds.
pub struct ThreadedTransport {
    peers: BTreeMap<PeerId, ThreadedPeer>,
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

pub struct ListenAddress {
    /// `None` if players do not join at the address that it is bound to.
    pub local: Option<SocketAddr>,
    pub join_url: watch::Receiver<Url>,
}

/// What a transport's task works with.
pub struct TaskContext {
    pub(crate) thread: NetworkThread,
    pub arrive: mpsc::Sender<Arrival>,
    pub overflow: Arc<InboxOverflow>,
    pub stop: StopRequest,
}

impl ThreadedTransport {
    /// Runs the task that `make_task` gives on the network thread, until this is dropped.
    pub(crate) fn start<F: Future<Output = ()> + Send + 'static>(
        listening: Option<ListenAddress>,
        make_task: impl FnOnce(TaskContext) -> io::Result<F>,
    ) -> Result<Self, StartError> {
        Self::start_on(&SHARED, listening, make_task)
    }

    /// As `start`, on another thread.
    pub fn start_on<F: Future<Output = ()> + Send + 'static>(
        thread: &LazyThread,
        listening: Option<ListenAddress>,
        make_task: impl FnOnce(TaskContext) -> io::Result<F>,
    ) -> Result<Self, StartError> {
        let thread = thread.get().map_err(StartError::System)?;
        let (arrive, arrivals) = mpsc::channel(MAX_ARRIVALS);
        let overflow = Arc::new(InboxOverflow::default());
        let task = thread.start(|stop| {
            make_task(TaskContext {
                thread: thread.clone(),
                arrive,
                overflow: overflow.clone(),
                stop,
            })
        });
        Ok(Self {
            peers: BTreeMap::new(),
            arrivals,
            _task: task.map_err(StartError::System)?,
            thread,
            next_id: 0,
            spare: DatagramBatch::default(),
            overflow,
            outbox_limit: OUTBOX_LIMIT,
            listening,
            drop_log: LogThrottle::new(),
            started: Instant::now(),
        })
    }
}

impl Transport for ThreadedTransport {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        // Counted first, so that a stream of newcomers cannot keep the call going.
        for _ in 0..self.arrivals.len() {
            let Ok(arrival) = self.arrivals.try_recv() else { break };
            let id = PeerId::new(self.next_id);
            self.next_id += 1;
            match arrival {
                Ok(peer) => {
                    tracing::trace!(peer = id.get(), address = ?peer.address, "link up");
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
        self.peers.get(&peer).map_or(0, |peer| peer.room(self.outbox_limit))
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        let Some(peer) = self.peers.get_mut(&peer) else { return };
        let len = datagram.len();
        if len <= MAX_DATAGRAM_LEN && peer.room(self.outbox_limit) > 0 {
            peer.stage(datagram);
        } else if let Some(held) = self.drop_log.admit(self.started.elapsed()) {
            tracing::warn!(len, "dropped a datagram that is too long or has no room{held}");
        }
    }

    fn flush(&mut self) {
        // Each wake-up from outside the network thread is a system call, so one task wakes all links.
        let mailboxes: Vec<_> = self.peers.values_mut().filter_map(ThreadedPeer::post).collect();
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
        self.peers.get(&peer)?.address
    }

    fn peer_identity(&self, peer: PeerId) -> Option<PeerIdentity> {
        self.peers.get(&peer)?.identity.clone()
    }

    fn peer_path(&self, peer: PeerId) -> Option<NetworkPath> {
        self.peers.get(&peer).map(|peer| peer.path)
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        self.listening.as_ref()?.local
    }

    fn join_url(&self) -> Option<Url> {
        self.listening.as_ref().map(|listening| listening.join_url.borrow().clone())
    }
}
