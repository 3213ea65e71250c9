//! Admits clients: limits their handshakes, and serves their links.
//!
//! A stranger has the limits of QUIC's: five seconds for all of TLS and HTTP, a share of the places
//! for handshakes, and a share of their rate. One that is past a limit is closed, and tries again.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::{Duration, Instant};

use netcore_runtime::limits::{AddressGroup, ConnectionLimits, LogThrottle};
use rustls::server::ResolvesServerCert;
use tokio::net::{TcpListener, TcpStream};
use tokio::sync::mpsc;
use tokio::task::{JoinSet, yield_now};
use tokio::time::sleep;

use super::acceptor::Acceptor;
use crate::transport::Quic;
use crate::transport::threaded::TaskContext;
use crate::transport::threaded::handshakes::{
    HANDSHAKES_PER_TURN, HandshakeRoom, Handshakes, signature_limiter,
};
use crate::transport::threaded::network_thread::StopRequest;
use crate::transport::threaded::peer::Arrival;
use crate::transport::threaded::rate_limit::FairRateLimiter;

/// How long the server takes no connection after the system has had no file for one.
const ACCEPT_PAUSE: Duration = Duration::from_millis(20);

pub(super) struct WebSocketServer {
    listener: TcpListener,
    acceptor: Arc<Acceptor>,
    signatures: FairRateLimiter,
    handshakes: Handshakes,
    links: JoinSet<()>,
    accepted: u64,
    shed_log: LogThrottle,
    started: Instant,
}

impl WebSocketServer {
    pub(super) fn new(
        context: &TaskContext,
        listener: std::net::TcpListener,
        certificates: Arc<dyn ResolvesServerCert>,
        settings: &Quic,
    ) -> io::Result<Self> {
        let _runtime = context.thread.handle().enter();
        let acceptor = Acceptor::new(certificates, settings, context.overflow.clone())?;
        Ok(Self {
            listener: TcpListener::from_std(listener)?,
            acceptor: Arc::new(acceptor),
            signatures: signature_limiter(),
            handshakes: Handshakes::new(ConnectionLimits::from(&settings.limits)),
            links: JoinSet::new(),
            accepted: 0,
            shed_log: LogThrottle::new(),
            started: Instant::now(),
        })
    }

    pub(super) async fn run(mut self, arrive: mpsc::Sender<Arrival>, mut stop: StopRequest) {
        loop {
            // Strangers come last, so that a flood of them delays nothing else.
            tokio::select! {
                biased;
                _ = &mut stop => break,
                Some(_) = self.links.join_next() => {}
                Some((peer, link)) = self.handshakes.next() => {
                    self.links.spawn(link);
                    // If the game is gone or far behind, this drops the peer, which closes it.
                    _ = arrive.try_send(Ok(peer));
                }
                accepted = self.listener.accept() => match accepted {
                    Ok((stream, address)) => {
                        self.admit(stream, address);
                        self.accepted += 1;
                        if self.accepted.is_multiple_of(HANDSHAKES_PER_TURN) {
                            yield_now().await;
                        }
                    }
                    Err(error) => {
                        self.report(format_args!("{error}; check the limit on open files"));
                        sleep(ACCEPT_PAUSE).await;
                    }
                },
            }
        }
        drop(self.listener);
        self.handshakes.shutdown().await;
        // The game has dropped its peers, so each link is closing, within its own time limit.
        while self.links.join_next().await.is_some() {}
    }

    fn admit(&mut self, stream: TcpStream, address: SocketAddr) {
        let now = self.started.elapsed();
        let group = AddressGroup::of(address.ip());
        match self.handshakes.room_for(group, now) {
            HandshakeRoom::Free if self.signatures.take(group, now) => {}
            HandshakeRoom::InPlaceOf(index) if self.signatures.take(group, now) => {
                tracing::trace!(%address, "handshake replaces an older one");
                self.handshakes.end(index);
            }
            _ => return self.report(format_args!("too many handshakes, as from {address}")),
        }
        tracing::trace!(%address, "handshake started");
        self.handshakes.start(group, now, self.acceptor.clone().accept(stream, address));
    }

    fn report(&mut self, cause: std::fmt::Arguments<'_>) {
        if let Some(held_back) = self.shed_log.admit(self.started.elapsed()) {
            tracing::warn!("turned a WebSocket away: {cause}{held_back}");
        }
    }
}
