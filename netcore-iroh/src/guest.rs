//! Reaches a host through its relay. iroh checks the host's key in the handshake, and looks for a
//! direct path afterwards.

use std::time::Duration;

use iroh::endpoint::{ConnectError, ConnectingError, Connection};
use iroh::{Endpoint, EndpointAddr, EndpointId, RelayUrl, SecretKey, Watcher};
use netcore::transport::__threaded::{TaskContext, ThreadedTransport};
use netcore::transport::{StartError, TransportError};

use crate::Iroh;
use crate::endpoint::{self, ALPN, EndpointSettings};
use crate::guest_address::protocol::consent_to;
use crate::link::{self, to_transport_error};
use crate::thread::THREAD;

/// The longest wait for the relay and then the host.
const CONNECT_LIMIT: Duration = Duration::from_secs(8);
/// How long dropping the transport waits for the close packet to leave.
const CLOSE_LIMIT: Duration = Duration::from_millis(100);

pub(crate) struct Target {
    pub(crate) host: EndpointId,
    pub(crate) relay: RelayUrl,
}

pub(crate) fn connect(
    iroh: &Iroh,
    key: SecretKey,
    target: Target,
    timeout: Duration,
) -> Result<ThreadedTransport, StartError> {
    let relay =
        endpoint::relay_config(iroh, &target.relay).with_auth_token(consent_to(target.host));
    let settings =
        EndpointSettings { key, relays: vec![relay], bind: None, timeout, is_host: false };
    let iroh = iroh.clone();
    ThreadedTransport::start_on(&THREAD, None, |context| Ok(run(iroh, settings, target, context)))
}

/// Connects, reports the outcome to the game, and then serves the link.
async fn run(iroh: Iroh, settings: EndpointSettings, target: Target, context: TaskContext) {
    let TaskContext { arrive, overflow, stop, .. } = context;
    let patience = settings.timeout.min(CONNECT_LIMIT);
    let endpoint = match endpoint::open(&iroh, settings).await {
        Ok(endpoint) => endpoint,
        Err(error) => return drop(arrive.try_send(Err(TransportError::Other(error.to_string())))),
    };
    let outcome = tokio::select! {
        outcome = reach(&endpoint, &target, patience) => Some(outcome),
        _ = stop => None,
    };
    match outcome {
        Some(Ok(connection)) => {
            let (peer, link) = link::open(connection, None, overflow);
            // Sending fails only if the game is gone. That drops the peer, which closes the link.
            drop(arrive.try_send(Ok(peer)));
            link.await;
        }
        Some(Err(error)) => drop(arrive.try_send(Err(error))),
        None => {}
    }
    endpoint::close(endpoint, CLOSE_LIMIT).await;
}

async fn reach(
    endpoint: &Endpoint,
    target: &Target,
    patience: Duration,
) -> Result<Connection, TransportError> {
    let address = EndpointAddr::new(target.host).with_relay_url(target.relay.clone());
    let error = match tokio::time::timeout(patience, endpoint.connect(address, ALPN)).await {
        Ok(Ok(connection)) => return Ok(connection),
        Ok(Err(
            ConnectError::Connection { source, .. }
            | ConnectError::Connecting {
                source: ConnectingError::ConnectionError { source, .. },
                ..
            },
        )) => to_transport_error(source),
        Ok(Err(error)) => TransportError::Other(format!("{error:#}")),
        Err(_) => TransportError::TimedOut,
    };
    Err(if error == TransportError::TimedOut { silence(endpoint, target) } else { error })
}

/// Says whether it is the relay or the host that does not answer.
fn silence(endpoint: &Endpoint, target: &Target) -> TransportError {
    let has_relay = endpoint.home_relay_status().get().iter().any(|relay| relay.is_connected());
    let cause = match has_relay {
        true => "the relay answers, but the host is not there, so it has closed or restarted",
        false => "the relay does not answer, is full, or has a certificate that is not trusted",
    };
    TransportError::Unreachable { address: target.relay.to_string(), cause: cause.into() }
}
