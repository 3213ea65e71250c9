//! A browser's connection to a server: HTTP/3 with one WebTransport session, for datagrams alone.
//!
//! The browser's own control streams are never read, as nothing here depends on them. Flow control
//! bounds what they hold.

use std::time::Duration;

use bytes::Bytes;
use quinn::crypto::rustls::HandshakeData;
use quinn::{Connection, ConnectionError, RecvStream, SendDatagramError, SendStream};
use tokio::io::AsyncReadExt;
use tokio::sync::Mutex;
use tokio::time::timeout;
use web_transport_proto::{
    Capsule, ConnectRequest, ConnectResponse, Frame, Http3CapsuleReader, Settings, VarInt,
};

use super::{Dialect, hang_up, to_transport_error};
use crate::transport::threaded::peer::{LinkEnding, Mailbox};
use crate::transport::webtransport::halves::{Joiner, Splitter};
use crate::transport::webtransport::{PATH, code, farewell};
use crate::transport::{NetworkPath, Origins, TransportError};

pub(crate) const HTTP_ALPN: &[u8] = b"h3";
const HTTP_NO_ERROR: u32 = 0x100;
/// Each datagram starts with its session's number. Ours is the connection's first.
const SESSION_NUMBER: &[u8] = &[0];
/// The most that is read of the request, and of the stream after it.
const STREAM_LIMIT: u64 = 32 << 10;
/// How long a browser has to answer a close. Hanging up sooner would hide the reason from the page.
const ANSWER_LIMIT: Duration = Duration::from_secs(1);

pub(crate) fn speaks_http(connection: &Connection) -> bool {
    let data = connection.handshake_data().and_then(|data| data.downcast::<HandshakeData>().ok());
    data.is_some_and(|data| data.protocol.as_deref() == Some(HTTP_ALPN))
}

/// Runs `work` while no link reads the datagrams, and discards them so they do not pile up in quinn.
async fn discarding_datagrams<T>(connection: &Connection, work: impl Future<Output = T>) -> T {
    let discard = async {
        while connection.read_datagram().await.is_ok() {}
        std::future::pending().await
    };
    tokio::select! {
        biased;
        outcome = work => outcome,
        never = discard => never,
    }
}

pub(crate) struct BrowserSession {
    /// Kept open, as closing the control stream would end HTTP/3.
    _control: SendStream,
    request: Mutex<RecvStream>,
    response: Mutex<SendStream>,
    splitter: Mutex<Splitter>,
}

impl BrowserSession {
    /// Answers the browser's request. The caller bounds the time that this takes.
    pub(crate) async fn accept(connection: &Connection, origins: &Origins) -> Option<Self> {
        discarding_datagrams(connection, Self::answer(connection, origins)).await
    }

    async fn answer(connection: &Connection, origins: &Origins) -> Option<Self> {
        let mut control = connection.open_uni().await.ok()?;
        let mut settings = Settings::default();
        settings.enable_webtransport(1);
        settings.write(&mut control).await.ok()?;

        let (mut response, mut request) = connection.accept_bi().await.ok()?;
        let asked = ConnectRequest::read(&mut (&mut request).take(STREAM_LIMIT)).await.ok()?;
        // A page is never told an HTTP status, so a refusal is a session that closes at once.
        ConnectResponse::OK.write(&mut response).await.ok()?;
        let session = Self {
            _control: control,
            request: request.into(),
            response: response.into(),
            splitter: Mutex::default(),
        };

        let origin = asked.headers.get("origin").map_or(&[][..], |origin| origin.as_bytes());
        let refusal = if asked.url.path() != PATH {
            code::VERSION
        } else if !origins.allow(origin) {
            code::ORIGIN
        } else {
            return Some(session);
        };
        tracing::trace!(code = refusal, "browser session refused");
        session.end(connection, refusal, String::new()).await;
        None
    }

    /// Closes the session, and then the connection if the browser does not close it in time.
    async fn end(&self, connection: &Connection, code: u32, reason: String) {
        let mut capsule = Vec::new();
        let mut frame = Vec::new();
        Capsule::CloseWebTransportSession { code, reason }.encode(&mut capsule);
        Frame::DATA.encode(&mut frame);
        VarInt::from_u32(capsule.len() as u32).encode(&mut frame);
        frame.append(&mut capsule);
        let told = async {
            let mut response = self.response.lock().await;
            response.write_all(&frame).await.ok()?;
            response.finish().ok()?;
            Some(connection.closed().await)
        };
        if !matches!(timeout(ANSWER_LIMIT, told).await, Ok(Some(_))) {
            hang_up(connection, HTTP_NO_ERROR, &[]).await;
        }
    }

    /// Waits until the browser ends the session.
    async fn ending(&self, connection: &Connection) -> LinkEnding {
        let mut request = self.request.lock().await;
        let mut capsules = Http3CapsuleReader::new((&mut *request).take(STREAM_LIMIT));
        while let Ok(Some(capsule)) = capsules.read().await {
            if let Capsule::CloseWebTransportSession { reason, .. } = capsule
                && let Some(farewell) = farewell::from_reason(&reason)
            {
                return LinkEnding::Closed(farewell.into());
            }
        }
        // Without a farewell, it is the browser that closes, for a page that is gone.
        LinkEnding::Failed(match connection.close_reason() {
            None
            | Some(ConnectionError::ApplicationClosed(_) | ConnectionError::ConnectionClosed(_)) => {
                TransportError::PageClosed
            }
            Some(error) => to_transport_error(error),
        })
    }
}

impl Dialect for BrowserSession {
    const PATH: NetworkPath = NetworkPath::direct("webtransport");

    async fn read(&self, connection: &Connection, mailbox: &Mailbox) -> LinkEnding {
        let deliver = async {
            let mut joiner = Joiner::default();
            while let Ok(piece) = connection.read_datagram().await {
                let piece = piece.strip_prefix(SESSION_NUMBER).unwrap_or_default();
                if let Some(datagram) = joiner.join(piece) {
                    mailbox.deliver(datagram);
                }
            }
            std::future::pending().await
        };
        let ending = tokio::select! {
            biased;
            never = deliver => never,
            ending = self.ending(connection) => ending,
        };
        connection.close(HTTP_NO_ERROR.into(), &[]);
        ending
    }

    async fn write(
        &self,
        connection: &Connection,
        datagram: Bytes,
    ) -> Result<(), SendDatagramError> {
        let limit = connection.max_datagram_size().ok_or(SendDatagramError::UnsupportedByPeer)?;
        let pieces = self.splitter.lock().await.split(SESSION_NUMBER, &datagram, limit);
        for piece in pieces {
            connection.send_datagram_wait(piece.into()).await?;
        }
        Ok(())
    }

    async fn close(&self, connection: &Connection, farewell: &[u8]) {
        let ending = self.end(connection, code::FAREWELL, farewell::to_reason(farewell));
        discarding_datagrams(connection, ending).await;
    }
}
