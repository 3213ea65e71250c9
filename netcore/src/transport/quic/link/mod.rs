//! An open connection. This file is the network thread's end of it, which moves datagrams between
//! quinn and the mailbox.
//!
//! A close, from either side, takes effect only after the datagrams that came before it.
//!
//! `browser` has the [`Dialect`] of browsers, which is WebTransport.

#[cfg(feature = "browser")]
pub(super) mod browser;

use std::convert::Infallible;
use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use netcore_runtime::limits::Limit;
use quinn::{Connection, ConnectionError, SendDatagramError, TransportErrorCode, VarInt};
use tokio::sync::oneshot;
use tokio::time::{Instant, sleep};

use super::tls::verifier;
use crate::transport::threaded::peer::{
    InboxOverflow, LinkEnding, Mailbox, OpenedLink, ThreadedPeer,
};
use crate::transport::{MAX_FAREWELL_LEN, NetworkPath, TransportError};

/// How long queued datagrams may hold up a close.
const DRAIN_LIMIT: Duration = Duration::from_secs(1);
/// How long the close packet may take to reach the socket.
const CLOSE_LIMIT: Duration = Duration::from_millis(100);

/// How datagrams and farewells are put on a QUIC connection.
pub(super) trait Dialect: Send + Sync + 'static {
    const PATH: NetworkPath;

    /// Delivers datagrams until the peer is gone.
    fn read(
        &self,
        connection: &Connection,
        mailbox: &Mailbox,
    ) -> impl Future<Output = LinkEnding> + Send;

    fn write(
        &self,
        connection: &Connection,
        datagram: Bytes,
    ) -> impl Future<Output = Result<(), SendDatagramError>> + Send;

    /// Sends the farewell, and returns once the connection is closed.
    fn close(&self, connection: &Connection, farewell: &[u8]) -> impl Future<Output = ()> + Send;
}

/// The dialect between native programs: a datagram is a QUIC datagram, and a farewell is the reason
/// of the QUIC close.
pub(super) struct NativeDialect;

impl Dialect for NativeDialect {
    const PATH: NetworkPath = NetworkPath::direct("quic");

    async fn read(&self, connection: &Connection, mailbox: &Mailbox) -> LinkEnding {
        loop {
            // quinn hands over every buffered datagram before it reports an error.
            match connection.read_datagram().await {
                Ok(datagram) => mailbox.deliver(&datagram),
                Err(ConnectionError::ApplicationClosed(mut close)) => {
                    close.reason.truncate(MAX_FAREWELL_LEN);
                    return LinkEnding::Closed(close.reason);
                }
                Err(error) => return LinkEnding::Failed(to_transport_error(error)),
            }
        }
    }

    async fn write(
        &self,
        connection: &Connection,
        datagram: Bytes,
    ) -> Result<(), SendDatagramError> {
        connection.send_datagram_wait(datagram).await
    }

    async fn close(&self, connection: &Connection, farewell: &[u8]) {
        hang_up(connection, 0, farewell).await;
    }
}

pub(super) struct QuicLink<D> {
    connection: Connection,
    dialect: D,
    mailbox: Arc<Mailbox>,
    /// The free space of quinn's send buffer when it holds nothing.
    idle_space: usize,
}

impl<D: Dialect> QuicLink<D> {
    pub(super) fn open(
        connection: Connection,
        address: SocketAddr,
        dialect: D,
        overflow: Arc<InboxOverflow>,
    ) -> OpenedLink {
        let mailbox = Arc::new(Mailbox::new(overflow));
        let (sender, farewell) = oneshot::channel();
        let peer = ThreadedPeer::new(Some(address), D::PATH, mailbox.clone(), sender);
        let idle_space = connection.datagram_send_buffer_space();
        (peer, Box::pin(QuicLink { connection, dialect, mailbox, idle_space }.run(farewell)))
    }

    async fn run(self, farewell: oneshot::Receiver<Vec<u8>>) {
        let closing = async {
            let farewell = farewell.await.unwrap_or_default();
            wait_until(DRAIN_LIMIT, || self.is_drained()).await;
            farewell
        };
        tokio::select! {
            ending = self.dialect.read(&self.connection, &self.mailbox) => self.mailbox.end(ending),
            Err(error) = self.write() => self.mailbox.end(LinkEnding::Failed(error)),
            farewell = closing => self.dialect.close(&self.connection, &farewell).await,
        }
    }

    async fn write(&self) -> Result<Infallible, TransportError> {
        let mut datagrams = Vec::new();
        loop {
            self.mailbox.take_outbox(&mut datagrams).await;
            for datagram in datagrams.drain(..) {
                match self.dialect.write(&self.connection, datagram).await {
                    // `read` reports a lost connection, once it has delivered the rest.
                    Ok(()) | Err(SendDatagramError::ConnectionLost(_)) => self.mailbox.count_sent(),
                    Err(error) => return Err(TransportError::Other(error.to_string())),
                }
            }
        }
    }

    fn is_drained(&self) -> bool {
        // Until the server confirms the handshake, QUIC strips the farewell from a client's close.
        let confirmed = self.connection.side().is_server()
            || self.connection.stats().frame_rx.handshake_done > 0;
        confirmed
            && self.mailbox.unsent() == 0
            && self.connection.datagram_send_buffer_space() == self.idle_space
    }
}

/// Closes, and waits until the packet that says so has left.
pub(super) async fn hang_up(connection: &Connection, code: u32, reason: &[u8]) {
    let packets_sent = || connection.stats().udp_tx.datagrams;
    let before = packets_sent();
    connection.close(VarInt::from_u32(code), reason);
    wait_until(CLOSE_LIMIT, || packets_sent() > before).await;
}

/// Polls, for the states that quinn gives no way to await.
async fn wait_until(limit: Duration, done: impl Fn() -> bool) {
    let deadline = Instant::now() + limit;
    while !done() && Instant::now() < deadline {
        sleep(Duration::from_millis(1)).await;
    }
}

/// Turns quinn's error into ours.
pub(super) fn to_transport_error(error: ConnectionError) -> TransportError {
    match error {
        ConnectionError::TimedOut => TransportError::TimedOut,
        ConnectionError::TransportError(fault) if fault.code == verifier::wrong_key_code() => {
            TransportError::WrongKey
        }
        // A refusal cannot carry a reason, so our servers refuse for this one limit only.
        ConnectionError::ConnectionClosed(close)
            if close.error_code == TransportErrorCode::CONNECTION_REFUSED =>
        {
            TransportError::OverLimit(Limit::JoiningPerAddress)
        }
        // The server gave up on the handshake.
        ConnectionError::ConnectionClosed(close)
            if close.error_code == TransportErrorCode::APPLICATION_ERROR =>
        {
            TransportError::Refused
        }
        // The text may quote the peer.
        other => TransportError::Other(other.to_string().escape_debug().take(200).collect()),
    }
}
