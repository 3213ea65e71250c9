//! How iroh is set up for a game: datagrams only, sent at once, and no server but the game's relays.

use std::net::{Ipv4Addr, SocketAddr};
use std::sync::Arc;
use std::time::Duration;

use iroh::dns::DnsResolver;
use iroh::endpoint::{AckFrequencyConfig, Builder, QuicTransportConfig, VarInt, presets};
use iroh::tls::CaTlsConfig;
use iroh::{Endpoint, NetReportConfig, RelayConfig, RelayMode, RelayUrl, SecretKey};

use crate::in_flight_limit::InFlightLimit;
use crate::{Iroh, IrohError};

/// Names the version of what `link` puts on a connection.
pub(crate) const ALPN: &[u8] = b"netcore/iroh/1";
/// After this much silence iroh gives a direct path up for the relay, and punches holes again within
/// a minute. The link's standby connection carries the game meanwhile.
const DIRECT_PATH_TIMEOUT: Duration = Duration::from_secs(5);
/// It must not be longer. QUIC cuts a longer delay down to the round trip, and on two paths with
/// different round trips iroh 1.4 then asks for a new delay without end, in a flood of packets.
pub(crate) const ACK_DELAY: Duration = Duration::from_millis(25);
/// A link empties this buffer in each turn of the network thread.
const RECEIVE_BYTES: usize = 256 << 10;
const SEND_BYTES: usize = 16 << 10;

#[derive(Clone, Copy, PartialEq, Eq)]
pub(crate) enum Purpose {
    Host,
    Guest,
    /// A guest's second endpoint, which only ever uses the relay.
    Standby,
}

/// What differs from one endpoint to another.
pub(crate) struct EndpointSettings {
    pub(crate) key: SecretKey,
    pub(crate) relays: Vec<RelayConfig>,
    /// `None` for a free port on every network.
    pub(crate) bind: Option<SocketAddr>,
    pub(crate) timeout: Duration,
    pub(crate) purpose: Purpose,
    pub(crate) resolver: DnsResolver,
}

pub(crate) fn relay_config(iroh: &Iroh, url: &RelayUrl) -> RelayConfig {
    let mut config = RelayConfig::from(url.clone());
    // Address discovery runs over QUIC, for which a relay without TLS has no certificate.
    let port = iroh.discovery_port.or(url.port_or_known_default());
    match (&mut config.quic, port.filter(|_| url.scheme() == "https")) {
        (Some(quic), Some(port)) => quic.port = port,
        (quic, _) => *quic = None,
    }
    config
}

/// By default iroh falls back on public name servers.
pub(crate) fn system_resolver() -> DnsResolver {
    DnsResolver::builder().with_system_defaults().disable_fallback().build()
}

pub(crate) async fn open(iroh: &Iroh, settings: EndpointSettings) -> Result<Endpoint, IrohError> {
    let is_standby = settings.purpose == Purpose::Standby;
    let mut reports = NetReportConfig::default();
    // A standby has no relay to choose.
    reports.https_probes = !is_standby;
    // By default iroh looks for a captive portal on port 80.
    reports.captive_portal_check = false;

    // The minimal preset has no relays, and publishes and looks up no addresses.
    let builder = Endpoint::builder(presets::Minimal)
        .secret_key(settings.key)
        .alpns((settings.purpose == Purpose::Host).then(|| ALPN.to_vec()).into_iter().collect())
        .relay_mode(RelayMode::Custom(settings.relays.into_iter().collect()))
        .ca_tls_config(iroh.roots.clone().map(CaTlsConfig::custom_roots).unwrap_or_default())
        .dns_resolver(settings.resolver)
        .net_report_config(reports)
        // Another crate in the game's build may turn on the feature for this.
        .portmapper_config(iroh::endpoint::PortmapperConfig::Disabled)
        .transport_config(transport(settings.timeout));
    let builder = match is_standby || iroh.is_relay_only {
        true => builder.clear_ip_transports(),
        false => with_sockets(builder, iroh, settings.bind)?,
    };
    builder.bind().await.map_err(|cause| IrohError::Socket(format!("{cause:#}")))
}

fn with_sockets(
    builder: Builder,
    iroh: &Iroh,
    bind: Option<SocketAddr>,
) -> Result<Builder, IrohError> {
    let loopback = iroh.is_on_loopback().then_some((Ipv4Addr::LOCALHOST, 0).into());
    match bind.or(loopback) {
        Some(address) => (builder.clear_ip_transports().bind_addr(address))
            .map_err(|cause| IrohError::Socket(cause.to_string())),
        None => Ok(builder),
    }
}

/// Closes an endpoint. It takes some round trips, of which this waits for at most `patience`.
pub(crate) async fn close(endpoint: Endpoint, patience: Duration) {
    let closing = tokio::spawn(async move { endpoint.close().await });
    _ = tokio::time::timeout(patience, closing).await;
}

/// As netcore's own QUIC has it, but for the paths.
fn transport(timeout: Duration) -> QuicTransportConfig {
    // To QUIC, a time-out of 0 means none.
    let timeout_ms = u32::try_from(timeout.as_millis()).unwrap_or(u32::MAX).max(1);

    // A path that works is never silent for a second, as `link` keeps it alive.
    let path_timeout = (timeout / 2).clamp(Duration::from_secs(1), DIRECT_PATH_TIMEOUT);

    // QUIC's acknowledgements only show that a path works, so few are enough.
    let mut acks = AckFrequencyConfig::default();
    acks.ack_eliciting_threshold(VarInt::from_u32(32))
        .max_ack_delay(Some(ACK_DELAY))
        .reordering_threshold(VarInt::from_u32(0));

    QuicTransportConfig::builder()
        .max_concurrent_bidi_streams(VarInt::from_u32(0))
        .max_concurrent_uni_streams(VarInt::from_u32(0))
        .max_idle_timeout(Some(VarInt::from_u32(timeout_ms).into()))
        .default_path_max_idle_timeout(path_timeout)
        // A low first guess repeats a lost handshake packet soon.
        .initial_rtt(Duration::from_millis(50))
        // The longest datagram fits the 1,200 bytes that every QUIC path carries.
        .mtu_discovery_config(None)
        .datagram_send_buffer_size(SEND_BYTES)
        .datagram_receive_buffer_size(Some(RECEIVE_BYTES))
        .ack_frequency_config(Some(acks))
        .congestion_controller_factory(Arc::new(InFlightLimit::default()))
        .build()
}
