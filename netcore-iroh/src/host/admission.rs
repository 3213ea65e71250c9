//! Takes a stranger from its first packet to an open link.
//!
//! The relay is first asked for the stranger's address. The handshake then falls under the same
//! limits for that address as one over QUIC. A stranger who is ignored tries again by itself.

use std::collections::HashSet;
use std::net::{IpAddr, Ipv6Addr};
use std::sync::Arc;
use std::time::Instant;

use iroh::EndpointId;
use iroh::endpoint::{Incoming, IncomingAddr};
use netcore::transport::__threaded::{
    AddressGroup, ConnectionLimits, FairRateLimiter, HandshakeRoom, Handshakes, InboxOverflow,
    OpenedLink, signature_limiter,
};
use tokio::task::JoinSet;

use super::standbys::Standbys;
use crate::guest_address::{AddressClient, GuestAddress};
use crate::link::{self, Connections};

/// Strangers that wait for the relay's answer. Each has a key of its own, and `netcore-service`
/// allows one address far fewer keys than this.
const MAX_QUESTIONS: usize = 512;

struct Stranger {
    incoming: Incoming,
    /// The key that it has proved to the relay.
    key: EndpointId,
    address: GuestAddress,
}

pub(super) struct Admission {
    addresses: AddressClient,
    questions: JoinSet<Stranger>,
    asked_about: HashSet<EndpointId>,
    handshakes: Handshakes,
    signatures: FairRateLimiter,
    standbys: Standbys,
    overflow: Arc<InboxOverflow>,
    /// The origin of the clock that the limits go by.
    started: Instant,
}

impl Admission {
    pub(super) fn new(
        limits: ConnectionLimits,
        addresses: AddressClient,
        overflow: Arc<InboxOverflow>,
    ) -> Self {
        Self {
            addresses,
            questions: JoinSet::new(),
            asked_about: HashSet::new(),
            handshakes: Handshakes::new(limits),
            signatures: signature_limiter(),
            standbys: Standbys::default(),
            overflow,
            started: Instant::now(),
        }
    }

    pub(super) fn consider(&mut self, incoming: Incoming) {
        // A join URL leads only to the relay. Whoever comes over UDP may have forged its address.
        let IncomingAddr::Relay { url, endpoint_id: key } = incoming.remote_addr() else {
            return incoming.ignore();
        };
        if let Some(link) = self.standbys.link_that_expects(key) {
            if let Err(unsent) = link.try_send(incoming) {
                unsent.into_inner().ignore();
            }
            return;
        }
        if self.asked_about.len() >= MAX_QUESTIONS || !self.asked_about.insert(key) {
            return incoming.ignore();
        }
        let addresses = self.addresses.clone();
        self.questions.spawn(async move {
            let address = addresses.ask(&url, key).await;
            Stranger { incoming, key, address }
        });
    }

    /// Waits for the next handshake to succeed. It is safe to cancel.
    pub(super) async fn next(&mut self) -> OpenedLink {
        loop {
            tokio::select! {
                Some(link) = self.handshakes.next() => return link,
                Some(Ok(stranger)) = self.questions.join_next() => self.admit(stranger),
                else => std::future::pending().await,
            }
        }
    }

    fn admit(&mut self, Stranger { incoming, key, address }: Stranger) {
        self.asked_about.remove(&key);
        let address = match address {
            GuestAddress::Known(address) => Some(address),
            GuestAddress::NeverTold => None,
            GuestAddress::Withheld => {
                tracing::trace!(%key, "handshake put off: the relay tells no address");
                return incoming.ignore();
            }
        };
        let group = AddressGroup::of(address.unwrap_or_else(|| stand_in_address(key)));
        let now = self.started.elapsed();
        match self.handshakes.room_for(group, now) {
            HandshakeRoom::Free if self.signatures.take(group, now) => {}
            HandshakeRoom::InPlaceOf(index) if self.signatures.take(group, now) => {
                self.handshakes.end(index);
            }
            HandshakeRoom::AddressHasTooMany => {
                tracing::trace!(?address, "handshake refused: address has too many");
                return incoming.refuse();
            }
            _ => {
                tracing::trace!(?address, "handshake put off: host is busy");
                return incoming.ignore();
            }
        }
        let Ok(handshake) = incoming.accept() else { return };
        let overflow = self.overflow.clone();
        let standbys = self.standbys.clone();
        let accepting = async move {
            let connections = Arc::new(Connections::new(handshake.await.ok()?).ok()?);
            let (peer, link) = link::open(connections.clone(), address, overflow);
            let with_standbys = async move {
                // Dropping the set ends the task.
                let mut task = JoinSet::new();
                task.spawn(async move { standbys.serve(&connections).await });
                link.await;
            };
            let opened: OpenedLink = (peer, Box::pin(with_standbys));
            Some(opened)
        };
        self.handshakes.start(group, now, accepting);
    }
}

/// Makes a key count as an address of its own, where the relay tells none.
fn stand_in_address(key: EndpointId) -> IpAddr {
    Ipv6Addr::from(std::array::from_fn::<u8, 16, _>(|index| key.as_bytes()[index])).into()
}
