//! Reaches a server: resolves its name, and races a handshake to each of its addresses.
//!
//! quinn keeps a client's socket for a few round trips after the close, to repeat it if need be.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::url::Url;
use quinn::{ClientConfig, Connection, Endpoint, EndpointConfig, TokioRuntime};
use tokio::net::lookup_host;
use tokio::sync::mpsc;
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout as within, timeout_at};

use super::link::{Link, Native, explain};
use super::network_thread::Stop;
use super::peer::{Arrival, Overflow};
use super::resolve::resolve;
use super::settings::HANDSHAKE_LIMIT;
use super::sieve::FilteredSocket;
use super::{socket, verifier};
use crate::transport::TransportError;

/// Long enough for a system's resolver to try a second name server.
const RESOLVE_LIMIT: Duration = Duration::from_secs(10);
/// How many of a name's addresses are tried.
const MAX_ADDRESSES: u32 = 16;
/// Each address's lead over the next, so that a server with several seldom sees one client twice.
const HEAD_START: Duration = Duration::from_millis(50);

pub(super) async fn run(
    url: Url,
    config: ClientConfig,
    timeout: Duration,
    arrive: mpsc::Sender<Arrival>,
    overflow: Arc<Overflow>,
    stop: Stop,
) {
    let outcome = tokio::select! {
        outcome = reach(&url, config, timeout) => outcome,
        _ = stop => return,
    };
    // Sending fails only if the game is gone. That drops the peer, which closes the link.
    let open = |connection: Connection| {
        let address = connection.remote_address();
        Link::open(connection, address, Native, overflow)
    };
    match outcome.map(open) {
        Ok((peer, link)) => {
            drop(arrive.try_send(Ok(peer)));
            link.await;
        }
        Err(error) => drop(arrive.try_send(Err(error))),
    }
}

async fn reach(
    url: &Url,
    config: ClientConfig,
    timeout: Duration,
) -> Result<Connection, TransportError> {
    let look_up = || {
        let name = (url.host().to_owned(), url.port());
        async move { Ok(lookup_host(name).await?.collect()) }
    };
    let addresses = match within(timeout.min(RESOLVE_LIMIT), resolve(look_up)).await {
        Ok(Ok(addresses)) => addresses,
        Ok(Err(error)) => Err(unreachable(url, format!("the name did not resolve ({error})")))?,
        Err(_) => Err(unreachable(url, "the name did not resolve in time".into()))?,
    };
    race(url, addresses, config, Instant::now() + timeout.min(HANDSHAKE_LIMIT)).await
}

/// Returns the first connection that any of the URL's addresses gives.
pub(super) async fn race(
    url: &Url,
    addresses: impl IntoIterator<Item = SocketAddr>,
    config: ClientConfig,
    deadline: Instant,
) -> Result<Connection, TransportError> {
    let mut attempts = JoinSet::new();
    for (rank, address) in (0..MAX_ADDRESSES).zip(addresses) {
        let config = config.clone();
        attempts.spawn(async move {
            if rank > 0 {
                sleep(HEAD_START * rank).await;
            }
            handshake(address, config).await
        });
    }

    let silence = || unreachable(url, "no answer came in time".into());
    let mut failure = unreachable(url, "the name has no address".into());
    while let Some(attempt) =
        timeout_at(deadline, attempts.join_next()).await.map_err(|_| silence())?
    {
        match attempt.map_err(|panic| TransportError::Other(panic.to_string()))? {
            Ok(connection) => return Ok(connection),
            Err(Miss::Silence) => failure = silence(),
            Err(Miss::NoSocket(cause)) => failure = unreachable(url, cause),
            Err(Miss::Rejected(error)) => return Err(error),
        }
    }
    Err(failure)
}

fn unreachable(url: &Url, cause: String) -> TransportError {
    TransportError::Unreachable { address: url.authority(), cause }
}

/// Why one address gave no connection.
enum Miss {
    /// This machine cannot send there, as when it has no IPv6.
    NoSocket(String),
    Silence,
    /// A server answered, which settles the matter for every address.
    Rejected(TransportError),
}

async fn handshake(address: SocketAddr, config: ClientConfig) -> Result<Connection, Miss> {
    let runtime = Arc::new(TokioRuntime);
    let endpoint = socket::towards(address)
        .and_then(|socket| FilteredSocket::new(socket, None))
        .and_then(|socket| {
            Endpoint::new_with_abstract_socket(EndpointConfig::default(), None, socket, runtime)
        })
        .map_err(|error| Miss::NoSocket(error.to_string()))?;
    let connecting = endpoint
        .connect_with(config, address, verifier::SERVER_NAME)
        .map_err(|error| Miss::NoSocket(error.to_string()))?;
    connecting.await.map_err(|error| match explain(error) {
        TransportError::TimedOut => Miss::Silence,
        error => Miss::Rejected(error),
    })
}
