//! The built-in transport over TCP: WebSocket in TLS, through tokio-tungstenite. `framing` says what
//! goes in its messages, and why.
//!
//! - `client`: reaches a server, at first and after each stall.
//! - `server`: limits strangers.
//! - `acceptor`: takes a socket to a new connection, or to the open one that it is for.
//! - `link`: an open connection, from socket to socket.
//! - `exchange`: the reading and writing of one socket.
//! - `socket`: how TCP and tungstenite are set up.
//! - `throttle`: limits how fast a server reads.

mod acceptor;
mod client;
mod exchange;
mod link;
mod server;
mod socket;
mod throttle;

use std::fmt::Display;
use std::net::ToSocketAddrs;

use netcore_runtime::url::{Url, WEBSOCKET};

use self::client::Dialer;
use self::server::WebSocketServer;
use super::quic::socket::listen_by;
use super::quic::{self, Quic};
use super::threaded::ThreadedTransport;
use super::{Network, StartError, Transport, check_is_connectable};

/// How many free UDP ports are tried, to find one whose number is free for TCP too.
const PORT_TRIES: usize = 16;

/// The built-in network over TCP, for players whose network blocks UDP. Its URLs start with
/// `netcore+wss://`. It is encrypted, and a client checks the URL's key as it does over QUIC.
/// Needs the feature `websocket`.
///
/// Most games need only [`Game::allow_websocket`](crate::Game::allow_websocket). Every instance has
/// this network, so the type is for a transport that you add or wrap yourself.
///
/// ```
/// use netcore::prelude::*;
/// use netcore::transport::{Network, WebSocket};
///
/// let game = Game::new("duel");
/// let transport = WebSocket::new(&game).listen("127.0.0.1:0")?;
/// let server = GameInstance::dedicated_over(game, transport)?;
/// assert!(server.join_url().unwrap().starts_with("netcore+wss://127.0.0.1:"));
/// # Ok::<(), netcore::transport::StartError>(())
/// ```
#[derive(Debug, Clone)]
pub struct WebSocket {
    /// It has the same key, limits and allowed browsers as QUIC.
    pub(crate) settings: Quic,
}

impl Network for WebSocket {
    fn listen(&mut self, address: &str) -> Result<Box<dyn Transport>, StartError> {
        Ok(Box::new(bind(address, &self.settings)?))
    }

    fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        check_is_connectable(url)?;
        let transport = ThreadedTransport::start(None, |context| {
            Ok(Dialer::new(url.clone(), self.settings.timeout)?.run(context))
        });
        Ok(Box::new(transport?))
    }
}

fn bind(
    address: impl ToSocketAddrs + Display,
    settings: &Quic,
) -> Result<ThreadedTransport, StartError> {
    let listener = listen_by(address, socket::listen)?;
    let local = listener.local_addr().map_err(StartError::System)?;
    let (listening, certificates) =
        settings.credentials(&format!("netcore+{WEBSOCKET}://"), local)?;
    ThreadedTransport::start(Some(listening), |context| {
        let server = WebSocketServer::new(&context, listener, certificates, settings)?;
        Ok(server.run(context.arrive, context.stop))
    })
}

/// Listens for QUIC and for WebSocket, with one port number and one key. So QUIC's URL leads to both.
pub(crate) fn bind_beside_quic(
    address: impl ToSocketAddrs + Display,
    settings: &Quic,
) -> Result<Vec<Box<dyn Transport>>, StartError> {
    let identity = Some(settings.identity().map_err(StartError::System)?);
    let settings = Quic { identity, ..settings.clone() };
    let wanted = listen_by(address, Ok)?;
    let mut tries_left = if wanted.port() == 0 { PORT_TRIES } else { 1 };
    loop {
        let over_udp = quic::bind(wanted, &settings)?;
        tries_left -= 1;
        match bind(over_udp.local_addr().unwrap_or(wanted), &settings) {
            Err(StartError::PortInUse(_)) if tries_left > 0 => {}
            over_tcp => return Ok(vec![Box::new(over_udp), Box::new(over_tcp?)]),
        }
    }
}
