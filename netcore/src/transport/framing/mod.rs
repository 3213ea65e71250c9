//! What the two ends of a WebSocket agree on, to carry datagrams. A page compiles this too.
//!
//! TCP delivers everything, in order. Left alone, it would queue seconds of old state behind one lost
//! segment, and its retries would back off for long after the link is back. So:
//!
//! - The receiver acknowledges each batch of datagrams, and the sender stops while an acknowledgement
//!   is overdue (`window`). That bounds every queue on the way, those of proxies too.
//! - A client that hears nothing opens a new socket, and shows its ticket to go on with the same
//!   connection. What was in the old socket is lost, as datagrams may be.
//!
//! Each binary message starts with its kind:
//!
//! ```text
//! 0  batch     datagrams, each behind its length in 2 bytes; none in a heartbeat
//! 1  ack       how many batches this socket has brought, in 4 bytes that wrap
//! 2  farewell  its bytes
//! 3  welcome   the ticket; a server's first message on each socket
//! 4  refusal   why, in 1 byte; in the place of the welcome
//! ```

mod window;

use std::time::Duration;

pub(crate) use self::window::SendWindow;
use super::{MAX_DATAGRAM_LEN, MAX_FAREWELL_LEN, NetworkPath, TransportError};

pub(crate) const NETWORK_PATH: NetworkPath = NetworkPath::direct("websocket");
/// The path of the request. It names the version of everything in this module.
pub(crate) const PATH: &str = "/netcore/ws/1";
/// The most datagrams in a batch.
pub(crate) const BATCH_DATAGRAMS: usize = 14;
pub(crate) const MAX_MESSAGE_LEN: usize = 1 + BATCH_DATAGRAMS * (2 + MAX_DATAGRAM_LEN);
/// The WebSocket close code of a socket that is given up for another.
pub(crate) const REPLACED: u16 = 4000;
/// A server with nothing to send sends an empty batch this often.
pub(crate) const HEARTBEAT: Duration = Duration::from_millis(100);

const BATCH: u8 = 0;
const ACK: u8 = 1;
const FAREWELL: u8 = 2;
const WELCOME: u8 = 3;
const REFUSAL: u8 = 4;

/// The secret by which a new socket takes over a connection.
pub(crate) type Ticket = [u8; 16];

/// The path and the query to ask for.
pub(crate) fn request_target(ticket: Option<Ticket>) -> String {
    ticket.map_or(PATH.into(), |ticket| format!("{PATH}?{}", hex::encode(ticket)))
}

/// How long a client hears nothing before it opens a new socket. TCP's first retry comes sooner.
pub(crate) fn stall_after(round_trip: Duration) -> Duration {
    4 * HEARTBEAT + 2 * round_trip
}

/// Why a server turns a socket away. A page is never told an HTTP status, so this is a message.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(crate) enum Refusal {
    Version = 0,
    Origin = 1,
    UnknownTicket = 2,
}

impl Refusal {
    /// `origin` is the page's, if this is one.
    pub(crate) fn to_error(self, origin: String) -> TransportError {
        match self {
            Self::Version => TransportError::Other(
                "the client and the server have different versions of netcore".into(),
            ),
            Self::Origin => TransportError::OriginRefused(origin),
            Self::UnknownTicket => TransportError::Other(
                "the link was down, and the server has closed the connection meanwhile".into(),
            ),
        }
    }
}

pub(crate) fn malformed() -> TransportError {
    TransportError::Other("the peer sent a WebSocket message that is not netcore's".into())
}

pub(crate) fn broken() -> TransportError {
    TransportError::Other("the WebSocket broke, and no new one took its place".into())
}

#[derive(Debug, Clone, PartialEq, Eq)]
pub(crate) enum Frame<'a> {
    Batch(Vec<&'a [u8]>),
    Ack(u32),
    Farewell(&'a [u8]),
    Welcome(Ticket),
    Refusal(Refusal),
}

impl<'a> Frame<'a> {
    pub(crate) fn read(message: &'a [u8]) -> Option<Self> {
        let (&kind, rest) = message.split_first().filter(|_| message.len() <= MAX_MESSAGE_LEN)?;
        Some(match (kind, rest) {
            (BATCH, _) => Self::Batch(read_batch(rest)?),
            (ACK, _) => Self::Ack(u32::from_le_bytes(rest.try_into().ok()?)),
            (FAREWELL, _) if rest.len() <= MAX_FAREWELL_LEN => Self::Farewell(rest),
            (WELCOME, _) => Self::Welcome(rest.try_into().ok()?),
            (REFUSAL, [0]) => Self::Refusal(Refusal::Version),
            (REFUSAL, [1]) => Self::Refusal(Refusal::Origin),
            (REFUSAL, [2]) => Self::Refusal(Refusal::UnknownTicket),
            _ => return None,
        })
    }

    pub(crate) fn write(&self) -> Vec<u8> {
        match self {
            Self::Batch(datagrams) => {
                debug_assert!(datagrams.len() <= BATCH_DATAGRAMS, "a batch fits a message");
                let mut message = vec![BATCH];
                for datagram in datagrams {
                    message.extend_from_slice(&(datagram.len() as u16).to_le_bytes());
                    message.extend_from_slice(datagram);
                }
                message
            }
            Self::Ack(count) => [&[ACK], &count.to_le_bytes()[..]].concat(),
            Self::Farewell(bytes) => {
                [&[FAREWELL], &bytes[..bytes.len().min(MAX_FAREWELL_LEN)]].concat()
            }
            Self::Welcome(ticket) => [&[WELCOME], &ticket[..]].concat(),
            Self::Refusal(refusal) => vec![REFUSAL, *refusal as u8],
        }
    }
}

fn read_batch(mut rest: &[u8]) -> Option<Vec<&[u8]>> {
    let mut datagrams = Vec::new();
    while !rest.is_empty() {
        let (&len, after) = rest.split_first_chunk()?;
        let (datagram, after) = after.split_at_checked(u16::from_le_bytes(len).into())?;
        if datagram.len() > MAX_DATAGRAM_LEN || datagrams.len() == BATCH_DATAGRAMS {
            return None;
        }
        datagrams.push(datagram);
        rest = after;
    }
    Some(datagrams)
}
