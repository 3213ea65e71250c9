//! What strangers send before there is a connection, and what WebTransport wraps datagrams in.
//!
//! An input is a byte that chooses a parser, and then its bytes.

#[path = "../../netcore/src/transport/webtransport/farewell.rs"]
mod farewell;
#[path = "../../netcore/src/transport/webtransport/halves.rs"]
mod halves;
#[path = "../../netcore/src/session/lan/packet.rs"]
mod lan;
#[path = "../../netcore/src/session/directory/probe.rs"]
mod probe;

use std::net::Ipv6Addr;
use std::sync::LazyLock;

use netcore::session::{Compare, Listing, Search, SessionId};
use netcore::transport::{MAX_DATAGRAM_LEN, MAX_FAREWELL_LEN};

use crate::Outcome;
use crate::printable::assert_printable;

const LISTING: &[u8] = include_bytes!("../sessions/listing-v1.json");

static HOSTED: LazyLock<(SessionId, Listing)> =
    LazyLock::new(|| ("ours".parse().unwrap(), serde_json::from_slice(LISTING).unwrap()));

type Parser = fn(&[u8]) -> Option<()>;

/// In the order of [`seeds`].
const PARSERS: [Parser; 7] =
    [lan_query, lan_answer, listing, search, ping_answer, close_reason, pieces];

pub(crate) fn run(input: &[u8]) -> Outcome {
    let Some((&choice, bytes)) = input.split_first() else { return Outcome::Refused };
    Outcome::accepted_if(PARSERS[usize::from(choice) % PARSERS.len()](bytes).is_some())
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let query = lan::query([7; 8], Some(&HOSTED.0)).unwrap();
    let answer = lan::answer(&query, &HOSTED.0, &HOSTED.1).unwrap();
    let halves = halves::Splitter::default().split(&[20], &[5; 30], 0).flatten().collect();
    let bodies = [
        query[..200].to_vec(),
        answer,
        LISTING.to_vec(),
        serde_json::to_vec(&skilled().map("Harbour").limit(3)).unwrap(),
        [&[0x80, 0, 0, 0, 0], &probe::write(9)[5..23]].concat(),
        farewell::to_reason(b"\xff\x02gone").into_bytes(),
        halves,
    ];
    (0..).zip(bodies).map(|(choice, body)| [vec![choice], body].concat()).collect()
}

fn skilled() -> Search {
    Search::new().filter("skill", Compare::Greater, 1.5)
}

fn lan_query(packet: &[u8]) -> Option<()> {
    let answer = lan::answer(packet, &HOSTED.0, &HOSTED.1)?;
    assert!(answer.len() <= packet.len(), "a host amplifies");
    assert_eq!(lan::read_answer(&answer).unwrap().1, *HOSTED);
    Some(())
}

fn lan_answer(packet: &[u8]) -> Option<()> {
    let (_, (id, listing)) = lan::read_answer(packet)?;
    assert_printable(id);
    check(listing);
    Some(())
}

fn listing(json: &[u8]) -> Option<()> {
    serde_json::from_slice(json).ok().map(check)
}

/// A listing is safe to show, and fits every backend, wherever it came from.
fn check(listing: Listing) {
    let names = [listing.game(), listing.build_id(), listing.name(), listing.map()];
    let properties = listing.properties().flat_map(<[_; 2]>::from);
    names.into_iter().chain(properties).for_each(assert_printable);
    assert!(
        listing.url().iter().flat_map(|url| url.options().iter()).all(|(name, _)| name == "key")
    );
    skilled().matches(&listing);

    for listing in [listing.clone(), listing.at(Ipv6Addr::from_bits(u128::MAX).into())] {
        let json = serde_json::to_vec(&listing).unwrap();
        assert_eq!(serde_json::from_slice::<Listing>(&json).unwrap(), listing);
        let query = lan::query([0; 8], Some(&HOSTED.0)).unwrap();
        let answer = lan::answer(&query, &HOSTED.0, &listing).expect("it fits a datagram");
        assert_eq!(lan::read_answer(&answer).unwrap().1.1, listing);
    }
}

fn search(json: &[u8]) -> Option<()> {
    let search: Search = serde_json::from_slice(json).ok()?;
    search.check().map_err(assert_printable).ok()?;
    search.matches(&HOSTED.1);
    assert!(search.max_results() <= 100);
    Some(())
}

fn ping_answer(packet: &[u8]) -> Option<()> {
    probe::read_answer(packet).map(|id| assert_eq!(probe::write(id)[5..14], packet[5..14]))
}

fn close_reason(bytes: &[u8]) -> Option<()> {
    let reason = farewell::to_reason(bytes);
    assert!(reason.len() <= 1024 && bytes.starts_with(&farewell::from_reason(&reason).unwrap()));
    let farewell = farewell::from_reason(&String::from_utf8_lossy(bytes))?;
    assert!(farewell.len() <= MAX_FAREWELL_LEN);
    Some(())
}

/// Each piece is behind its length. The longest length takes all that is left.
fn pieces(mut bytes: &[u8]) -> Option<()> {
    let mut joiner = halves::Joiner::default();
    let mut joined = None;
    while let Some((&len, rest)) = bytes.split_first() {
        let piece;
        let len = if len == u8::MAX { rest.len() } else { rest.len().min(len.into()) };
        (piece, bytes) = rest.split_at(len);
        if let Some(datagram) = joiner.join(piece) {
            assert!(datagram.len() <= MAX_DATAGRAM_LEN);
            joined = Some(());
        }
    }
    joined
}
