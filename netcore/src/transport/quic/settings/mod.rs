//! How quinn and TLS are set up for a game: datagrams only, sent at once.
//!
//! `in_flight_limit` replaces QUIC's congestion control.

mod in_flight_limit;

use std::io;
use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::url::ServerKey;
use quinn::crypto::rustls::{QuicClientConfig, QuicServerConfig};
use quinn::{
    AckFrequencyConfig, ClientConfig, EndpointConfig, NoneTokenLog, NoneTokenStore, ServerConfig,
    TransportConfig, ValidationTokenConfig, VarInt,
};
use quinn_proto::HashedConnectionIdGenerator;
use rustls::server::ResolvesServerCert;

use self::in_flight_limit::InFlightLimit;
use super::tls::{ALPN, client_config, server_config};

/// A link empties quinn's buffer in each turn, in which quinn takes in at most 128 packets.
const RECEIVE_BYTES: usize = 256 << 10;

/// The endpoint makes connection ids that a `PacketFilter` with the same key recognises.
pub(super) fn server_endpoint(id_key: u64) -> EndpointConfig {
    let mut config = EndpointConfig::default();
    config.cid_generator(move || Box::new(HashedConnectionIdGenerator::from_key(id_key)));
    config.supported_versions(vec![1]);
    config
}

pub(super) fn server(
    certificates: Arc<dyn ResolvesServerCert>,
    timeout: Duration,
    takes_browsers: bool,
) -> io::Result<ServerConfig> {
    let mut tls = server_config(certificates)?;
    tls.alpn_protocols = vec![ALPN.to_vec()];
    let mut transport = transport(timeout);
    if takes_browsers {
        #[cfg(feature = "browser")]
        tls.alpn_protocols.push(super::link::browser::HTTP_ALPN.to_vec());
        // HTTP/3 needs three streams of its own, and one for the session. They carry next to nothing.
        transport
            .max_concurrent_uni_streams(VarInt::from_u32(8))
            .max_concurrent_bidi_streams(VarInt::from_u32(1))
            .stream_receive_window(VarInt::from_u32(16 << 10))
            .receive_window(VarInt::from_u32(32 << 10));
    }

    let crypto = QuicServerConfig::try_from(tls).map_err(io::Error::other)?;
    let mut config = ServerConfig::with_crypto(Arc::new(crypto));
    // These bound the first packets that wait for `QuicServer::admit`.
    config.max_incoming(1024).incoming_buffer_size(8 << 10).incoming_buffer_size_total(1 << 20);
    // Another crate may turn on quinn's `bloom`, and with it a log of tokens that skip the Retry.
    let mut tokens = ValidationTokenConfig::default();
    tokens.sent(0).log(Arc::new(NoneTokenLog));
    config.validation_token_config(tokens).transport_config(Arc::new(transport));
    Ok(config)
}

pub(super) fn client(pinned: Option<ServerKey>, timeout: Duration) -> io::Result<ClientConfig> {
    let tls = client_config(pinned)?;
    let crypto = QuicClientConfig::try_from(tls).map_err(io::Error::other)?;
    let mut config = ClientConfig::new(Arc::new(crypto));
    config.token_store(Arc::new(NoneTokenStore)).transport_config(Arc::new(transport(timeout)));
    Ok(config)
}

fn transport(timeout: Duration) -> TransportConfig {
    // To QUIC, a time-out of 0 means none.
    let timeout_ms = u32::try_from(timeout.as_millis()).unwrap_or(u32::MAX).max(1);
    let keep_alive = (timeout / 4).clamp(Duration::from_millis(10), Duration::from_secs(5));

    // Nothing waits for QUIC's acknowledgements, so few are enough.
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(VarInt::from_u32(32))
        .max_ack_delay(Some(Duration::from_millis(80)))
        .reordering_threshold(VarInt::from_u32(0));

    let mut config = TransportConfig::default();
    config
        .max_concurrent_bidi_streams(VarInt::from_u32(0))
        .max_concurrent_uni_streams(VarInt::from_u32(0))
        .max_idle_timeout(Some(VarInt::from_u32(timeout_ms).into()))
        .keep_alive_interval(Some(keep_alive))
        // A low first guess fits six tries of a lost handshake packet into the limit.
        .initial_rtt(Duration::from_millis(50))
        // Our longest datagram fits the 1,200 bytes that every QUIC path carries.
        .mtu_discovery_config(None)
        .datagram_send_buffer_size(16 << 10)
        .datagram_receive_buffer_size(Some(RECEIVE_BYTES))
        .ack_frequency_config(Some(acks))
        .congestion_controller_factory(Arc::new(InFlightLimit::default()));
    config
}
