//! Accepts connections, and bounds their number and their time. Each carries one request.

use std::collections::HashMap;
use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, SocketAddr};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use axum::Router;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use hyper_util::service::TowerToHyperService;
use tokio::net::{TcpListener, TcpStream};
use tokio::task::JoinSet;
use tokio::time::{sleep, timeout};

use crate::Config;
use crate::origin::Subnet;
use crate::routes::{Peer, lock, router};

/// The most that a request's line and headers may have.
const MAX_HEAD_BYTES: usize = 16 << 10;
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
        let Self { listener, config, .. } = self;
        let router = router(config.clone());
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
            if let Some(slot) = open.enter(Subnet::of(peer), limit) {
                let served = timeout(config.request_timeout, serve(stream, peer, router.clone()));
                connections.spawn(async move {
                    _ = served.await;
                    drop(slot);
                });
            } else {
                tracing::trace!(%peer, "connection closed: address has too many");
            }
        }
    }
}

async fn serve(stream: TcpStream, peer: IpAddr, router: Router) -> hyper::Result<()> {
    let routes = TowerToHyperService::new(router);
    let service = service_fn(move |mut request| {
        request.extensions_mut().insert(Peer(peer));
        routes.call(request)
    });
    let mut http = http1::Builder::new();
    http.keep_alive(false).max_buf_size(MAX_HEAD_BYTES);
    http.serve_connection(TokioIo::new(stream), service).await
}

/// How many connections each address has open.
#[derive(Clone, Default)]
struct OpenConnections(Arc<Mutex<HashMap<Subnet, usize>>>);

/// One connection's share of its address's limit.
struct ConnectionSlot {
    open: OpenConnections,
    from: Subnet,
}

impl OpenConnections {
    fn enter(&self, from: Subnet, limit: usize) -> Option<ConnectionSlot> {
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
