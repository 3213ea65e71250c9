//! Reaches a server: resolves its name, and races a handshake to each of its addresses.
//!
//! quinn keeps a client's socket for a few round trips after the close, to repeat it if need be.

use std::net::SocketAddr;
use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::url::Url;
use quinn::{ClientConfig, Connection, Endpoint, EndpointConfig, TokioRuntime};
use tokio::task::JoinSet;
use tokio::time::{Instant, sleep, timeout_at};

use super::link::{NativeDialect, QuicLink, to_transport_error};
use super::socket;
use super::socket::filtered::FilteredSocket;
use super::tls::verifier;
use crate::transport::threaded::TaskContext;
use crate::transport::threaded::handshakes::HANDSHAKE_LIMIT;
use crate::transport::threaded::resolve::addresses_of;
use crate::transport::{TransportError, unreachable};

/// How many of a name's addresses are tried.
const MAX_ADDRESSES: u32 = 16;
/// The delay between the attempts on a name's addresses. With it, a server that has several
/// addresses seldom sees one client twice.
const HEAD_START: Duration = Duration::from_millis(50);

/// A client's task: connects, reports the outcome through `arrive`, and then serves the link.
pub(super) async fn run(url: Url, config: ClientConfig, timeout: Duration, context: TaskContext) {
    let TaskContext { arrive, overflow, stop, .. } = context;
    let outcome = tokio::select! {
        outcome = reach(&url, config, timeout) => outcome,
        _ = stop => return,
    };
    match outcome {
        Ok(connection) => {
            let address = connection.remote_address();
            let (peer, link) = QuicLink::open(connection, address, NativeDialect, overflow);
            // Sending fails only if the game is gone. That drops the peer, which closes the link.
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
    let addresses = addresses_of(url, timeout).await?;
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
            tracing::trace!(%address, "trying an address");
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
            Err(AttemptFailure::Silence) => failure = silence(),
            Err(AttemptFailure::NoSocket(cause)) => failure = unreachable(url, cause),
            Err(AttemptFailure::Rejected(error)) => return Err(error),
        }
    }
    Err(failure)
}

/// Why one address gave no connection.
enum AttemptFailure {
    /// This machine cannot send there, as when it has no IPv6.
    NoSocket(String),
    Silence,
    /// A server answered, which settles the matter for every address.
    Rejected(TransportError),
}

async fn handshake(
    address: SocketAddr,
    config: ClientConfig,
) -> Result<Connection, AttemptFailure> {
    let runtime = Arc::new(TokioRuntime);
    let endpoint = socket::towards(address)
        .and_then(|socket| FilteredSocket::new(socket, None))
        .and_then(|socket| {
            Endpoint::new_with_abstract_socket(EndpointConfig::default(), None, socket, runtime)
        })
        .map_err(|error| AttemptFailure::NoSocket(error.to_string()))?;
    let connecting = endpoint
        .connect_with(config, address, verifier::SERVER_NAME)
        .map_err(|error| AttemptFailure::NoSocket(error.to_string()))?;
    connecting.await.map_err(|error| match to_transport_error(error) {
        TransportError::TimedOut => AttemptFailure::Silence,
        error => AttemptFailure::Rejected(error),
    })
}
