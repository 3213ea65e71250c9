//! Takes the service's ports, and puts its parts together.

use std::convert::Infallible;
use std::fmt::Display;
use std::net::SocketAddr;
use std::sync::Arc;

use axum::http::HeaderMap;
use iroh_relay::KeyCache;
use iroh_relay::server::{self as relay, ClientRateLimit, QuicConfig, RelayService};
use netcore_directory::__parts::{Routes, accept};
use rustls::ServerConfig;
use tokio::net::TcpListener;
use tokio_rustls::TlsAcceptor;

use crate::clients::RelayClients;
use crate::connection::Handlers;
use crate::{Config, ServiceError};

/// Spares the relay from checking a key in each packet.
const CACHED_KEYS: usize = 1 << 16;

/// A directory and a relay that have their port.
#[derive(Debug)]
pub struct Service {
    listener: TcpListener,
    address: SocketAddr,
    config: Config,
    tls: Option<ServerConfig>,
    /// Tells players their public address, over UDP, until it is dropped.
    _discovery: Option<relay::Server>,
}

impl Service {
    /// Takes the TCP port, and with a certificate the UDP port of that number too. Port 0 picks a
    /// free one.
    ///
    /// # Errors
    /// If a port cannot be had, the certificate cannot be used, or there is none and the address
    /// is not on loopback.
    pub async fn bind(address: SocketAddr, config: Config) -> Result<Self, ServiceError> {
        let tls = match &config.certificate {
            Some(files) => Some(files.load().await?),
            None if address.ip().is_loopback() => None,
            None => return Err(ServiceError::NoCertificate(address)),
        };
        let listener = TcpListener::bind(address).await.map_err(refused(address))?;
        let address = listener.local_addr().map_err(refused(address))?;
        let discovery = match &tls {
            Some(tls) => Some(start_discovery(address, tls.clone()).await?),
            None => None,
        };
        Ok(Self { listener, address, config, tls, _discovery: discovery })
    }

    /// The address that it is bound to.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Its URL, with the address that it is bound to. With a certificate, players need the name in
    /// that in place of the address.
    pub fn url(&self) -> String {
        format!("{}://{}", if self.tls.is_some() { "https" } else { "http" }, self.address)
    }

    /// Serves, on tokio, until the future is dropped. The relay's clients stay until they leave, or
    /// the runtime ends.
    pub async fn run(self) -> Infallible {
        let clients = Arc::new(RelayClients::new(&self.config));
        let relay = RelayService::new(
            relay::Handlers::default(),
            HeaderMap::new(),
            Some(ClientRateLimit::new(self.config.max_relay_bytes_per_second)),
            KeyCache::new(CACHED_KEYS),
            clients.clone(),
            Arc::default(),
        );
        let tls = self.tls.map(|tls| TlsAcceptor::from(Arc::new(tls)));
        let directory = Routes::new(self.config.directory.clone());
        let handlers = Arc::new(Handlers { tls, directory, relay, clients });
        let serve = |stream, peer| handlers.clone().serve(stream, peer);
        accept(self.listener, &self.config.directory, serve).await
    }
}

async fn start_discovery(
    address: SocketAddr,
    tls: ServerConfig,
) -> Result<relay::Server, ServiceError> {
    let mut quic = QuicConfig::new(address);
    quic.server_config = Some(tls);
    let mut config = relay::ServerConfig::default();
    config.quic = Some(quic);
    relay::Server::spawn(config).await.map_err(refused(address))
}

fn refused<E: Display>(address: SocketAddr) -> impl FnOnce(E) -> ServiceError {
    move |cause| ServiceError::Bind { address, cause: format!("{cause:#}") }
}
