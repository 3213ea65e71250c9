//! Why a transport could not start, and why a link failed.

use std::io;
use std::net::SocketAddr;

use netcore_runtime::limits::Limit;
#[cfg(any(feature = "quic", all(target_family = "wasm", target_os = "unknown")))]
use netcore_runtime::url::Url;
use netcore_runtime::url::UrlError;
use netcore_runtime::world::{DisconnectReason, TravelError};

/// Why a link broke, or never came up.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum TransportError {
    /// The server's key is not the one in the URL.
    #[error(
        "the server's key is not the one in the URL, so it has restarted or is another server; \
         ask its host for the current join URL"
    )]
    WrongKey,
    /// No server answered, or its name did not resolve.
    #[error(
        "cannot reach a server at {address}: {cause}; check the address, that the server runs, \
         and that no firewall blocks its port: UDP, or TCP for WebSocket"
    )]
    Unreachable {
        /// The address that was tried.
        address: String,
        /// What came of trying.
        cause: String,
    },
    /// As `Unreachable`, on a network where a player has no address or port to check. The text says
    /// why, and what to do.
    #[error("cannot reach the host: {0}")]
    HostUnreachable(String),
    /// The server answered, but takes no more connections.
    #[error("the server takes no more connections; try again later")]
    Refused,
    /// The peer passed one of this transport's limits, or this end passed the peer's.
    #[error("{0}")]
    OverLimit(Limit),
    /// The server takes no players from web pages of this origin.
    #[error(
        "pages from {0} may not join; open the game's own page, or add this origin to \
         `Game::allow_browsers_from`"
    )]
    OriginRefused(String),
    /// The peer's web page was closed, or went to another address.
    #[error("the player's page was closed")]
    PageClosed,
    /// Nothing came from the peer for the whole time-out.
    #[error("the peer fell silent and timed out; check the network, and that it still runs")]
    TimedOut,
    /// Any other fault, in words that are safe to print.
    #[error("the connection failed: {0}")]
    Other(String),
}

/// Why a server or client could not start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum StartError {
    /// The URL to connect to is malformed.
    #[error(transparent)]
    Url(#[from] UrlError),
    /// The URL to connect to has the host `0.0.0.0` or `[::]`.
    #[error(
        "{0} is an address to listen on, not to connect to; use the server's join URL, \
         or 127.0.0.1 for a server on this machine"
    )]
    WildcardHost(String),
    /// The address to listen on is malformed, or does not resolve.
    #[error(
        "cannot listen on {address:?}: {cause}; write an address and a port, such as \
         0.0.0.0:7777 for every network or 127.0.0.1:7777 for this machine alone"
    )]
    BindAddress {
        /// The address as given.
        address: String,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// Another socket has the port.
    #[error(
        "cannot listen on {0}: the port is in use; stop the program that has it, \
         or choose another port (0 picks a free one)"
    )]
    PortInUse(SocketAddr),
    /// The system refused the address for another reason.
    #[error(
        "cannot listen on {address}: {cause}; use one of this machine's addresses, \
         or 0.0.0.0, and a port above 1023"
    )]
    Bind {
        /// The address that was refused.
        address: SocketAddr,
        /// The system's reason.
        cause: io::Error,
    },
    /// The system gave no thread, file descriptor or random numbers.
    #[error("cannot start networking: {0}; check the process's limits on threads and open files")]
    System(io::Error),
    /// The URL names no map of the game, or one that cannot be started so.
    #[error(transparent)]
    Travel(TravelError),
    /// The instance has no way to open another transport.
    #[error(
        "this instance has no network to open a transport on; turn on the `quic` feature, or \
         start it with `GameInstance::open_over`"
    )]
    NoNetwork,
    /// The URL or the address has `netcore+NAME://`, with this name, and the game has no such network.
    #[error(
        "this game has no network named {0:?}; add it with `Game::network`, or use another of the \
         server's join URLs"
    )]
    UnknownNetwork(String),
    /// A network of the game's own could not start, for its own reason.
    #[error(transparent)]
    Network(Box<dyn std::error::Error + Send + Sync>),
    /// The game allows browsers, but netcore was built without the means.
    #[error("`Game::allow_browsers` needs netcore's `browser` feature on a server; turn it on")]
    NoBrowserFeature,
    /// The game allows WebSocket, or a URL asks for it, but netcore was built without the means.
    #[error("WebSocket needs netcore's `websocket` feature outside a web page; turn it on")]
    NoWebSocketFeature,
    /// A page was to join over WebSocket by a URL with a whole public key, which it cannot check there.
    #[error(
        "a browser cannot join {0} over WebSocket, as it cannot check a key there; give the server \
         a certificate from an authority, with `ServerIdentity::load_certificate`"
    )]
    NoAuthority(String),
    /// The browser has no WebTransport, or keeps it from this page.
    #[error(
        "this page has no WebTransport; use a recent browser, and serve the page over https or \
         from localhost"
    )]
    NoWebTransport,
    /// A page was given a URL with neither a whole public key nor a host name for a certificate.
    #[error(
        "a browser cannot join {0} by this URL; give the whole join URL, with its key, of a \
         server whose game has `Game::allow_browsers`, or the name in that server's certificate"
    )]
    NotForBrowsers(String),
    /// The browser would not try to connect, for this reason.
    #[error(
        "the browser refuses to connect: {0}; check the address, and the page's content security \
         policy"
    )]
    BrowserRefused(String),
    /// A page was told to listen.
    #[error("a web page cannot listen; join a server, or play standalone")]
    PageCannotListen,
}

impl From<TravelError> for StartError {
    fn from(error: TravelError) -> Self {
        match error {
            TravelError::Url(error) => Self::Url(error),
            error => Self::Travel(error),
        }
    }
}

#[cfg(any(feature = "quic", all(target_family = "wasm", target_os = "unknown")))]
pub(crate) fn unreachable(url: &Url, cause: String) -> TransportError {
    TransportError::Unreachable { address: url.authority(), cause }
}

/// Refuses the address that a server listens on, where the one that leads to it is meant.
#[cfg(any(feature = "quic", all(target_family = "wasm", target_os = "unknown")))]
pub(crate) fn check_is_connectable(url: &Url) -> Result<(), StartError> {
    match url.host().parse::<std::net::IpAddr>() {
        Ok(ip) if ip.is_unspecified() => Err(StartError::WildcardHost(url.authority())),
        _ => Ok(()),
    }
}

/// How a transport's failure ends a connection.
pub(crate) fn reason_for(error: TransportError) -> DisconnectReason {
    match error {
        TransportError::WrongKey => DisconnectReason::WrongKey,
        TransportError::TimedOut => DisconnectReason::TimedOut,
        TransportError::Unreachable { .. } | TransportError::HostUnreachable(_) => {
            DisconnectReason::Unreachable(error.to_string())
        }
        TransportError::Refused => DisconnectReason::Transport(error.to_string()),
        TransportError::OverLimit(limit) => DisconnectReason::OverLimit(limit),
        TransportError::OriginRefused(_) => DisconnectReason::Refused(error.to_string()),
        TransportError::PageClosed => DisconnectReason::Left,
        TransportError::Other(cause) => DisconnectReason::Transport(cause),
    }
}
