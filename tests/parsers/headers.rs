//! Shows datagrams to the packet filter that stands before a QUIC server.
//!
//! An input is a byte that chooses the sender, and then a datagram. An odd byte also pads it, as a
//! first packet must be.

use std::net::SocketAddr;
use std::sync::{LazyLock, Mutex};
use std::time::Duration;

use netcore::__private::parsers::ServerPacketFilter;
use quinn::ConnectionIdGenerator;
use quinn_proto::HashedConnectionIdGenerator;

use crate::Outcome;

const KEY: u64 = 0x5eed;
const FIRST_PACKET_BYTES: usize = 1200;
/// Time passes so fast that no sender is over its rate.
const GAP: Duration = Duration::from_secs(1);

static FILTER: LazyLock<ServerPacketFilter> = LazyLock::new(|| ServerPacketFilter::new(KEY, 400));
static NOW: Mutex<Duration> = Mutex::new(Duration::ZERO);

pub(crate) fn run(input: &[u8]) -> Outcome {
    let Some((&sender, datagram)) = input.split_first() else { return Outcome::Refused };
    let mut datagram = datagram.to_vec();
    if sender & 1 == 1 {
        datagram.resize(datagram.len().max(FIRST_PACKET_BYTES), 0);
    }
    let from = SocketAddr::from(([192, 0, 2, sender], 7777));
    let _registration = (sender & 2 == 2).then(|| FILTER.register_peer(from));
    let mut now = NOW.lock().unwrap();
    *now += GAP;

    let is_let_in = FILTER.lets_in(from, &datagram, *now);
    assert!(!is_let_in || datagram.len() >= FIRST_PACKET_BYTES || has_our_id(&datagram));
    assert_eq!(FILTER.take_shed(), 0);
    Outcome::accepted_if(is_let_in)
}

/// At the place that a short header gives it, or a long one.
fn has_our_id(datagram: &[u8]) -> bool {
    let ids = HashedConnectionIdGenerator::from_key(KEY);
    let places = [1, 6].into_iter().filter_map(|at| datagram.get(at..at + ids.cid_len()));
    places.map(quinn::ConnectionId::new).any(|id| ids.validate(&id).is_ok())
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let id = HashedConnectionIdGenerator::from_key(KEY).generate_cid();
    let short = [&[0x40], &id[..], &[0; 20]].concat();
    let long = [&[0xc0, 0, 0, 0, 1, id.len() as u8], &id[..], &[0; 20]].concat();
    (0..4).flat_map(|sender| [&short, &long].map(|it| [&[sender], &it[..]].concat())).collect()
}
