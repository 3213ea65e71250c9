//! How TCP and tungstenite are set up for a game: small buffers, and nothing held back.

use std::io;
use std::net::{SocketAddr, TcpListener};

use socket2::{Domain, Protocol, SockRef, Type};
use tokio::net::TcpStream;
use tokio_rustls::TlsStream;
use tokio_tungstenite::WebSocketStream;
use tokio_tungstenite::tungstenite::protocol::WebSocketConfig;

use super::throttle::Throttled;
use crate::transport::framing::MAX_MESSAGE_LEN;

pub(super) const HTTP_ALPN: &[u8] = b"http/1.1";
/// Connections that the system keeps until they are accepted.
const BACKLOG: i32 = 1024;
/// An honest peer's window keeps far less than this in the system's buffer. It bounds what a peer
/// costs that acknowledges what it has not read.
const SEND_BUFFER_BYTES: usize = 256 << 10;

pub(super) type Socket = WebSocketStream<TlsStream<Throttled>>;

pub(super) fn listen(address: SocketAddr) -> io::Result<TcpListener> {
    let domain = Domain::for_address(address);
    let socket = socket2::Socket::new(domain, Type::STREAM, Some(Protocol::TCP))?;
    // This lets a server listen again while its closed connections linger. On Windows that works
    // without, and the option would let another program take the port.
    if cfg!(unix) {
        socket.set_reuse_address(true)?;
    }
    if address.is_ipv6() {
        _ = socket.set_only_v6(false);
    }
    socket.set_nonblocking(true)?;
    socket.bind(&address.into())?;
    socket.listen(BACKLOG)?;
    Ok(socket.into())
}

pub(super) fn tune(stream: &TcpStream) {
    // The socket works without these, so a system may refuse them.
    _ = stream.set_nodelay(true);
    _ = SockRef::from(stream).set_send_buffer_size(SEND_BUFFER_BYTES);
}

pub(super) fn config() -> Option<WebSocketConfig> {
    let config = WebSocketConfig::default()
        .read_buffer_size(4 << 10)
        .write_buffer_size(MAX_MESSAGE_LEN)
        .max_write_buffer_size(8 * MAX_MESSAGE_LEN)
        .max_message_size(Some(MAX_MESSAGE_LEN))
        .max_frame_size(Some(MAX_MESSAGE_LEN));
    Some(config)
}
