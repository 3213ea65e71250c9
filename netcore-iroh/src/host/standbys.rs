//! Takes in the standby connections of a host's guests. They are not strangers, so the limits on
//! joining do not count them. Each link has one at most, and one handshake.

use std::collections::HashMap;
use std::convert::Infallible;
use std::future::pending;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use iroh::EndpointId;
use iroh::endpoint::Incoming;
use tokio::sync::mpsc;
use tokio::time::sleep;

use crate::link::Connections;

/// The least time between two of a link's handshakes, as each costs a signature.
const HANDSHAKE_PAUSE: Duration = Duration::from_millis(500);

/// The open links, by the key that their standbys have.
#[derive(Clone, Default)]
pub(super) struct Standbys(Arc<Mutex<HashMap<EndpointId, mpsc::Sender<Incoming>>>>);

/// Takes a link off the list when it ends.
struct Registration<'a> {
    standbys: &'a Standbys,
    key: EndpointId,
}

impl Drop for Registration<'_> {
    fn drop(&mut self) {
        self.standbys.links().remove(&self.key);
    }
}

impl Standbys {
    fn links(&self) -> MutexGuard<'_, HashMap<EndpointId, mpsc::Sender<Incoming>>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn link_that_expects(&self, key: EndpointId) -> Option<mpsc::Sender<Incoming>> {
        self.links().get(&key).cloned()
    }

    /// Gives a link each standby that its guest opens, until this is dropped.
    pub(super) async fn serve(&self, connections: &Connections) -> Infallible {
        let key = connections.standby_key.public();
        let (sender, mut arrivals) = mpsc::channel(1);
        self.links().insert(key, sender);
        let _registration = Registration { standbys: self, key };

        let mut next = arrivals.recv().await;
        while let Some(incoming) = next {
            let accepting = async {
                // So far only the relay has vouched for the key.
                if let Some(standby) = incoming.await.ok().filter(|it| it.remote_id() == key) {
                    connections.set_standby(Some(standby));
                }
                pending::<Infallible>().await
            };
            // A newer try replaces one that hangs.
            let waiting = async {
                sleep(HANDSHAKE_PAUSE).await;
                arrivals.recv().await
            };
            next = tokio::select! {
                never = accepting => match never {},
                next = waiting => next,
            };
        }
        pending().await
    }
}
