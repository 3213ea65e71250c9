//! Reaches a host through its relay. iroh checks the host's key in the handshake, and looks for a
//! direct path afterwards.

mod standby;

use std::sync::Arc;
use std::time::Duration;

use iroh::endpoint::{ConnectError, ConnectingError, Connection};
use iroh::{Endpoint, EndpointAddr, EndpointId, RelayUrl, SecretKey, Watcher};
use netcore::transport::__threaded::{TaskContext, ThreadedTransport};
use netcore::transport::{StartError, TransportError};

use self::standby::StandbyDialer;
use crate::Iroh;
use crate::endpoint::{self, ALPN, EndpointSettings, Purpose};
use crate::guest_address::protocol::consent_to;
use crate::link::{self, Connections, to_transport_error};
use crate::thread::THREAD;

/// The longest wait for the relay and then the host.
const CONNECT_LIMIT: Duration = Duration::from_secs(8);
/// How long dropping the transport waits for the close packet to leave.
const CLOSE_LIMIT: Duration = Duration::from_millis(100);

pub(crate) struct Target {
    pub(crate) host: EndpointId,
    pub(crate) relay: RelayUrl,
}

impl Target {
    fn address(&self) -> EndpointAddr {
        EndpointAddr::new(self.host).with_relay_url(self.relay.clone())
    }
}

pub(crate) fn connect(
    iroh: &Iroh,
    key: SecretKey,
    target: Target,
    timeout: Duration,
) -> Result<ThreadedTransport, StartError> {
    let iroh = iroh.clone();
    ThreadedTransport::start_on(&THREAD, None, |context| {
        Ok(run(iroh, key, target, timeout, context))
    })
}

/// Connects, reports the outcome to the game, and then serves the link.
async fn run(iroh: Iroh, key: SecretKey, target: Target, timeout: Duration, context: TaskContext) {
    let TaskContext { arrive, overflow, stop, .. } = context;
    let patience = timeout.min(CONNECT_LIMIT);
    let resolver = endpoint::system_resolver();
    let relay = endpoint::relay_config(&iroh, &target.relay);
    let settings = EndpointSettings {
        key,
        relays: vec![relay.with_auth_token(consent_to(target.host))],
        bind: None,
        timeout,
        purpose: Purpose::Guest,
        resolver: resolver.clone(),
    };
    let endpoint = match endpoint::open(&iroh, settings).await {
        Ok(endpoint) => endpoint,
        Err(error) => return drop(arrive.try_send(Err(TransportError::Other(error.to_string())))),
    };
    let outcome = tokio::select! {
        outcome = reach(&endpoint, &target, patience) => Some(outcome),
        _ = stop => None,
    };
    let mut dialer = StandbyDialer::new(iroh, target, timeout, resolver);
    match outcome.map(|reached| reached.and_then(Connections::new)) {
        Some(Ok(connections)) => {
            let connections = Arc::new(connections);
            let (peer, link) = link::open(connections.clone(), None, overflow);
            // Sending fails only if the game is gone. That drops the peer, which closes the link.
            drop(arrive.try_send(Ok(peer)));
            tokio::select! {
                () = link => {}
                never = dialer.serve(&connections) => match never {},
            }
        }
        Some(Err(error)) => drop(arrive.try_send(Err(error))),
        None => {}
    }
    tokio::join!(endpoint::close(endpoint, CLOSE_LIMIT), dialer.close_endpoint(CLOSE_LIMIT));
}

async fn reach(
    endpoint: &Endpoint,
    target: &Target,
    patience: Duration,
) -> Result<Connection, TransportError> {
    let error = match tokio::time::timeout(patience, endpoint.connect(target.address(), ALPN)).await
    {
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
    let relay = &target.relay;
    TransportError::HostUnreachable(match has_relay {
        true => format!(
            "the relay at {relay} answers, but the host is not there, so it has closed or \
             restarted; ask for a new code or URL"
        ),
        false => format!(
            "the relay at {relay} does not answer, is full, or has a certificate that is not \
             trusted; check the network, and try again later"
        ),
    })
}
