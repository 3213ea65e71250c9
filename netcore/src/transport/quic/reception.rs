//! Takes one validated client from its handshake to a seat, or to a refusal that names the limit.

use std::net::SocketAddr;
use std::sync::Arc;

use netcore_runtime::endpoints::refusal;
use netcore_runtime::limits::AddressGroup;
use quinn::{Connecting, Connection};

use super::link::{Link, Native, Opened};
use super::peer::Overflow;
use super::screen::Pass;
use super::seats::Seats;
use crate::transport::Origins;

pub(super) struct Reception {
    pub(super) seats: Seats,
    pub(super) browsers: Option<Origins>,
    pub(super) overflow: Arc<Overflow>,
}

impl Reception {
    /// `address` is the one that answered the Retry. The connection's own may be forged by the time
    /// that the handshake ends, as quinn reports a new address before it has validated that.
    pub(super) async fn greet(
        self: Arc<Self>,
        handshake: Connecting,
        address: SocketAddr,
        pass: Pass,
    ) -> Option<Opened> {
        let connection = handshake.await.ok()?;
        let (peer, link) = self.open(connection.clone(), address).await?;
        match self.seats.take(AddressGroup::of(address.ip())) {
            Ok(seat) => {
                let seated = async move {
                    let _seat = seat;
                    tokio::select! {
                        () = link => {}
                        never = pass.follow(connection) => match never {},
                    }
                };
                Some((peer, Box::pin(seated)))
            }
            Err(limit) => {
                tracing::debug!(%address, "refused a connection: {limit}");
                peer.close(&refusal(limit));
                link.await;
                None
            }
        }
    }

    async fn open(&self, connection: Connection, address: SocketAddr) -> Option<Opened> {
        let overflow = self.overflow.clone();
        match &self.browsers {
            #[cfg(feature = "browser")]
            Some(origins) if super::browser::speaks_http(&connection) => {
                let session = super::browser::Session::accept(&connection, origins).await?;
                Some(Link::open(connection, address, session, overflow))
            }
            _ => Some(Link::open(connection, address, Native, overflow)),
        }
    }
}
