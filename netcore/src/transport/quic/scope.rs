//! A quinn runtime that can end the tasks it spawned.
//!
//! quinn's own tasks keep an endpoint's socket open until every connection has drained, which takes
//! as long as a peer's round trips suggest. A server must free its port at a time that it chooses.

use std::net::UdpSocket;
use std::pin::Pin;
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Instant;
use std::{io, mem};

use quinn::{AsyncTimer, AsyncUdpSocket, Runtime, TokioRuntime};
use tokio::task::JoinSet;

#[derive(Debug, Default)]
pub(super) struct Scope(Mutex<JoinSet<()>>);

impl Scope {
    fn tasks(&self) -> MutexGuard<'_, JoinSet<()>> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    /// Returns when every task, and all that it held, has been dropped.
    pub(super) async fn shutdown(&self) {
        let mut tasks = mem::take(&mut *self.tasks());
        tasks.shutdown().await;
    }
}

impl Runtime for Scope {
    fn spawn(&self, future: Pin<Box<dyn Future<Output = ()> + Send>>) {
        let mut tasks = self.tasks();
        // Finished tasks stay in the set until they are joined.
        while tasks.try_join_next().is_some() {}
        tasks.spawn(future);
    }

    fn new_timer(&self, deadline: Instant) -> Pin<Box<dyn AsyncTimer>> {
        TokioRuntime.new_timer(deadline)
    }

    fn wrap_udp_socket(&self, socket: UdpSocket) -> io::Result<Arc<dyn AsyncUdpSocket>> {
        TokioRuntime.wrap_udp_socket(socket)
    }
}
