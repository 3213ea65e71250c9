//! Reaches a server: at first, and again whenever the socket has stalled or broken.

use std::io;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use futures_util::StreamExt;
use netcore_runtime::url::Url;
use rustls::pki_types::ServerName;
use tokio::net::TcpStream;
use tokio::time::{sleep, timeout as within};
use tokio_rustls::TlsConnector;
use tokio_tungstenite::client_async_with_config;
use tokio_tungstenite::tungstenite::Message;

use super::exchange::{Exchange, ServerDuties};
use super::link::{self, LinkEnd};
use super::socket::{self, HTTP_ALPN, Socket};
use super::throttle::Throttled;
use crate::transport::framing::{Frame, Ticket, broken, malformed, request_target, stall_after};
use crate::transport::quic::tls::client_config;
use crate::transport::quic::tls::verifier::{SERVER_NAME, WRONG_KEY};
use crate::transport::threaded::TaskContext;
use crate::transport::threaded::handshakes::HANDSHAKE_LIMIT;
use crate::transport::threaded::resolve::addresses_of;
use crate::transport::threaded::tcp::{TRY_LIMIT, connect_soonest};
use crate::transport::{TransportError, unreachable};

/// How many of a name's addresses are tried.
const MAX_ADDRESSES: usize = 16;
/// The time between two tries to reach a server, and to reach it again.
const FIRST_TRIES_EVERY: Duration = Duration::from_millis(250);
const LATER_TRIES_EVERY: Duration = Duration::from_millis(100);
/// The pause after a handshake that the server has cut short, as a busy one does.
const BUSY_PAUSE: Duration = Duration::from_millis(500);

enum HandshakeFailure {
    /// Another try may work.
    CutShort(String),
    Refused(TransportError),
}

pub(super) struct Dialer {
    url: Url,
    tls: TlsConnector,
    timeout: Duration,
}

impl Dialer {
    pub(super) fn new(url: Url, timeout: Duration) -> io::Result<Self> {
        let mut tls = client_config(url.key())?;
        tls.alpn_protocols.push(HTTP_ALPN.to_vec());
        Ok(Self { url, tls: Arc::new(tls).into(), timeout })
    }

    /// A client's task: connects, reports the outcome, and then serves the link.
    pub(super) async fn run(self, context: TaskContext) {
        let TaskContext { arrive, overflow, stop, .. } = context;
        let outcome = tokio::select! {
            outcome = self.reach() => outcome,
            _ = stop => return,
        };
        match outcome {
            Ok((socket, address, ticket)) => {
                let timeout = self.timeout;
                let end = ClientEnd { dialer: self, address, ticket };
                let (peer, link) = link::open(socket, address, end, timeout, overflow);
                // Sending fails only if the game is gone. That drops the peer, which closes the link.
                drop(arrive.try_send(Ok(peer)));
                link.await;
            }
            Err(error) => drop(arrive.try_send(Err(error))),
        }
    }

    async fn reach(&self) -> Result<(Socket, SocketAddr, Ticket), TransportError> {
        let mut addresses = addresses_of(&self.url, self.timeout).await?;
        addresses.truncate(MAX_ADDRESSES);
        let failure = |cause: &str| unreachable(&self.url, format!("over WebSocket, {cause}"));
        let mut last_cause = String::from("no answer came in time");
        let tries = async {
            loop {
                let connected = connect_soonest(&addresses, FIRST_TRIES_EVERY).await;
                let (stream, address) = connected.map_err(|error| failure(&error.to_string()))?;
                match self.handshake(stream, None).await {
                    Ok((socket, ticket)) => return Ok((socket, address, ticket)),
                    Err(HandshakeFailure::Refused(error)) => return Err(error),
                    Err(HandshakeFailure::CutShort(cause)) => last_cause = cause,
                }
                sleep(BUSY_PAUSE).await;
            }
        };
        let outcome = within(self.timeout.min(HANDSHAKE_LIMIT), tries).await;
        outcome.unwrap_or_else(|_| Err(failure(&last_cause)))
    }

    async fn handshake(
        &self,
        stream: TcpStream,
        ticket: Option<Ticket>,
    ) -> Result<(Socket, Ticket), HandshakeFailure> {
        socket::tune(&stream);
        // The name is for any router on the way. The server is checked by its key alone.
        let name = ServerName::try_from(self.url.host().to_owned());
        let name = name.or_else(|_| ServerName::try_from(SERVER_NAME)).map_err(cut_short)?;
        let secured = self.tls.connect(name, Throttled::new(stream, None)).await;
        let secured = secured.map_err(|error| match is_wrong_key(&error) {
            true => HandshakeFailure::Refused(TransportError::WrongKey),
            false => cut_short(error),
        })?;
        let request = format!("wss://{}{}", self.url.authority(), request_target(ticket));
        let upgraded = client_async_with_config(request, secured.into(), socket::config()).await;
        let (mut socket, _) = upgraded.map_err(cut_short)?;
        let first = socket.next().await.transpose().map_err(cut_short)?;
        match Frame::read(&first.map(Message::into_data).unwrap_or_default()) {
            Some(Frame::Welcome(ticket)) => Ok((socket, ticket)),
            Some(Frame::Refusal(why)) => {
                Err(HandshakeFailure::Refused(why.to_error(String::new())))
            }
            _ => Err(HandshakeFailure::Refused(malformed())),
        }
    }
}

fn cut_short(error: impl ToString) -> HandshakeFailure {
    // The text may quote the peer.
    let cause: String = error.to_string().escape_debug().take(200).collect();
    HandshakeFailure::CutShort(format!("the handshake failed ({cause})"))
}

fn is_wrong_key(error: &io::Error) -> bool {
    let inner = error.get_ref().and_then(|inner| inner.downcast_ref::<rustls::Error>());
    inner == Some(&WRONG_KEY.into())
}

struct ClientEnd {
    dialer: Dialer,
    address: SocketAddr,
    ticket: Ticket,
}

impl LinkEnd for ClientEnd {
    fn duties(&self) -> Option<ServerDuties> {
        None
    }

    async fn next_socket(&mut self, present: &Exchange<'_>) -> Result<Socket, TransportError> {
        let until_stalled_is = async |wanted: bool| {
            while present.is_stalled() != wanted {
                sleep(LATER_TRIES_EVERY).await;
            }
        };
        // Each direction of TCP backs off by itself. A few messages from the server do not show that
        // it hears this end again, so the tries go on until the messages have lasted.
        let until_recovered = async || {
            while present.is_stalled() {
                until_stalled_is(false).await;
                sleep(2 * stall_after(present.round_trip())).await;
            }
        };
        let addresses = [self.address];
        loop {
            until_stalled_is(true).await;
            let connected = tokio::select! {
                connected = connect_soonest(&addresses, LATER_TRIES_EVERY) => connected,
                () = until_recovered() => continue,
            };
            let stream = match connected {
                Ok((stream, _)) => stream,
                Err(_) if present.is_broken() => return Err(broken()),
                Err(_) => {
                    sleep(LATER_TRIES_EVERY).await;
                    continue;
                }
            };
            // It is finished even if the old socket comes back, as the server may have moved on.
            let patience = (TRY_LIMIT + present.round_trip() * 4).min(HANDSHAKE_LIMIT);
            match within(patience, self.dialer.handshake(stream, Some(self.ticket))).await {
                Ok(Ok((socket, _))) => return Ok(socket),
                Ok(Err(HandshakeFailure::Refused(error))) => return Err(error),
                Ok(Err(HandshakeFailure::CutShort(_))) => sleep(LATER_TRIES_EVERY).await,
                Err(_timed_out) => {}
            }
        }
    }
}
