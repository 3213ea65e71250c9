//! What strangers send before there is a connection, and what WebTransport wraps datagrams in.
//!
//! An input is a byte that chooses a parser, and then its bytes.

use std::net::Ipv6Addr;
use std::sync::LazyLock;

use netcore::__private::parsers;
use netcore::session::{Compare, Listing, Search, SessionId};
use netcore::transport::{MAX_DATAGRAM_LEN, MAX_FAREWELL_LEN};

use crate::Outcome;
use crate::printable::assert_printable;

const LISTING: &[u8] = include_bytes!("../sessions/listing-v1.json");

static HOSTED: LazyLock<(SessionId, Listing)> =
    LazyLock::new(|| ("ours".parse().unwrap(), serde_json::from_slice(LISTING).unwrap()));

type Parser = fn(&[u8]) -> Option<()>;

/// In the order of [`seeds`].
const PARSERS: [Parser; 8] =
    [lan_query, lan_answer, listing, search, ping_answer, close_reason, pieces, websocket_message];

pub(crate) fn run(input: &[u8]) -> Outcome {
    let Some((&choice, bytes)) = input.split_first() else { return Outcome::Refused };
    Outcome::accepted_if(PARSERS[usize::from(choice) % PARSERS.len()](bytes).is_some())
}

pub(crate) fn seeds() -> Vec<Vec<u8>> {
    let query = parsers::lan_query([7; 8], Some(&HOSTED.0)).unwrap();
    let answer = parsers::lan_answer(&query, &HOSTED.0, &HOSTED.1).unwrap();
    let halves = parsers::split_datagram(&[20], &[5; 30], 0).concat();
    let bodies = [
        query[..200].to_vec(),
        answer,
        LISTING.to_vec(),
        serde_json::to_vec(&skilled().map("Harbour").limit(3)).unwrap(),
        [&[0x80, 0, 0, 0, 0], &parsers::ping_probe(9)[5..23]].concat(),
        parsers::farewell_to_reason(b"\xff\x02gone").into_bytes(),
        halves,
        b"\x00\x03\x00abc\x01\x00d".to_vec(),
    ];
    (0..).zip(bodies).map(|(choice, body)| [vec![choice], body].concat()).collect()
}

fn skilled() -> Search {
    Search::new().filter("skill", Compare::Greater, 1.5)
}

fn lan_query(packet: &[u8]) -> Option<()> {
    let answer = parsers::lan_answer(packet, &HOSTED.0, &HOSTED.1)?;
    assert!(answer.len() <= packet.len(), "a host amplifies");
    assert_eq!(parsers::read_lan_answer(&answer).unwrap(), *HOSTED);
    Some(())
}

fn lan_answer(packet: &[u8]) -> Option<()> {
    let (id, listing) = parsers::read_lan_answer(packet)?;
    assert_printable(id);
    check(listing);
    Some(())
}

fn listing(json: &[u8]) -> Option<()> {
    check(serde_json::from_slice(json).ok()?);
    Some(())
}

/// A listing is safe to show, and fits every backend, wherever it came from.
fn check(listing: Listing) {
    let names = [listing.game(), listing.build_id(), listing.name(), listing.map()];
    let properties = listing.properties().flat_map(<[_; 2]>::from);
    for text in names.into_iter().chain(properties) {
        assert_printable(text);
    }
    assert!(
        listing.url().iter().flat_map(|url| url.options().iter()).all(|(name, _)| name == "key")
    );
    skilled().matches(&listing);

    for listing in [listing.clone(), listing.at(Ipv6Addr::from_bits(u128::MAX).into())] {
        let json = serde_json::to_vec(&listing).unwrap();
        assert_eq!(serde_json::from_slice::<Listing>(&json).unwrap(), listing);
        let query = parsers::lan_query([0; 8], Some(&HOSTED.0)).unwrap();
        let answer = parsers::lan_answer(&query, &HOSTED.0, &listing).expect("it fits a datagram");
        assert_eq!(parsers::read_lan_answer(&answer).unwrap().1, listing);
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
    let id = parsers::read_ping_answer(packet)?;
    assert_eq!(parsers::ping_probe(id)[5..14], packet[5..14]);
    Some(())
}

fn close_reason(bytes: &[u8]) -> Option<()> {
    let reason = parsers::farewell_to_reason(bytes);
    assert!(
        reason.len() <= 1024 && bytes.starts_with(&parsers::farewell_from_reason(&reason).unwrap())
    );
    let farewell = parsers::farewell_from_reason(&String::from_utf8_lossy(bytes))?;
    assert!(farewell.len() <= MAX_FAREWELL_LEN);
    Some(())
}

fn websocket_message(bytes: &[u8]) -> Option<()> {
    assert_eq!(parsers::rewrite_websocket_message(bytes)?, bytes);
    Some(())
}

/// Each piece is behind its length. The longest length takes all that is left.
fn pieces(mut bytes: &[u8]) -> Option<()> {
    let mut pieces = Vec::new();
    while let Some((&len, rest)) = bytes.split_first() {
        let len = if len == u8::MAX { rest.len() } else { rest.len().min(len.into()) };
        pieces.push(&rest[..len]);
        bytes = &rest[len..];
    }
    let datagrams = parsers::join_datagrams(&pieces);
    assert!(datagrams.iter().all(|datagram| datagram.len() <= MAX_DATAGRAM_LEN));
    (!datagrams.is_empty()).then_some(())
}
