//! The thread that talks to the sidecar: twice a second, it makes the calls that are due.

use std::mem;
use std::sync::atomic::AtomicBool;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{Receiver, RecvTimeoutError, Sender};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};
use std::time::Duration;

use netcore_runtime::url::{ServerKey, Url};

use super::AgonesError;
use super::sidecar::Sidecar;

const POLL_EVERY: Duration = Duration::from_millis(500);
const URL_ANNOTATION: &str = "join-url";

pub(super) enum WorkerCommand {
    /// Asks Agones to delete the server. The sender is told when Agones has agreed.
    ShutDown(Sender<()>),
}

/// What the game and the worker share. No lock is held during a call.
#[derive(Debug, Default)]
pub(super) struct SharedWithWorker {
    pub(super) has_ticked: AtomicBool,
    state: Mutex<FleetState>,
}

#[derive(Debug, Default)]
pub(super) struct FleetState {
    /// How many times the game has called `ready`.
    pub(super) offers: u64,
    pub(super) key: Option<ServerKey>,
    pub(super) join_url: Option<Url>,
    pub(super) is_allocated: bool,
    pub(super) error: Option<AgonesError>,
}

impl SharedWithWorker {
    pub(super) fn state(&self) -> MutexGuard<'_, FleetState> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct AgonesWorker {
    sidecar: Sidecar,
    shared: Arc<SharedWithWorker>,
    /// The value of `offers` when Agones was last told that the server is ready.
    delivered_offers: u64,
    /// The join URL that Agones has.
    annotated: Option<Url>,
    /// For a while after an offer, the sidecar still reports the match before it.
    is_last_match: bool,
    /// When that match was allocated. A change of this shows a new match, even if the server was
    /// `Ready` too briefly for a poll to see it.
    last_allocated: Option<String>,
}

impl AgonesWorker {
    pub(super) fn new(sidecar: Sidecar, shared: Arc<SharedWithWorker>) -> Self {
        Self {
            sidecar,
            shared,
            delivered_offers: 0,
            annotated: None,
            is_last_match: false,
            last_allocated: None,
        }
    }

    /// Runs until Agones has agreed to the shutdown, or the handle is gone.
    pub(super) fn run(mut self, commands: &Receiver<WorkerCommand>) {
        let mut shutdown = None;
        loop {
            match commands.recv_timeout(POLL_EVERY) {
                Ok(WorkerCommand::ShutDown(done)) => shutdown = Some(done),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let outcome = match &shutdown {
                None => self.ping().and(self.sync_status()),
                Some(done) => match self.sidecar.post("/shutdown") {
                    Ok(()) => {
                        _ = done.send(());
                        return;
                    }
                    failed => failed,
                },
            };
            let error = outcome.err();
            let earlier = mem::replace(&mut self.shared.state().error, error.clone());
            if let (None, Some(error)) = (earlier, error) {
                tracing::warn!("{error}. It is tried again twice a second");
            }
        }
    }

    fn ping(&self) -> Result<(), AgonesError> {
        let has_ticked = self.shared.has_ticked.swap(false, Relaxed);
        if has_ticked { self.sidecar.post("/health") } else { Ok(()) }
    }

    /// Reads the server's status, and tells Agones of a new join URL or a new offer.
    fn sync_status(&mut self) -> Result<(), AgonesError> {
        let FleetState { offers, key, .. } = *self.shared.state();
        if offers == 0 {
            return Ok(());
        }
        let status = self.sidecar.status()?;
        let url = status.authority().and_then(|authority| join_url(&authority, key));
        if let Some(url) = url.as_ref().filter(|_| url != self.annotated) {
            self.sidecar.annotate(URL_ANNOTATION, &url.to_string())?;
            self.annotated = Some(url.clone());
        }
        if self.delivered_offers < offers {
            self.sidecar.post("/ready")?;
            tracing::trace!(offers, "agones told that the server is ready");
            self.delivered_offers = offers;
            self.is_last_match = true;
            self.last_allocated.clone_from(&status.last_allocated);
        }
        self.is_last_match &= status.is_allocated() && status.last_allocated == self.last_allocated;

        let mut state = self.shared.state();
        state.join_url = url;
        state.is_allocated = status.is_allocated() && !self.is_last_match && state.offers == offers;
        Ok(())
    }
}

fn join_url(authority: &str, key: Option<ServerKey>) -> Option<Url> {
    let url: Url = authority.parse().ok()?;
    match key {
        Some(key) => url.with_option("key", &key.to_string()).ok(),
        None => Some(url),
    }
}
