//! An open link. It moves datagrams between iroh and the mailbox that the game's thread has.
//!
//! A datagram is a QUIC datagram, and a farewell is the reason of the QUIC close. An empty datagram
//! only keeps the path alive.

mod connections;
mod watched;

use std::convert::Infallible;
use std::net::IpAddr;
use std::sync::Arc;
use std::time::Duration;

use bytes::Bytes;
use iroh::endpoint::{Connection, ConnectionError, SendDatagramError, TransportErrorCode};
use netcore::prelude::Limit;
use netcore::transport::__threaded::{
    InboxOverflow, LinkEnding, Mailbox, OpenedLink, ThreadedPeer,
};
use netcore::transport::{MAX_FAREWELL_LEN, PeerIdentity, TransportError};
use tokio::sync::oneshot;
use tokio::task::JoinSet;
use tokio::time::{Instant, MissedTickBehavior, interval, sleep};

pub(crate) use self::connections::Connections;
use self::connections::FAREWELL_ON_STANDBY;
pub(crate) use self::watched::Health;
use crate::Iroh;

/// How often the path is looked at, and a link that has sent nothing sends an empty datagram. QUIC's
/// own keep-alive would go over every path, and so cost the relay for players who do not use it.
const CHECK_EVERY: Duration = Duration::from_millis(250);
/// How often a link that is held up looks whether it can go on.
const HELD_UP_CHECK_EVERY: Duration = Duration::from_millis(10);
/// How long queued datagrams may hold up a close.
const DRAIN_LIMIT: Duration = Duration::from_secs(1);

struct Link {
    connections: Arc<Connections>,
    mailbox: Arc<Mailbox>,
    /// The free space of the main connection's send buffer when it holds nothing.
    idle_space: usize,
}

/// `address` is the peer's own, if that is known.
pub(crate) fn open(
    connections: Arc<Connections>,
    address: Option<IpAddr>,
    overflow: Arc<InboxOverflow>,
) -> OpenedLink {
    let mailbox = Arc::new(Mailbox::new(overflow));
    let (sender, farewell) = oneshot::channel();
    let address = address.map(|ip| (ip, 0).into());
    let mut peer = ThreadedPeer::new(address, connections.path(), mailbox.clone(), sender);
    let main = &connections.main.connection;
    peer.identity = Some(PeerIdentity::new(format!("{}:{}", Iroh::NAME, main.remote_id())));
    let idle_space = main.datagram_send_buffer_space();
    (peer, Box::pin(Arc::new(Link { connections, mailbox, idle_space }).run(farewell)))
}

impl Link {
    fn main(&self) -> &Connection {
        &self.connections.main.connection
    }

    async fn run(self: Arc<Self>, farewell: oneshot::Receiver<Vec<u8>>) {
        // In a task of its own, a quiet standby costs nothing when the main connection has a packet.
        let mut standbys = JoinSet::new();
        standbys.spawn(self.clone().read_standbys());
        let closing = async {
            let farewell = farewell.await.unwrap_or_default();
            let deadline = Instant::now() + DRAIN_LIMIT;
            // QUIC gives no way to await this.
            while !self.is_drained() && Instant::now() < deadline {
                sleep(Duration::from_millis(1)).await;
            }
            farewell
        };
        tokio::select! {
            error = self.read(self.main()) => self.mailbox.end(to_ending(error)),
            Some(Ok(ending)) = standbys.join_next() => self.mailbox.end(ending),
            Err(error) = self.write() => self.mailbox.end(LinkEnding::Failed(error)),
            farewell = closing => self.connections.close(&farewell),
            never = self.watch_path() => match never {},
        }
    }

    async fn read(&self, connection: &Connection) -> ConnectionError {
        loop {
            // Every buffered datagram comes before the error.
            match connection.read_datagram().await {
                Ok(datagram) if datagram.is_empty() => {}
                Ok(datagram) => self.mailbox.deliver(&datagram),
                Err(error) => return error,
            }
        }
    }

    /// Standbys come and go. Only one that brings a farewell ends the link.
    async fn read_standbys(self: Arc<Self>) -> LinkEnding {
        loop {
            let standby = self.connections.next_standby().await;
            match self.read(&standby.connection).await {
                ConnectionError::ApplicationClosed(close)
                    if close.error_code == FAREWELL_ON_STANDBY =>
                {
                    return to_ending(ConnectionError::ApplicationClosed(close));
                }
                _ => self.connections.forget_standby(&standby),
            }
        }
    }

    /// While TCP holds datagrams up, the game is given no room. So it gathers no backlog, and what
    /// it sends afterwards is the newest state.
    async fn write(&self) -> Result<Infallible, TransportError> {
        let mut datagrams = Vec::new();
        let mut was_held_up = false;
        loop {
            tokio::select! {
                () = self.mailbox.take_outbox(&mut datagrams) => self.send(&mut datagrams).await?,
                () = sleep(HELD_UP_CHECK_EVERY), if was_held_up => {}
            }
            let is_held_up = self.connections.is_held_up();
            if is_held_up != was_held_up {
                tracing::trace!(is_held_up, "the room of a relayed link changes");
                self.mailbox.set_window(if is_held_up { 0 } else { usize::MAX });
                was_held_up = is_held_up;
            }
        }
    }

    async fn send(&self, datagrams: &mut Vec<Bytes>) -> Result<(), TransportError> {
        let standby = self.connections.before_sending();
        for datagram in datagrams.drain(..) {
            let sent = match &standby {
                None => self.main().send_datagram_wait(datagram).await,
                // Neither may hold up the other, so a full buffer drops its oldest datagram.
                Some(standby) => {
                    _ = standby.connection.send_datagram(datagram.clone());
                    self.main().send_datagram(datagram)
                }
            };
            match sent {
                // `read` reports a lost connection, once it has delivered the rest.
                Ok(()) | Err(SendDatagramError::ConnectionLost(_)) => self.mailbox.count_sent(),
                Err(error) => return Err(TransportError::Other(error.to_string())),
            }
        }
        Ok(())
    }

    async fn watch_path(&self) -> Infallible {
        let mut checks = interval(CHECK_EVERY);
        checks.set_missed_tick_behavior(MissedTickBehavior::Delay);
        let mut sent_before = 0;
        loop {
            checks.tick().await;
            self.mailbox.set_path(self.connections.path());
            let sent = self.main().stats().frame_tx.datagram;
            if sent == sent_before && self.is_drained() {
                self.connections.main.before_sending();
                _ = self.main().send_datagram(Bytes::new());
                sent_before = sent + 1;
            } else {
                sent_before = sent;
            }
        }
    }

    fn is_drained(&self) -> bool {
        // Until the host confirms the handshake, QUIC strips the farewell from a guest's close.
        let is_confirmed =
            self.main().side().is_server() || self.main().stats().frame_rx.handshake_done > 0;
        is_confirmed
            && self.mailbox.unsent() == 0
            && self.main().datagram_send_buffer_space() == self.idle_space
    }
}

fn to_ending(error: ConnectionError) -> LinkEnding {
    match error {
        ConnectionError::ApplicationClosed(mut close) => {
            close.reason.truncate(MAX_FAREWELL_LEN);
            LinkEnding::Closed(close.reason)
        }
        error => LinkEnding::Failed(to_transport_error(error)),
    }
}

pub(crate) fn to_transport_error(error: ConnectionError) -> TransportError {
    match error {
        ConnectionError::TimedOut => TransportError::TimedOut,
        // A refusal cannot carry a reason, so a host refuses for this one limit only.
        ConnectionError::ConnectionClosed(close)
            if close.error_code == TransportErrorCode::CONNECTION_REFUSED =>
        {
            TransportError::OverLimit(Limit::JoiningPerAddress)
        }
        // The host gave up on the handshake.
        ConnectionError::ConnectionClosed(close)
            if close.error_code == TransportErrorCode::APPLICATION_ERROR =>
        {
            TransportError::Refused
        }
        // The text may quote the peer.
        other => TransportError::Other(other.to_string().escape_debug().take(200).collect()),
    }
}
