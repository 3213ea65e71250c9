//! The two packets of a ping.
//!
//! A probe is a QUIC packet of a reserved version. A QUIC server answers that with a short Version
//! Negotiation packet, and keeps no state (RFC 9000, sections 6 and 15).

/// A server ignores smaller ones.
const PROBE_BYTES: usize = 1200;

/// A long header: flags, the version, and two connection ids after their lengths.
pub(crate) fn write(id: u64) -> Vec<u8> {
    let id = id.to_be_bytes();
    let mut packet = [&[0xc0, 0x1a, 0x2a, 0x3a, 0x4a, 8][..], &id, &[8], &id].concat();
    packet.resize(PROBE_BYTES, 0);
    packet
}

/// The id of the probe that this answers.
pub(crate) fn read_answer(packet: &[u8]) -> Option<u64> {
    let id = packet.get(1..)?.strip_prefix(&[0, 0, 0, 0, 8])?.first_chunk()?;
    Some(u64::from_be_bytes(*id))
}
