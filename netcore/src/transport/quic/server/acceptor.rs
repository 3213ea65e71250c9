//! Takes one validated client from its handshake to a connection slot, or to a refusal that names the limit.

use std::net::SocketAddr;
use std::sync::Arc;

use netcore_runtime::endpoints::refusal;
use netcore_runtime::limits::AddressGroup;
use quinn::{Connecting, Connection};

use crate::transport::Origins;
use crate::transport::quic::link::{NativeDialect, QuicLink};
use crate::transport::quic::socket::filter::PeerRegistration;
use crate::transport::threaded::peer::{InboxOverflow, OpenedLink};
use crate::transport::threaded::slots::ConnectionSlots;

pub(super) struct Acceptor {
    pub(super) slots: ConnectionSlots,
    pub(super) browsers: Option<Origins>,
    pub(super) overflow: Arc<InboxOverflow>,
}

impl Acceptor {
    /// Finishes the handshake, and opens the link if there is a slot for it.
    ///
    /// `address` is the one that answered the Retry, so it is genuine. The connection's own address
    /// may be forged by the end of the handshake, as quinn reports a new one before validating it.
    pub(super) async fn accept(
        self: Arc<Self>,
        handshake: Connecting,
        address: SocketAddr,
        registration: PeerRegistration,
    ) -> Option<OpenedLink> {
        let connection = handshake.await.ok()?;
        let (peer, link) = self.open(connection.clone(), address).await?;
        match self.slots.take(AddressGroup::of(address.ip())) {
            Ok(slot) => {
                let serve = async move {
                    // The slot stays taken for as long as this task runs.
                    let _slot = slot;
                    tokio::select! {
                        () = link => {}
                        never = registration.follow(connection) => match never {},
                    }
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

    async fn open(&self, connection: Connection, address: SocketAddr) -> Option<OpenedLink> {
        let overflow = self.overflow.clone();
        match &self.browsers {
            #[cfg(feature = "browser")]
            Some(origins) if crate::transport::quic::link::browser::speaks_http(&connection) => {
                let session = crate::transport::quic::link::browser::BrowserSession::accept(
                    &connection,
                    origins,
                )
                .await?;
                Some(QuicLink::open(connection, address, session, overflow))
            }
            _ => Some(QuicLink::open(connection, address, NativeDialect, overflow)),
        }
    }
}
