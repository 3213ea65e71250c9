//! Admits clients: validates their address, rations their handshakes, and serves their links.
//!
//! A stranger gets a Retry packet, and nothing is kept for it until it has answered that.

use std::net::UdpSocket;
use std::sync::Arc;
use std::time::Duration;
use std::{io, mem};

use netcore_runtime::limits::{AddressGroup, ConnectionLimits};
use quinn::{Endpoint, Incoming, ServerConfig};
use tokio::sync::mpsc;
use tokio::task::{JoinSet, yield_now};
use tokio::time::{MissedTickBehavior, interval, timeout};

use super::handshakes::{Handshakes, Room};
use super::network_thread::{NetworkThread, Stop};
use super::peer::{Arrival, Overflow};
use super::ration::{Rate, Ration};
use super::reception::Reception;
use super::scope::{Scope, silently};
use super::screen::PacketFilter;
use super::seats::Seats;
use super::sieve::FilteredSocket;
use super::{Quic, settings};

/// How long a stopping server stays to repeat its close to clients that missed it.
const LINGER: Duration = Duration::from_millis(100);
/// Handshakes that are started before the connected get a turn. Each costs a signature.
const HANDSHAKES_PER_TURN: u64 = 4;
/// quinn keeps a closed connection for three of its round trips, which the peer can stretch. With
/// this many of those, no handshake is started; with a quarter, only within an address's share.
const MAX_DRAINING: usize = 4096;
const REPORT_EVERY: Duration = Duration::from_secs(10);

pub(super) struct Server {
    endpoint: Endpoint,
    scope: Arc<Scope>,
    screen: Arc<PacketFilter>,
    reception: Arc<Reception>,
    signatures: Ration,
    handshakes: Handshakes,
    links: JoinSet<()>,
    started_handshakes: u64,
    /// Handshakes that were refused, put off or cut short since the last report.
    shed_handshakes: u64,
}

impl Server {
    pub(super) fn new(
        thread: &NetworkThread,
        socket: UdpSocket,
        config: ServerConfig,
        quic: &Quic,
        overflow: Arc<Overflow>,
    ) -> io::Result<Self> {
        let _context = thread.handle().enter();
        let id_key = getrandom::u64().map_err(|error| io::Error::other(error.to_string()))?;
        let screen = Arc::new(PacketFilter::new(id_key, quic.limits.packets_from_client()));
        let scope = Arc::new(Scope::default());
        let endpoint = Endpoint::new_with_abstract_socket(
            settings::server_endpoint(id_key),
            Some(config),
            FilteredSocket::new(socket, Some(screen.clone()))?,
            scope.clone(),
        )?;
        let crowd = ConnectionLimits::from(&quic.limits);
        let seats = Seats::new(crowd);
        let browsers = quic.browsers.clone();
        Ok(Self {
            endpoint,
            scope,
            screen,
            reception: Arc::new(Reception { seats, browsers, overflow }),
            signatures: Ration::new(Rate::new(1000, 1024), Rate::new(2, 8)),
            handshakes: Handshakes::new(crowd),
            links: JoinSet::new(),
            started_handshakes: 0,
            shed_handshakes: 0,
        })
    }

    pub(super) async fn run(mut self, arrive: mpsc::Sender<Arrival>, mut stop: Stop) {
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

    /// Whether it started a handshake. A client that is ignored tries again by itself.
    fn admit(&mut self, incoming: Incoming) -> bool {
        if !incoming.remote_address_validated() {
            if let Err(error) = incoming.retry() {
                error.into_incoming().ignore();
            }
            return false;
        }
        let address = incoming.remote_address();
        let now = self.screen.now();
        let group = AddressGroup::of(address.ip());
        match self.handshakes.room_for(group, now) {
            Room::Free if self.can_afford(group, now) => {}
            Room::InPlaceOf(index) if self.can_afford(group, now) => {
                self.shed_handshakes += 1;
                self.handshakes.end(index);
            }
            room => {
                self.shed_handshakes += 1;
                match room {
                    Room::AddressHasTooMany => incoming.refuse(),
                    _ => incoming.ignore(),
                }
                return false;
            }
        }
        self.started_handshakes += 1;
        if let Ok(handshake) = silently(|| incoming.accept()) {
            let pass = self.screen.issue_pass(address);
            let greeting = self.reception.clone().greet(handshake, address, pass);
            self.handshakes.start(group, now, greeting);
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
        let packets = self.screen.take_shed();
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
        self.scope.shutdown().await;
    }
}
