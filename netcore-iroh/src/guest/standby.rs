//! Keeps a link's standby connection open while it may be needed.
//!
//! A guest on a direct path always has one, so that it is ready when that path breaks. A relayed
//! guest opens one when its socket stalls, as TCP retries ever more slowly and a new socket works
//! as soon as the link does.

use std::convert::Infallible;
use std::net::SocketAddr;
use std::time::Duration;

use iroh::dns::DnsResolver;
use iroh::endpoint::Connection;
use iroh::{Endpoint, RelayConfig};
use netcore::transport::__threaded::connect_soonest;
use tokio::time::{Instant, sleep, timeout as within};

use super::Target;
use crate::Iroh;
use crate::endpoint::{self, ALPN, EndpointSettings, Purpose};
use crate::link::{Connections, Health};

/// How often the connections are looked at, and a relay behind a stalled link is tried.
const CHECK_EVERY: Duration = Duration::from_millis(100);
/// The longest wait for the relay's address, and for a standby's handshake.
const OPEN_LIMIT: Duration = Duration::from_secs(3);
/// The pause after a standby that could not be opened, unless the main connection stalls meanwhile.
const RETRY_AFTER: Duration = Duration::from_secs(10);
/// The least time between two tries, whatever happens.
const LEAST_PAUSE: Duration = Duration::from_millis(500);
/// How long a relayed guest keeps its standby after the main connection has recovered.
const KEEP_FOR: Duration = Duration::from_secs(5);

pub(super) struct StandbyDialer {
    iroh: Iroh,
    target: Target,
    timeout: Duration,
    /// The main endpoint's, which has the relay's address in its cache.
    resolver: DnsResolver,
    endpoint: Option<Endpoint>,
}

impl StandbyDialer {
    pub(super) fn new(
        iroh: Iroh,
        target: Target,
        timeout: Duration,
        resolver: DnsResolver,
    ) -> Self {
        Self { iroh, target, timeout, resolver, endpoint: None }
    }

    pub(super) async fn serve(&mut self, connections: &Connections) -> Infallible {
        let is_stalled = || connections.main.health() == Health::Stalled;
        let relay = self.relay_address().await;
        loop {
            until(|| is_stalled() || connections.main.is_direct()).await;
            // An endpoint is costly to make, so plain sockets find out when the link is back.
            tokio::select! {
                biased;
                () = until(|| !is_stalled()) => {}
                _ = connect_soonest(relay.as_slice(), CHECK_EVERY) => {}
            }
            if !is_stalled() && !connections.main.is_direct() {
                continue;
            }

            let tried = Instant::now();
            let standby = within(OPEN_LIMIT, self.open(connections)).await.ok().flatten();
            let is_open = standby.is_some();
            if is_open {
                connections.set_standby(standby);
                until_useless(connections).await;
                connections.set_standby(None);
            }
            self.close_endpoint(Duration::ZERO).await;
            let pause = if is_open { LEAST_PAUSE } else { RETRY_AFTER };
            until(|| tried.elapsed() >= if is_stalled() { LEAST_PAUSE } else { pause }).await;
        }
    }

    pub(super) async fn close_endpoint(&mut self, patience: Duration) {
        if let Some(endpoint) = self.endpoint.take() {
            endpoint::close(endpoint, patience).await;
        }
    }

    /// It is looked up at the start, as no name server answers on a stalled link.
    async fn relay_address(&self) -> Option<SocketAddr> {
        let url = &self.target.relay;
        let ip = self.resolver.resolve_host(url, false, OPEN_LIMIT).await.ok()?;
        Some((ip, url.port_or_known_default()?).into())
    }

    async fn open(&mut self, connections: &Connections) -> Option<Connection> {
        // It lets no host learn its address. So a host that has ended the link does not take it for
        // a new guest.
        let relay = RelayConfig::new(self.target.relay.clone(), None);
        let settings = EndpointSettings {
            key: connections.standby_key.clone(),
            relays: vec![relay],
            bind: None,
            timeout: self.timeout,
            purpose: Purpose::Standby,
            resolver: self.resolver.clone(),
        };
        let endpoint = self.endpoint.insert(endpoint::open(&self.iroh, settings).await.ok()?);
        let connected = endpoint.connect(self.target.address(), ALPN).await;
        connected.inspect_err(|error| tracing::debug!(%error, "no standby connection")).ok()
    }
}

/// Waits until the standby has ended, has stalled along with the main connection, or is not needed.
async fn until_useless(connections: &Connections) {
    let main = &connections.main;
    let mut last_needed = Instant::now();
    until(|| {
        let Some(standby) = connections.standby() else { return true };
        let health = main.health();
        if main.is_direct() || health != Health::Good {
            last_needed = Instant::now();
        }
        health.min(standby.health()) == Health::Stalled || last_needed.elapsed() >= KEEP_FOR
    })
    .await;
}

async fn until(mut is_so: impl FnMut() -> bool) {
    while !is_so() {
        sleep(CHECK_EVERY).await;
    }
}
