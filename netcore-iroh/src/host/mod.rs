//! A host's task: it keeps the join URL at the present relay, admits guests, and serves their links.

mod admission;
mod standbys;

use std::net::SocketAddr;
use std::sync::mpsc;
use std::time::Duration;

use iroh::{Endpoint, SecretKey, Watcher};
use netcore::Url;
use netcore::transport::__threaded::{
    ListenAddress, TaskContext, ThreadedTransport, connection_limits,
};
use netcore::transport::{NetworkSettings, StartError};
use tokio::sync::watch;
use tokio::task::JoinSet;
use tokio::time::sleep;

use self::admission::Admission;
use crate::endpoint::{self, EndpointSettings, Purpose};
use crate::guest_address::AddressClient;
use crate::network::join_url;
use crate::thread::{THREAD, count_guest};
use crate::{Iroh, IrohError};

/// How long a stopping host stays to repeat its close to guests that missed it, and to free its port.
const CLOSE_LIMIT: Duration = Duration::from_secs(1);
/// How long a host is without a relay before it warns.
const WARN_AFTER: Duration = Duration::from_secs(5);

/// Blocks until the sockets are bound, but not until a relay has answered.
pub(crate) fn listen(
    iroh: &Iroh,
    key: SecretKey,
    bind: Option<SocketAddr>,
    game: &NetworkSettings,
) -> Result<ThreadedTransport, StartError> {
    // The first relay stands in until the endpoint has chosen one.
    let (url, join_url) = watch::channel(join_url(key.public(), &iroh.relays[0])?);
    let relays = iroh.relays.iter().map(|url| endpoint::relay_config(iroh, url)).collect();
    let timeout = game.timeout();
    let limits = connection_limits(game);
    let iroh = iroh.clone();
    let (report, outcome) = mpsc::channel();
    let task = async move |context: TaskContext| {
        let resolver = endpoint::system_resolver();
        let purpose = Purpose::Host;
        let settings = EndpointSettings { key, relays, bind, timeout, purpose, resolver };
        let opened = endpoint::open(&iroh, settings).await.and_then(|endpoint| {
            let addresses = AddressClient::new(&endpoint);
            Ok((endpoint, addresses.map_err(|cause| IrohError::Socket(cause.to_string()))?))
        });
        match opened {
            Ok((endpoint, addresses)) => {
                _ = report.send(Ok(()));
                let admission = Admission::new(limits, addresses, context.overflow.clone());
                serve(endpoint, admission, url, context).await;
            }
            Err(error) => _ = report.send(Err(error)),
        }
    };
    let listening = ListenAddress { local: None, join_url };
    let transport =
        ThreadedTransport::start_on(&THREAD, Some(listening), |context| Ok(task(context)))?;
    outcome.recv().map_err(|cause| IrohError::Socket(cause.to_string()))??;
    Ok(transport)
}

async fn serve(
    endpoint: Endpoint,
    mut admission: Admission,
    url: watch::Sender<Url>,
    mut context: TaskContext,
) {
    let following = tokio::spawn(follow_relay(endpoint.clone(), url));
    let mut links = JoinSet::new();
    loop {
        // Strangers come last, so that a flood of them delays nothing else.
        tokio::select! {
            biased;
            _ = &mut context.stop => break,
            Some(_) = links.join_next() => {}
            (peer, link) = admission.next() => {
                links.spawn(count_guest(link));
                // If the game is gone or far behind, this drops the peer, which closes it.
                _ = context.arrive.try_send(Ok(peer));
            }
            Some(incoming) = endpoint.accept() => admission.consider(incoming),
        }
    }
    following.abort();
    drop(admission);
    // The game has dropped its peers, so each link is closing, within its own time limit.
    while links.join_next().await.is_some() {}
    endpoint::close(endpoint, CLOSE_LIMIT).await;
}

/// A host without a relay keeps the URL of its last one, to which it tries to return.
async fn follow_relay(endpoint: Endpoint, url: watch::Sender<Url>) {
    let mut statuses = endpoint.home_relay_status();
    loop {
        let home = statuses.get().into_iter().find(|relay| relay.is_connected());
        if let Some(Ok(present)) = home.as_ref().map(|home| join_url(endpoint.id(), home.url())) {
            url.send_replace(present);
        }
        let warn = async {
            if home.is_none() {
                sleep(WARN_AFTER).await;
                tracing::warn!(
                    "no relay answers, so nobody can join; check the relays' URLs and certificates"
                );
            }
            std::future::pending().await
        };
        tokio::select! {
            updated = statuses.updated() => if updated.is_err() { return },
            () = warn => {}
        }
    }
}
