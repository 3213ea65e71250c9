//! One TCP connection. It carries one request, or becomes a client of the relay.

use std::convert::Infallible;
use std::io;
use std::net::{IpAddr, Shutdown};
use std::sync::Arc;
use std::sync::atomic::{AtomicBool, Ordering};

use axum::body::Body;
use axum::http::header::{AUTHORIZATION, CONNECTION};
use axum::http::{HeaderMap, HeaderValue, Request, StatusCode};
use axum::response::{IntoResponse, Response};
use hyper::body::Incoming;
use hyper::server::conn::http1;
use hyper::service::{Service, service_fn};
use hyper_util::rt::TokioIo;
use iroh_relay::http::{RELAY_PATH, RELAY_PROBE_PATH};
use iroh_relay::server::RelayService;
use iroh_relay::server::http_server::RelayServiceWithNotify;
use iroh_relay::server::streams::MaybeTlsStream;
use netcore_directory::__parts::{MAX_HEAD_BYTES, Routes};
use netcore_iroh::__protocol::{ADDRESS_HEADER, PATH as GUESTS_PATH};
use socket2::{SockRef, Socket};
use tokio::net::TcpStream;
use tokio::sync::Notify;
use tokio_rustls::TlsAcceptor;

use crate::clients::{RelayClients, SENDER_HEADER};

/// All that answers requests.
pub(crate) struct Handlers {
    pub(crate) tls: Option<TlsAcceptor>,
    pub(crate) directory: Routes,
    pub(crate) relay: RelayService,
    pub(crate) clients: Arc<RelayClients>,
}

/// Shuts a socket when it is dropped. The relay takes a socket over before its client has proved a
/// key, and would then wait for that proof for ever.
struct ShutdownGuard(Option<Socket>);

impl Drop for ShutdownGuard {
    fn drop(&mut self) {
        if let Some(socket) = &self.0 {
            _ = socket.shutdown(Shutdown::Both);
        }
    }
}

impl Handlers {
    /// Returns once the request is answered, or the relay has a new client. Dropping it before that
    /// ends the connection.
    pub(crate) async fn serve(self: Arc<Self>, stream: TcpStream, peer: IpAddr) -> io::Result<()> {
        stream.set_nodelay(true)?;
        let mut guard = ShutdownGuard(Some(SockRef::from(&stream).try_clone()?));
        let stream = match &self.tls {
            Some(tls) => MaybeTlsStream::Tls(tls.accept(stream).await?),
            None => MaybeTlsStream::Plain(stream),
        };
        let on_established = Arc::new(Notify::new());
        let established = on_established.notified();
        let relay = RelayServiceWithNotify::new(self.relay.clone(), on_established.clone());
        let is_upgraded = AtomicBool::new(false);
        let service = service_fn(|request| async {
            let mut response = self.answer(peer, request, &relay).await;
            if response.status() == StatusCode::SWITCHING_PROTOCOLS {
                is_upgraded.store(true, Ordering::Relaxed);
            } else {
                response.headers_mut().insert(CONNECTION, HeaderValue::from_static("close"));
            }
            Ok::<_, Infallible>(response)
        });
        let mut http = http1::Builder::new();
        http.max_buf_size(MAX_HEAD_BYTES);
        let served = http.serve_connection(TokioIo::new(stream), service).with_upgrades().await;
        served.map_err(io::Error::other)?;
        if is_upgraded.load(Ordering::Relaxed) {
            established.await;
        }
        guard.0 = None;
        Ok(())
    }

    async fn answer(
        &self,
        peer: IpAddr,
        request: Request<Incoming>,
        relay: &RelayServiceWithNotify,
    ) -> Response {
        let path = request.uri().path();
        if let Some(guest) = path.strip_prefix(GUESTS_PATH) {
            return self.tell_address(guest, request.headers());
        }
        match path {
            RELAY_PROBE_PATH => StatusCode::OK.into_response(),
            RELAY_PATH => self.upgrade(peer, request, relay).await,
            _ => self.directory.answer(peer, request).await.into_response(),
        }
    }

    async fn upgrade(
        &self,
        peer: IpAddr,
        mut request: Request<Incoming>,
        relay: &RelayServiceWithNotify,
    ) -> Response {
        let sender = self.directory.sender(peer, request.headers());
        let Some(sender) = sender.and_then(|sender| sender.to_string().try_into().ok()) else {
            return StatusCode::BAD_REQUEST.into_response();
        };
        request.headers_mut().insert(SENDER_HEADER, sender);
        match relay.call(request).await {
            Ok(response) => response.map(|body| Body::new(Box::into_pin(body))),
            Err(_) => StatusCode::BAD_REQUEST.into_response(),
        }
    }

    /// It never answers 404, which tells a host that this relay knows no addresses at all.
    fn tell_address(&self, guest: &str, headers: &HeaderMap) -> Response {
        let header = headers.get(AUTHORIZATION).and_then(|header| header.to_str().ok());
        let proof = header.and_then(|header| header.strip_prefix("Bearer "));
        let address = proof.and_then(|proof| self.clients.address_of(guest.parse().ok()?, proof));
        match address {
            Some(address) => [(ADDRESS_HEADER, address.to_string())].into_response(),
            None => StatusCode::FORBIDDEN.into_response(),
        }
    }
}
