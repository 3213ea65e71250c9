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

use super::ration::{Bucket, Rate, Ration};

/// The least that QUIC lets a datagram with an Initial packet have.
const INITIAL_BYTES: usize = 1200;
/// An Initial packet may cost a server new keys and an answer: as much as this many others.
const INITIAL_WEIGHT: u32 = 16;
/// How soon a peer's rate follows it to a new address. Until then it is one of the `movers`.
const FOLLOW_EVERY: Duration = Duration::from_millis(200);

/// An address and port, without the flow label that `SocketAddr` also compares.
type Source = (IpAddr, u16);

fn source(address: SocketAddr) -> Source {
    (address.ip(), address.port())
}

pub(crate) struct PacketFilter {
    /// Tells the connection ids that this server made.
    ids: HashedConnectionIdGenerator,
    peer_rate: Rate,
    started: Instant,
    accounts: Mutex<Accounts>,
}

struct Accounts {
    peers: HashMap<Source, PeerAccount>,
    /// First packets, each of which is answered with a Retry.
    knocks: Ration,
    /// Packets that claim to answer a Retry.
    answers: Ration,
    /// Packets for a connection, from an address that has none.
    movers: Ration,
    shed: u64,
}

struct PeerAccount {
    /// More than one behind a proxy, or in a program that shares a socket.
    connections: u32,
    bucket: Bucket,
}

impl PacketFilter {
    /// A peer gets four times `packets_per_second`, and a little for QUIC's acknowledgements. The
    /// connection above refuses only what is over twice the rate, and must see enough to do so soon.
    pub(crate) fn new(id_key: u64, packets_per_second: u32) -> Self {
        let peer_rate = 4 * u64::from(packets_per_second) + 200;
        Self {
            ids: HashedConnectionIdGenerator::from_key(id_key),
            peer_rate: Rate::new(peer_rate, peer_rate),
            started: Instant::now(),
            accounts: Mutex::new(Accounts {
                peers: HashMap::new(),
                knocks: Ration::new(Rate::new(4000, 4096), Rate::new(10, 16)),
                answers: Ration::new(Rate::new(4000, 4096), Rate::new(10, 16)),
                movers: Ration::new(Rate::new(2000, 2048), Rate::new(100, 200)),
                shed: 0,
            }),
        }
    }

    fn accounts(&self) -> MutexGuard<'_, Accounts> {
        self.accounts.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(crate) fn now(&self) -> Duration {
        self.started.elapsed()
    }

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
            _ if !is_ours => accounts.knocks.take(group, now),
            Some(peer) => {
                let weight = if is_initial { INITIAL_WEIGHT } else { 1 };
                peer.bucket.take(self.peer_rate.weighted(weight, peer.connections), now)
            }
            None if may_open => accounts.answers.take(group, now),
            None => accounts.movers.take(group, now),
        };
        accounts.shed += u64::from(!is_allowed);
        is_allowed
    }

    /// How many datagrams were over a rate since the last call.
    pub(crate) fn take_shed(&self) -> u64 {
        mem::take(&mut self.accounts().shed)
    }

    /// Makes a peer of a validated address.
    pub(crate) fn issue_pass(self: &Arc<Self>, address: SocketAddr) -> Pass {
        self.accounts().enter(source(address), Bucket::default());
        Pass { screen: self.clone(), source: source(address) }
    }
}

impl fmt::Debug for PacketFilter {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Screen").finish_non_exhaustive()
    }
}

impl Accounts {
    fn enter(&mut self, source: Source, bucket: Bucket) {
        self.peers.entry(source).or_insert(PeerAccount { connections: 0, bucket }).connections += 1;
    }

    fn leave(&mut self, source: Source) -> Bucket {
        let Some(peer) = self.peers.get_mut(&source) else { return Bucket::default() };
        peer.connections -= 1;
        let bucket = peer.bucket;
        if peer.connections == 0 {
            self.peers.remove(&source);
        }
        bucket
    }
}

/// While it lives, one address is a peer's.
pub(crate) struct Pass {
    screen: Arc<PacketFilter>,
    source: Source,
}

impl Pass {
    /// Moves with the connection, which quinn gives no way to await. What was spent moves too.
    pub(crate) async fn follow(mut self, connection: Connection) -> Infallible {
        loop {
            tokio::time::sleep(FOLLOW_EVERY).await;
            let present = source(connection.remote_address());
            if present != self.source {
                let mut accounts = self.screen.accounts();
                let bucket = accounts.leave(mem::replace(&mut self.source, present));
                accounts.enter(present, bucket);
            }
        }
    }
}

impl Drop for Pass {
    fn drop(&mut self) {
        self.screen.accounts().leave(self.source);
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

    fn passed(screen: &PacketFilter, sources: impl Iterator<Item = u32>, datagram: &[u8]) -> usize {
        sources.filter(|&from| screen.lets_in(address(from), datagram, Duration::ZERO)).count()
    }

    #[test]
    fn strangers_and_a_flooder_spend_nothing_of_another_peers_rate() {
        let screen = Arc::new(PacketFilter::new(KEY, 200));
        let passes = [1, 2].map(|number| screen.issue_pass(address(number)));
        let packet = short_packet();
        let mut initial = vec![0; INITIAL_BYTES];
        initial[..6].copy_from_slice(&[0xc0, 0, 0, 0, 1, 20]);

        assert_eq!(passed(&screen, 10..10_000, &initial), 4096);
        assert_eq!(passed(&screen, 10..10_000, &packet), 2048);
        assert_eq!(screen.accounts().peers.len(), 2);
        assert_eq!(passed(&screen, [1; 5000].into_iter(), &packet), 1000);
        assert_eq!(passed(&screen, [2; 5000].into_iter(), &[0x40; 40]), 0);
        assert_eq!(passed(&screen, [2; 1000].into_iter(), &packet), 1000);

        drop(passes);
        assert!(screen.accounts().peers.is_empty());
    }

    #[test]
    fn short_garbage_never_passes() {
        let screen = PacketFilter::new(KEY, 400);
        let mut rng = fastrand::Rng::with_seed(1);
        for _ in 0..20_000 {
            let garbage: Vec<_> = (0..rng.usize(..40)).map(|_| rng.u8(..) & rng.u8(..)).collect();
            assert!(!screen.lets_in(address(1), &garbage, Duration::ZERO));
        }
    }
}
