//! A quinn runtime that can end the tasks it spawned.
//!
//! quinn's own tasks keep an endpoint's socket open until every connection has drained, which takes
//! as long as a peer's round trips suggest. A server must free its port at a time that it chooses.
//!
//! The tasks are also silenced, as a peer can make quinn log a warning for each packet.

use std::net::UdpSocket;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use std::{io, mem};

use quinn::{AsyncTimer, AsyncUdpSocket, Runtime, TokioRuntime};
use tokio::task::JoinSet;
use tracing::instrument::WithSubscriber;
use tracing::subscriber::NoSubscriber;
use tracing::{Dispatch, dispatcher};

/// A dispatcher that discards everything. Returns `None` if the program has no subscriber, as
/// setting any dispatcher would end tracing's fallback on the `log` crate.
fn silence() -> Option<Dispatch> {
    dispatcher::get_default(|current| !current.is::<NoSubscriber>()).then(Dispatch::none)
}

/// Silences a call into quinn that runs outside its tasks.
pub(super) fn silently<T>(work: impl FnOnce() -> T) -> T {
    let _guard = silence().as_ref().map(dispatcher::set_default);
    work()
}

#[derive(Debug, Default)]
pub(super) struct ScopedRuntime(Mutex<JoinSet<()>>);

impl ScopedRuntime {
    fn tasks(&self) -> MutexGuard<'_, JoinSet<()>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns when every task, and all that it held, has been dropped.
    pub(super) async fn shutdown(&self) {
        let mut tasks = mem::take(&mut *self.tasks());
        tasks.shutdown().await;
    }
}

impl Runtime for ScopedRuntime {
    fn spawn(&self, future: Pin<Box<dyn Future<Output = ()> + Send>>) {
        let mut tasks = self.tasks();
        // Finished tasks stay in the set until they are joined.
        while tasks.try_join_next().is_some() {}
        match silence() {
            Some(silence) => tasks.spawn(future.with_subscriber(silence)),
            None => tasks.spawn(future),
        };
    }

    fn new_timer(&self, deadline: Instant) -> Pin<Box<dyn AsyncTimer>> {
        TokioRuntime.new_timer(deadline)
    }

    fn wrap_udp_socket(&self, socket: UdpSocket) -> io::Result<Arc<dyn AsyncUdpSocket>> {
        TokioRuntime.wrap_udp_socket(socket)
    }
}
