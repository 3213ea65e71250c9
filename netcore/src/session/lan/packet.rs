//! Discovery's two packets.
//!
//! Each starts with `NCLD`, a version byte, a kind byte and eight bytes of nonce, which an answer
//! repeats. The rest is postcard: a query has an optional session id, and zeros up to 1,200 bytes; an
//! answer has a session id and a listing. A packet of another version is ignored.

use serde::Serialize;
use serde::de::DeserializeOwned;

use crate::session::{Listing, SessionId};

const MAGIC_AND_VERSION: &[u8; 5] = b"NCLD\x01";
const QUERY: u8 = b'?';
const ANSWER: u8 = b'!';
/// The size of every query, which no answer exceeds.
pub(crate) const QUERY_BYTES: usize = 1200;

pub(crate) type Nonce = [u8; 8];

/// Asks for one session, or for all that are advertised.
pub(crate) fn query(nonce: Nonce, wanted: Option<&SessionId>) -> Option<Vec<u8>> {
    let mut packet = write(QUERY, nonce, &wanted)?;
    packet.resize(QUERY_BYTES, 0);
    Some(packet)
}

/// What a host says to a packet, if anything. It is never longer than the packet, so a forged sender
/// gains nothing by it.
pub(crate) fn answer(packet: &[u8], id: &SessionId, listing: &Listing) -> Option<Vec<u8>> {
    let (nonce, wanted): (_, Option<SessionId>) = read(QUERY, packet)?;
    if !wanted.map_or(listing.is_advertised(), |wanted| wanted == *id) {
        return None;
    }
    write(ANSWER, nonce, &(id, listing)).filter(|answer| answer.len() <= packet.len())
}

pub(crate) fn read_answer(packet: &[u8]) -> Option<(Nonce, (SessionId, Listing))> {
    read(ANSWER, packet)
}

fn write(kind: u8, nonce: Nonce, body: &impl Serialize) -> Option<Vec<u8>> {
    postcard::to_extend(body, [&MAGIC_AND_VERSION[..], &[kind], &nonce].concat()).ok()
}

fn read<T: DeserializeOwned>(kind: u8, packet: &[u8]) -> Option<(Nonce, T)> {
    let rest = packet.strip_prefix(MAGIC_AND_VERSION)?.strip_prefix(&[kind])?;
    let (nonce, body) = rest.split_first_chunk()?;
    Some((*nonce, postcard::from_bytes(body).ok()?))
}
