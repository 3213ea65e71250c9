//! Decides which UDP datagrams a server looks at, before any is decrypted or allocated for.
//!
//! Each peer has a rate of its own, and strangers share small ones, so a flood costs its sender
//! first. Nothing here is authenticated, so nobody is disconnected for what it sees.

use std::collections::HashMap;
use std::convert::Infallible;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};
use std::{fmt, mem};

use netcore_runtime::limits::AddressGroup;
use quinn::{Connection, ConnectionId, ConnectionIdGenerator};
use quinn_proto::HashedConnectionIdGenerator;

use crate::transport::threaded::rate_limit::{Bucket, FairRateLimiter, Rate};

/// The least that QUIC lets a datagram with an Initial packet have.
const INITIAL_BYTES: usize = 1200;
/// An Initial packet may cost a server new keys and an answer: as much as this many others.
const INITIAL_WEIGHT: u32 = 16;
/// How often a peer's address is checked for a change. Until a change is seen, the peer's packets
/// count against `migrating`.
const FOLLOW_EVERY: Duration = Duration::from_millis(200);

/// An address and port, without the flow label that `SocketAddr` also compares.
type SourceAddress = (IpAddr, u16);

fn source(address: SocketAddr) -> SourceAddress {
    (address.ip(), address.port())
}

pub(crate) struct PacketFilter {
    /// Recognises the connection ids that this server made.
    ids: HashedConnectionIdGenerator,
    peer_rate: Rate,
    started: Instant,
    accounts: Mutex<FilterAccounts>,
}

struct FilterAccounts {
    peers: HashMap<SourceAddress, PeerAccount>,
    /// First packets, each of which is answered with a Retry.
    first_packets: FairRateLimiter,
    /// Packets that claim to answer a Retry.
    retry_answers: FairRateLimiter,
    /// Packets for a connection, from an address that has none.
    migrating: FairRateLimiter,
    /// The datagrams that were over a rate since the last report.
    shed: u64,
}

struct PeerAccount {
    /// An address has several connections behind a proxy, or if a program shares its socket.
    connections: u32,
    bucket: Bucket,
}

impl PacketFilter {
    /// A peer may send four times `packets_per_second`, and a little more for QUIC's own acks.
    ///
    /// The filter is this generous because netcore's connection, above the transport, disconnects
    /// a peer that is over twice the rate. It must see enough of a flood to do that soon.
    pub(crate) fn new(id_key: u64, packets_per_second: u32) -> Self {
        let peer_rate = 4 * u64::from(packets_per_second) + 200;
        Self {
            ids: HashedConnectionIdGenerator::from_key(id_key),
            peer_rate: Rate::new(peer_rate, peer_rate),
            started: Instant::now(),
            accounts: Mutex::new(FilterAccounts {
                peers: HashMap::new(),
                first_packets: FairRateLimiter::new(Rate::new(4000, 4096), Rate::new(10, 16)),
                retry_answers: FairRateLimiter::new(Rate::new(4000, 4096), Rate::new(10, 16)),
                migrating: FairRateLimiter::new(Rate::new(2000, 2048), Rate::new(100, 200)),
                shed: 0,
            }),
        }
    }

    fn accounts(&self) -> MutexGuard<'_, FilterAccounts> {
        self.accounts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn now(&self) -> Duration {
        self.started.elapsed()
    }

    /// Whether quinn should see this datagram. If so, it is charged to its sender's rate.
    pub(crate) fn lets_in(&self, from: SocketAddr, datagram: &[u8], now: Duration) -> bool {
        // These parts of a header are not encrypted: RFC 9000, section 17.
        let (is_long, is_initial, id) = match *datagram {
            [first @ 0x80..=0xff, _, _, _, _, id_len, ref rest @ ..] => {
                (true, first & 0x30 == 0, rest.get(..id_len.into()))
            }
            [0..=0x7f, ref rest @ ..] => (false, false, rest.get(..self.ids.cid_len())),
            _ => return false,
        };
        let is_ours = id.is_some_and(|id| {
            id.len() == self.ids.cid_len() && self.ids.validate(&ConnectionId::new(id)).is_ok()
        });
        let may_open = is_long && datagram.len() >= INITIAL_BYTES;
        if !is_ours && !may_open {
            return false;
        }
        let accounts = &mut *self.accounts();
        let group = AddressGroup::of(from.ip());
        let is_allowed = match accounts.peers.get_mut(&source(from)) {
            _ if !is_ours => accounts.first_packets.take(group, now),
            Some(peer) => {
                let weight = if is_initial { INITIAL_WEIGHT } else { 1 };
                peer.bucket.take(self.peer_rate.weighted(weight, peer.connections), now)
            }
            None if may_open => accounts.retry_answers.take(group, now),
            None => accounts.migrating.take(group, now),
        };
        accounts.shed += u64::from(!is_allowed);
        is_allowed
    }

    /// How many datagrams were over a rate since the last call.
    pub(crate) fn take_shed(&self) -> u64 {
        mem::take(&mut self.accounts().shed)
    }

    /// Gives a validated address a peer's rate, until the result is dropped.
    pub(crate) fn register_peer(self: &Arc<Self>, address: SocketAddr) -> PeerRegistration {
        self.accounts().enter(source(address), Bucket::default());
        PeerRegistration { filter: self.clone(), source: source(address) }
    }
}

impl fmt::Debug for PacketFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("PacketFilter").finish_non_exhaustive()
    }
}

impl FilterAccounts {
    fn enter(&mut self, source: SourceAddress, bucket: Bucket) {
        self.peers.entry(source).or_insert(PeerAccount { connections: 0, bucket }).connections += 1;
    }

    fn leave(&mut self, source: SourceAddress) -> Bucket {
        let Some(peer) = self.peers.get_mut(&source) else { return Bucket::default() };
        debug_assert!(peer.connections > 0, "an account is removed with its last connection");
        peer.connections -= 1;
        let bucket = peer.bucket;
        if peer.connections == 0 {
            self.peers.remove(&source);
        }
        bucket
    }
}

/// While this lives, the filter treats one address as a peer's.
pub(crate) struct PeerRegistration {
    filter: Arc<PacketFilter>,
    source: SourceAddress,
}

impl PeerRegistration {
    /// Moves the registration when the connection changes its address. It polls, as quinn gives no
    /// way to await that. The bucket moves too, so a peer gains no allowance by moving.
    pub(crate) async fn follow(mut self, connection: Connection) -> Infallible {
        loop {
            tokio::time::sleep(FOLLOW_EVERY).await;
            let present = source(connection.remote_address());
            if present != self.source {
                tracing::trace!(from = ?self.source, to = ?present, "peer changed its address");
                let mut accounts = self.filter.accounts();
                let bucket = accounts.leave(mem::replace(&mut self.source, present));
                accounts.enter(present, bucket);
            }
        }
    }
}

impl Drop for PeerRegistration {
    fn drop(&mut self) {
        self.filter.accounts().leave(self.source);
    }
}

#[cfg(test)]
mod tests {
    use super::*;

    const KEY: u64 = 0x5eed_5eed_5eed_5eed;

    fn short_packet() -> Vec<u8> {
        [&[0x40], &HashedConnectionIdGenerator::from_key(KEY).generate_cid()[..], &[0; 30]].concat()
    }

    fn address(number: u32) -> SocketAddr {
        (std::net::Ipv4Addr::from_bits(number), 9).into()
    }

    fn passed(filter: &PacketFilter, sources: impl Iterator<Item = u32>, datagram: &[u8]) -> usize {
        sources.filter(|&from| filter.lets_in(address(from), datagram, Duration::ZERO)).count()
    }

    #[test]
    fn strangers_and_a_flooder_spend_nothing_of_another_peers_rate() {
        let filter = Arc::new(PacketFilter::new(KEY, 200));
        let registrations = [1, 2].map(|number| filter.register_peer(address(number)));
        let packet = short_packet();
        let mut initial = vec![0; INITIAL_BYTES];
        initial[..6].copy_from_slice(&[0xc0, 0, 0, 0, 1, 20]);

        assert_eq!(passed(&filter, 10..10_000, &initial), 4096);
        assert_eq!(passed(&filter, 10..10_000, &packet), 2048);
        assert_eq!(filter.accounts().peers.len(), 2);
        assert_eq!(passed(&filter, [1; 5000].into_iter(), &packet), 1000);
        assert_eq!(passed(&filter, [2; 5000].into_iter(), &[0x40; 40]), 0);
        assert_eq!(passed(&filter, [2; 1000].into_iter(), &packet), 1000);

        drop(registrations);
        assert!(filter.accounts().peers.is_empty());
    }

    #[test]
    fn short_garbage_never_passes() {
        let filter = PacketFilter::new(KEY, 400);
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let garbage: Vec<_> = (0..rng.usize(..40)).map(|_| rng.u8(..) & rng.u8(..)).collect();
            assert!(!filter.lets_in(address(1), &garbage, Duration::ZERO));
        }
    }
}
