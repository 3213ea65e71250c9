//! Takes one socket through its handshakes: to a new connection, to the open one that it is for, or
//! to a refusal.

use std::collections::HashMap;
use std::io;
use std::net::SocketAddr;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use futures_util::{SinkExt, StreamExt};
use hex::FromHex;
use netcore_runtime::endpoints::refusal;
use netcore_runtime::limits::{AddressGroup, ConnectionLimits};
use rustls::server::ResolvesServerCert;
use tokio::net::TcpStream;
use tokio::sync::mpsc;
use tokio::time::timeout as within;
use tokio_rustls::TlsAcceptor;
use tokio_tungstenite::accept_hdr_async_with_config;
use tokio_tungstenite::tungstenite::handshake::server::{Request, Response};

use super::exchange::{Exchange, ServerDuties, message};
use super::link::{self, CLOSE_LIMIT, LinkEnd};
use super::socket::{self, HTTP_ALPN, Socket};
use super::throttle::Throttled;
use crate::transport::framing::{Frame, PATH, Refusal, Ticket, broken};
use crate::transport::quic::tls::server_config;
use crate::transport::threaded::peer::{InboxOverflow, OpenedLink};
use crate::transport::threaded::slots::ConnectionSlots;
use crate::transport::{Origins, Quic, TransportError};

/// What a client may send in a second beyond twice the game's limits: acknowledgements and framing.
const EXTRA_MESSAGES: u64 = 2000;
const EXTRA_BYTES: u64 = 128 << 10;

pub(super) struct Acceptor {
    tls: TlsAcceptor,
    slots: ConnectionSlots,
    browsers: Option<Origins>,
    /// Where each open link takes its next socket.
    links: Mutex<HashMap<Ticket, mpsc::Sender<Socket>>>,
    timeout: Duration,
    message_rate: u64,
    byte_rate: u64,
    overflow: Arc<InboxOverflow>,
}

impl Acceptor {
    pub(super) fn new(
        certificates: Arc<dyn ResolvesServerCert>,
        settings: &Quic,
        overflow: Arc<InboxOverflow>,
    ) -> io::Result<Self> {
        let mut tls = server_config(certificates)?;
        tls.alpn_protocols = vec![HTTP_ALPN.to_vec()];
        let limits = ConnectionLimits::from(&settings.limits);
        Ok(Self {
            tls: Arc::new(tls).into(),
            slots: ConnectionSlots::new(limits),
            browsers: settings.browsers.clone(),
            links: Mutex::default(),
            timeout: settings.timeout,
            message_rate: 2 * u64::from(settings.limits.packets_from_client()) + EXTRA_MESSAGES,
            byte_rate: 2 * u64::from(settings.limits.bytes_from_client()) + EXTRA_BYTES,
            overflow,
        })
    }

    fn links(&self) -> MutexGuard<'_, HashMap<Ticket, mpsc::Sender<Socket>>> {
        self.links.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns a new link. A socket that is for an open one goes to that. The caller bounds the time.
    pub(super) async fn accept(
        self: Arc<Self>,
        stream: TcpStream,
        address: SocketAddr,
    ) -> Option<OpenedLink> {
        socket::tune(&stream);
        let secured = self.tls.accept(Throttled::new(stream, Some(self.byte_rate))).await.ok()?;
        let mut asked = Err(Refusal::Version);
        #[allow(clippy::result_large_err, reason = "tungstenite chooses the callback's type")]
        let read_request = |request: &Request, response: Response| {
            asked = self.read_request(request);
            Ok(response)
        };
        let upgrade = accept_hdr_async_with_config(secured.into(), read_request, socket::config());
        let mut socket = upgrade.await.ok()?;
        match asked {
            Ok(None) => self.open(socket, address).await,
            Ok(Some(link)) => {
                // If another socket waits there already, this one is closed.
                _ = link.try_send(socket);
                None
            }
            Err(refusal) => {
                tracing::trace!(%address, ?refusal, "WebSocket refused");
                socket.send(message(&Frame::Refusal(refusal))).await.ok()?;
                socket.close(None).await.ok()?;
                _ = within(CLOSE_LIMIT, socket.next()).await;
                None
            }
        }
    }

    /// The open link that the request is for, if it is for one.
    fn read_request(&self, request: &Request) -> Result<Option<mpsc::Sender<Socket>>, Refusal> {
        if request.uri().path() != PATH {
            return Err(Refusal::Version);
        }
        // Every browser sends an origin, and a native client none.
        if let Some(origin) = request.headers().get("origin")
            && !self.browsers.as_ref().is_some_and(|allowed| allowed.allow(origin.as_bytes()))
        {
            return Err(Refusal::Origin);
        }
        let Some(query) = request.uri().query() else { return Ok(None) };
        let link =
            Ticket::from_hex(query).ok().and_then(|ticket| self.links().get(&ticket).cloned());
        link.map(Some).ok_or(Refusal::UnknownTicket)
    }

    async fn open(self: Arc<Self>, socket: Socket, address: SocketAddr) -> Option<OpenedLink> {
        let mut ticket = Ticket::default();
        getrandom::fill(&mut ticket).ok()?;
        let (sender, sockets) = mpsc::channel(1);
        self.links().insert(ticket, sender);
        let end = ServerEnd { acceptor: self.clone(), ticket, sockets };
        let (peer, link) = link::open(socket, address, end, self.timeout, self.overflow.clone());
        match self.slots.take(AddressGroup::of(address.ip())) {
            Ok(slot) => {
                let serve = async move {
                    link.await;
                    drop(slot);
                };
                Some((peer, Box::pin(serve)))
            }
            Err(limit) => {
                tracing::debug!(%address, "refused a connection: {limit}");
                peer.close(&refusal(limit));
                link.await;
                None
            }
        }
    }
}

struct ServerEnd {
    acceptor: Arc<Acceptor>,
    ticket: Ticket,
    sockets: mpsc::Receiver<Socket>,
}

impl LinkEnd for ServerEnd {
    fn duties(&self) -> Option<ServerDuties> {
        let Acceptor { message_rate, timeout, .. } = *self.acceptor;
        Some(ServerDuties { ticket: self.ticket, message_rate, timeout })
    }

    async fn next_socket(&mut self, _: &Exchange<'_>) -> Result<Socket, TransportError> {
        self.sockets.recv().await.ok_or_else(broken)
    }
}

impl Drop for ServerEnd {
    fn drop(&mut self) {
        self.acceptor.links().remove(&self.ticket);
    }
}
