//! Admits clients: validates their address, limits their handshakes, and serves their links.
//!
//! A stranger gets a Retry packet, and nothing is kept for it until it has answered that.
//!
//! - `acceptor`: takes one client from its handshake to an open link.
//! - `runtime`: runs quinn's own tasks, so that they can be ended and silenced.

mod acceptor;
mod runtime;

use std::net::UdpSocket;
use std::sync::Arc;
use std::time::Duration;
use std::{io, mem};

use netcore_runtime::limits::{AddressGroup, ConnectionLimits};
use quinn::{Endpoint, Incoming, ServerConfig};
use tokio::sync::mpsc;
use tokio::task::{JoinSet, yield_now};
use tokio::time::{MissedTickBehavior, interval, timeout};

use self::acceptor::Acceptor;
use self::runtime::{ScopedRuntime, silently};
use super::Quic;
use super::settings;
use super::socket::filter::PacketFilter;
use super::socket::filtered::FilteredSocket;
use crate::transport::threaded::handshakes::{
    HANDSHAKES_PER_TURN, HandshakeRoom, Handshakes, signature_limiter,
};
use crate::transport::threaded::network_thread::{NetworkThread, StopRequest};
use crate::transport::threaded::peer::{Arrival, InboxOverflow};
use crate::transport::threaded::rate_limit::FairRateLimiter;
use crate::transport::threaded::slots::ConnectionSlots;

/// How long a stopping server stays to repeat its close to clients that missed it.
const LINGER: Duration = Duration::from_millis(100);
/// Bounds the closed connections that quinn still keeps. It keeps each for three round trips,
/// which the peer can stretch. At this many, no handshake is started. From a quarter of it on, an
/// address gets only its own share of handshakes.
const MAX_DRAINING: usize = 4096;
const REPORT_EVERY: Duration = Duration::from_secs(10);

pub(super) struct QuicServer {
    endpoint: Endpoint,
    runtime: Arc<ScopedRuntime>,
    filter: Arc<PacketFilter>,
    acceptor: Arc<Acceptor>,
    signatures: FairRateLimiter,
    handshakes: Handshakes,
    links: JoinSet<()>,
    started_handshakes: u64,
    /// Handshakes that were refused, put off or cut short since the last report.
    shed_handshakes: u64,
}

impl QuicServer {
    pub(super) fn new(
        thread: &NetworkThread,
        socket: UdpSocket,
        config: ServerConfig,
        quic: &Quic,
        overflow: Arc<InboxOverflow>,
    ) -> io::Result<Self> {
        let _context = thread.handle().enter();
        let id_key = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let filter = Arc::new(PacketFilter::new(id_key, quic.limits.packets_from_client()));
        let runtime = Arc::new(ScopedRuntime::default());
        let endpoint = Endpoint::new_with_abstract_socket(
            settings::server_endpoint(id_key),
            Some(config),
            FilteredSocket::new(socket, Some(filter.clone()))?,
            runtime.clone(),
        )?;
        let limits = ConnectionLimits::from(&quic.limits);
        let slots = ConnectionSlots::new(limits);
        let browsers = quic.browsers.clone();
        Ok(Self {
            endpoint,
            runtime,
            filter,
            acceptor: Arc::new(Acceptor { slots, browsers, overflow }),
            signatures: signature_limiter(),
            handshakes: Handshakes::new(limits),
            links: JoinSet::new(),
            started_handshakes: 0,
            shed_handshakes: 0,
        })
    }

    pub(super) async fn run(mut self, arrive: mpsc::Sender<Arrival>, mut stop: StopRequest) {
        let mut reports = interval(REPORT_EVERY);
        reports.set_missed_tick_behavior(MissedTickBehavior::Delay);
        loop {
            // Strangers come last, so that a flood of them delays nothing else.
            tokio::select! {
                biased;
                _ = &mut stop => break,
                Some(_) = self.links.join_next() => {}
                Some((peer, link)) = self.handshakes.next() => {
                    self.links.spawn(link);
                    // If the game is gone or far behind, this drops the peer, which closes it.
                    let _ = arrive.try_send(Ok(peer));
                }
                _ = reports.tick() => self.report(),
                Some(incoming) = self.endpoint.accept() => {
                    if self.admit(incoming) && self.started_handshakes.is_multiple_of(HANDSHAKES_PER_TURN) {
                        yield_now().await;
                    }
                }
            }
        }
        self.shut_down().await;
    }

    /// Returns whether it started a handshake. A client that is ignored tries again by itself.
    fn admit(&mut self, incoming: Incoming) -> bool {
        if !incoming.remote_address_validated() {
            if let Err(error) = incoming.retry() {
                error.into_incoming().ignore();
            }
            return false;
        }
        let address = incoming.remote_address();
        let now = self.filter.now();
        let group = AddressGroup::of(address.ip());
        match self.handshakes.room_for(group, now) {
            HandshakeRoom::Free if self.can_afford(group, now) => {}
            HandshakeRoom::InPlaceOf(index) if self.can_afford(group, now) => {
                self.shed_handshakes += 1;
                tracing::trace!(%address, "handshake replaces an older one");
                self.handshakes.end(index);
            }
            room => {
                self.shed_handshakes += 1;
                match room {
                    HandshakeRoom::AddressHasTooMany => {
                        tracing::trace!(%address, "handshake refused: address has too many");
                        incoming.refuse();
                    }
                    _ => {
                        tracing::trace!(%address, "handshake put off: server is busy");
                        incoming.ignore();
                    }
                }
                return false;
            }
        }
        self.started_handshakes += 1;
        if let Ok(handshake) = silently(|| incoming.accept()) {
            tracing::trace!(%address, "handshake started");
            let registration = self.filter.register_peer(address);
            let accepting = self.acceptor.clone().accept(handshake, address, registration);
            self.handshakes.start(group, now, accepting);
        }
        true
    }

    fn can_afford(&mut self, group: AddressGroup, now: Duration) -> bool {
        let live = self.links.len() + self.handshakes.len();
        match self.endpoint.open_connections().saturating_sub(live) {
            MAX_DRAINING.. => false,
            draining if draining >= MAX_DRAINING / 4 => self.signatures.take_share(group, now),
            _ => self.signatures.take(group, now),
        }
    }

    fn report(&mut self) {
        let packets = self.filter.take_shed();
        let handshakes = mem::take(&mut self.shed_handshakes);
        if packets > 0 || handshakes > 0 {
            tracing::warn!(packets, handshakes, "shed a flood in the last {REPORT_EVERY:?}");
        }
    }

    async fn shut_down(mut self) {
        self.endpoint.set_server_config(None);
        self.handshakes.shutdown().await;
        // The game has dropped its peers, so each link is closing, within its own time limit.
        while self.links.join_next().await.is_some() {}
        let _ = timeout(LINGER, self.endpoint.wait_idle()).await;
        drop(self.endpoint);
        self.runtime.shutdown().await;
    }
}
