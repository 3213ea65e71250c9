//! Accepts connections, and bounds their number and their time. Each carries one request.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use axum::http::{HeaderMap, Request};
use axum::response::Response;
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::Config;
use crate::origin::{Origin, Subnet};
use crate::routes::{Peer, lock, router};

/// The most that a request's line and headers may have.
pub const MAX_HEAD_BYTES: usize = 16 << 10;
/// The wait after a failed accept, which mostly means that the process is out of files.
const PAUSE: Duration = Duration::from_millis(100);

/// A directory that has its port. It speaks plain HTTP: for HTTPS, put a reverse proxy before it.
#[derive(Debug)]
pub struct Server {
    listener: TcpListener,
    address: SocketAddr,
    config: Config,
}

impl Server {
    /// Takes the port. Port 0 picks a free one.
    ///
    /// # Errors
    /// If the address is not one of this machine's, or the port is in use.
    pub async fn bind(address: SocketAddr, config: Config) -> io::Result<Self> {
        let listener = TcpListener::bind(address).await?;
        Ok(Self { address: listener.local_addr()?, listener, config })
    }

    /// The address that it is bound to.
    pub fn local_addr(&self) -> SocketAddr {
        self.address
    }

    /// Serves, on tokio, until the future is dropped.
    pub async fn run(self) -> Infallible {
        let routes = Routes::new(self.config.clone());
        accept(self.listener, &self.config, |stream, peer| serve(stream, peer, routes.clone()))
            .await
    }
}

/// Gives each connection that the limits allow to `serve`, for the time that a request may take.
pub async fn accept<F: Future + Send + 'static>(
    listener: TcpListener,
    config: &Config,
    serve: impl Fn(TcpStream, IpAddr) -> F,
) -> Infallible {
    let open = OpenConnections::default();
    let mut connections = JoinSet::new();
    loop {
        while connections.try_join_next().is_some() {}
        if connections.len() >= config.max_connections.max(1) {
            connections.join_next().await;
        }
        let (stream, peer) = match listener.accept().await {
            Ok((stream, peer)) => (stream, peer.ip().to_canonical()),
            Err(error) if error.kind() == io::ErrorKind::ConnectionAborted => continue,
            Err(error) => {
                tracing::warn!("no connection can be accepted: {error}");
                sleep(PAUSE).await;
                continue;
            }
        };
        let is_exempt = config.is_proxy(peer) || config.is_trusted_host(peer);
        let limit = if is_exempt { usize::MAX } else { config.max_connections_per_address };
        if let Some(slot) = open.enter(peer, limit) {
            let served = timeout(config.request_timeout, serve(stream, peer));
            connections.spawn(async move {
                _ = served.await;
                drop(slot);
            });
        } else {
            tracing::trace!(%peer, "connection closed: address has too many");
        }
    }
}

async fn serve(stream: TcpStream, peer: IpAddr, routes: Routes) -> hyper::Result<()> {
    let service = service_fn(move |request| routes.answer(peer, request));
    let mut http = http1::Builder::new();
    http.keep_alive(false).max_buf_size(MAX_HEAD_BYTES);
    http.serve_connection(TokioIo::new(stream), service).await
}

/// A directory without a port. Clones share the listings.
#[derive(Clone, Debug)]
pub struct Routes {
    service: TowerToHyperService<Router>,
    config: Arc<Config>,
}

impl Routes {
    /// With no listings.
    pub fn new(config: Config) -> Self {
        Self { service: TowerToHyperService::new(router(config.clone())), config: Arc::new(config) }
    }

    /// Answers a request that came on a connection from `peer`.
    pub fn answer(
        &self,
        peer: IpAddr,
        mut request: Request<Incoming>,
    ) -> impl Future<Output = Result<Response, Infallible>> + Send + use<> {
        request.extensions_mut().insert(Peer(peer));
        self.service.call(request)
    }

    /// Who sent a request: `peer`, or whom a trusted proxy names. `None` if it names no address.
    pub fn sender(&self, peer: IpAddr, headers: &HeaderMap) -> Option<IpAddr> {
        Origin::of(peer, headers, &self.config).ok().map(|origin| origin.ip)
    }
}

/// How many connections each address has open.
#[derive(Clone, Debug, Default)]
pub struct OpenConnections(Arc<Mutex<HashMap<Subnet, usize>>>);

/// One connection's share of its address's limit.
#[derive(Debug)]
pub struct ConnectionSlot {
    open: OpenConnections,
    from: Subnet,
}

impl OpenConnections {
    /// Counts one more, unless the address has `limit` of them.
    pub fn enter(&self, address: IpAddr, limit: usize) -> Option<ConnectionSlot> {
        let from = Subnet::of(address);
        let mut open = lock(&self.0);
        let count = open.get(&from).copied().unwrap_or(0);
        if count >= limit {
            return None;
        }
        open.insert(from, count + 1);
        Some(ConnectionSlot { open: self.clone(), from })
    }
}

impl Drop for ConnectionSlot {
    fn drop(&mut self) {
        let mut open = lock(&self.open.0);
        if let Some(count @ 2..) = open.remove(&self.from) {
            open.insert(self.from, count - 1);
        }
    }
}
