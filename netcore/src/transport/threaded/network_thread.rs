//! The one thread on which every built-in transport of the process does its I/O.
//!
//! It has a tokio runtime of its own, so links live on whether the game has no runtime, has one, or
//! blocks it. It starts with the first transport, and sleeps when there is none.

use std::convert::Infallible;
use std::sync::{Mutex, PoisonError, mpsc};
use std::time::Duration;
use std::{future, io, thread};

use tokio::runtime::{Builder, Handle};
use tokio::sync::oneshot;

/// The longest that dropping a [`TaskGuard`] blocks. Tasks bound their own closing well below this.
const STOP_LIMIT: Duration = Duration::from_secs(3);
/// Tasks polled between two looks at the sockets. With tokio's 61, a peer's burst can fill a
/// socket's buffer while this thread is busy sending.
const EVENT_INTERVAL: u32 = 4;

/// A thread that starts when it is first needed.
pub struct LazyThread {
    name: &'static str,
    tune: fn(&mut Builder) -> &mut Builder,
    started: Mutex<Option<NetworkThread>>,
}

impl LazyThread {
    pub const fn new(name: &'static str, tune: fn(&mut Builder) -> &mut Builder) -> Self {
        Self { name, tune, started: Mutex::new(None) }
    }

    pub(crate) fn get(&self) -> io::Result<NetworkThread> {
        let mut started = self.started.lock().unwrap_or_else(PoisonError::into_inner);
        match &*started {
            Some(thread) => Ok(thread.clone()),
            None => Ok(started.insert(NetworkThread::launch(self.name, self.tune)?).clone()),
        }
    }
}

pub(crate) static SHARED: LazyThread =
    LazyThread::new("netcore-network", |runtime| runtime.event_interval(EVENT_INTERVAL));

#[derive(Clone)]
pub(crate) struct NetworkThread(Handle);

impl NetworkThread {
    fn launch(name: &str, tune: fn(&mut Builder) -> &mut Builder) -> io::Result<Self> {
        let (sender, launched) = mpsc::channel();
        // The runtime is built on the new thread. If it were built here and the spawn failed, it
        // would be dropped here, which panics if the caller is async code.
        thread::Builder::new().name(name.into()).spawn(move || {
            match tune(Builder::new_current_thread().enable_all()).build() {
                Ok(runtime) => {
                    let _ = sender.send(Ok(Self(runtime.handle().clone())));
                    runtime.block_on(future::pending::<()>());
                }
                Err(error) => drop(sender.send(Err(error))),
            }
        })?;
        launched.recv().map_err(io::Error::other)?
    }

    pub(crate) fn handle(&self) -> &Handle {
        &self.0
    }

    pub(crate) fn spawn(&self, task: impl Future<Output = ()> + Send + 'static) {
        self.0.spawn(task);
    }

    /// Runs a task that is to finish soon after its [`StopRequest`] resolves.
    pub(crate) fn start<F>(
        &self,
        task: impl FnOnce(StopRequest) -> io::Result<F>,
    ) -> io::Result<TaskGuard>
    where
        F: Future<Output = ()> + Send + 'static,
    {
        let (stop, stopped) = oneshot::channel();
        let (running, finished) = mpsc::channel();
        let task = task(stopped)?;
        self.spawn(async move {
            task.await;
            drop(running);
        });
        Ok(TaskGuard { stop: Some(stop), finished: Mutex::new(finished) })
    }
}

/// Resolves when the task's `TaskGuard` is dropped.
pub type StopRequest = oneshot::Receiver<Infallible>;

/// Owns a task. Dropping it tells the task to stop, and waits for that.
pub(crate) struct TaskGuard {
    stop: Option<oneshot::Sender<Infallible>>,
    /// In a mutex only so that a transport is `Sync`.
    finished: Mutex<mpsc::Receiver<Infallible>>,
}

impl Drop for TaskGuard {
    fn drop(&mut self) {
        self.stop = None;
        if let Ok(finished) = self.finished.get_mut() {
            let _ = finished.recv_timeout(STOP_LIMIT);
        }
    }
}
