//! Opens netcore's private parsers to the fuzz targets in `tests/parsers`.
//!
//! Each item only forwards to the private item that its name describes.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use crate::agones::GameServerStatus;
use crate::session::{Listing, SessionId, lan_packet, probe};
use crate::transport::framing::Frame;
use crate::transport::quic::PacketFilter;
use crate::transport::webtransport::farewell;
use crate::transport::webtransport::halves::{Joiner, Splitter};

/// What an Agones sidecar says of its server.
#[derive(Debug)]
pub struct AgonesStatus {
    pub is_allocated: bool,
    pub last_allocated: Option<String>,
    pub authority: Option<String>,
}

pub fn read_agones_status(json: &[u8]) -> Option<AgonesStatus> {
    let status = GameServerStatus::read(json).ok()?;
    Some(AgonesStatus {
        is_allocated: status.is_allocated(),
        authority: status.authority(),
        last_allocated: status.last_allocated,
    })
}

pub fn lan_query(nonce: [u8; 8], wanted: Option<&SessionId>) -> Option<Vec<u8>> {
    lan_packet::query(nonce, wanted)
}

pub fn lan_answer(query: &[u8], id: &SessionId, listing: &Listing) -> Option<Vec<u8>> {
    lan_packet::answer(query, id, listing)
}

pub fn read_lan_answer(packet: &[u8]) -> Option<(SessionId, Listing)> {
    lan_packet::read_answer(packet).map(|(_nonce, session)| session)
}

pub fn ping_probe(id: u64) -> Vec<u8> {
    probe::write(id)
}

pub fn read_ping_answer(packet: &[u8]) -> Option<u64> {
    probe::read_answer(packet)
}

pub fn farewell_to_reason(bytes: &[u8]) -> String {
    farewell::to_reason(bytes)
}

pub fn farewell_from_reason(reason: &str) -> Option<Vec<u8>> {
    farewell::from_reason(reason)
}

pub fn split_datagram(prefix: &[u8], datagram: &[u8], limit: usize) -> Vec<Vec<u8>> {
    Splitter::default().split(prefix, datagram, limit).collect()
}

/// Feeds the pieces to one joiner, and returns the datagrams that they made.
pub fn join_datagrams(pieces: &[&[u8]]) -> Vec<Vec<u8>> {
    let mut joiner = Joiner::default();
    pieces.iter().filter_map(|piece| joiner.join(piece).map(<[u8]>::to_vec)).collect()
}

/// Reads a WebSocket message, and writes it again.
pub fn rewrite_websocket_message(message: &[u8]) -> Option<Vec<u8>> {
    Frame::read(message).map(|frame| frame.write())
}

/// The filter that a QUIC server puts before its socket.
#[derive(Debug)]
pub struct ServerPacketFilter(Arc<PacketFilter>);

impl ServerPacketFilter {
    pub fn new(id_key: u64, packets_per_second: u32) -> Self {
        Self(Arc::new(PacketFilter::new(id_key, packets_per_second)))
    }

    /// Treats the address as a peer's until the result is dropped.
    pub fn register_peer(&self, address: SocketAddr) -> impl Sized + use<> {
        self.0.register_peer(address)
    }

    pub fn lets_in(&self, from: SocketAddr, datagram: &[u8], now: Duration) -> bool {
        self.0.lets_in(from, datagram, now)
    }

    pub fn take_shed(&self) -> u64 {
        self.0.take_shed()
    }
}
