//! Admits clients: validates their address, bounds their number, and runs their handshakes.
//!
//! A stranger gets a Retry packet, and nothing is kept for it until it has answered that.

use std::io;
use std::net::UdpSocket;
use std::sync::Arc;
use std::time::Duration;

use quinn::{Connecting, Endpoint, EndpointConfig, Incoming, ServerConfig};
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::timeout;

use super::link::{Link, Native, Opened};
use super::network_thread::{NetworkThread, Stop};
use super::peer::Arrival;
use super::scope::Scope;
use super::settings::HANDSHAKE_LIMIT;
use crate::transport::Origins;

/// How long a stopping server stays to repeat its close to clients that missed it.
const LINGER: Duration = Duration::from_millis(100);

#[derive(Clone, Copy)]
pub(super) struct Limits {
    /// Handshakes in progress. Further clients are ignored, and so try again by themselves.
    pub(super) handshakes: usize,
    /// Connections, handshakes included. Further clients are refused.
    pub(super) connections: usize,
}

impl Default for Limits {
    fn default() -> Self {
        Self { handshakes: 1024, connections: 8192 }
    }
}

pub(super) struct Server {
    endpoint: Endpoint,
    scope: Arc<Scope>,
    limits: Limits,
    browsers: Option<Origins>,
    handshakes: JoinSet<Option<Opened>>,
    links: JoinSet<()>,
}

impl Server {
    pub(super) fn new(
        thread: &NetworkThread,
        socket: UdpSocket,
        config: ServerConfig,
        limits: Limits,
        browsers: Option<Origins>,
    ) -> io::Result<Self> {
        let _context = thread.handle().enter();
        let scope = Arc::new(Scope::default());
        let endpoint =
            Endpoint::new(EndpointConfig::default(), Some(config), socket, scope.clone())?;
        Ok(Self {
            endpoint,
            scope,
            limits,
            browsers,
            handshakes: JoinSet::new(),
            links: JoinSet::new(),
        })
    }

    pub(super) async fn run(mut self, arrive: mpsc::Sender<Arrival>, mut stop: Stop) {
        loop {
            // Strangers come last, so that a flood of them delays nothing else.
            tokio::select! {
                biased;
                _ = &mut stop => break,
                Some(_) = self.links.join_next() => {}
                Some(handshake) = self.handshakes.join_next() => {
                    if let Ok(Some((peer, link))) = handshake {
                        self.links.spawn(link);
                        // If the game is gone or far behind, this drops the peer, which closes it.
                        let _ = arrive.try_send(Ok(peer));
                    }
                }
                Some(incoming) = self.endpoint.accept() => self.admit(incoming),
            }
        }
        self.shut_down().await;
    }

    fn admit(&mut self, incoming: Incoming) {
        if !incoming.remote_address_validated() {
            if let Err(error) = incoming.retry() {
                error.into_incoming().ignore();
            }
        } else if self.handshakes.len() + self.links.len() >= self.limits.connections {
            incoming.refuse();
        } else if self.handshakes.len() >= self.limits.handshakes {
            incoming.ignore();
        } else if let Ok(handshake) = incoming.accept() {
            let greeting = greet(handshake, self.browsers.clone());
            self.handshakes.spawn(async { timeout(HANDSHAKE_LIMIT, greeting).await.ok()? });
        }
    }

    async fn shut_down(mut self) {
        self.endpoint.set_server_config(None);
        self.handshakes.shutdown().await;
        // The game has dropped its peers, so each link is closing, within its own time limit.
        self.links.join_all().await;
        let _ = timeout(LINGER, self.endpoint.wait_idle()).await;
        drop(self.endpoint);
        self.scope.shutdown().await;
    }
}

async fn greet(handshake: Connecting, browsers: Option<Origins>) -> Option<Opened> {
    let connection = handshake.await.ok()?;
    match browsers {
        #[cfg(feature = "browser")]
        Some(origins) if super::browser::speaks_http(&connection) => {
            let session = super::browser::Session::accept(&connection, &origins).await?;
            Some(Link::open(connection, session))
        }
        _ => Some(Link::open(connection, Native)),
    }
}
