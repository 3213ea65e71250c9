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

const ROUND: Duration = Duration::from_millis(500);
const URL_ANNOTATION: &str = "join-url";

pub(super) enum Errand {
    /// With where to say that it is done.
    ShutDown(Sender<()>),
}

/// What the game and the courier tell each other. No lock is held during a call.
#[derive(Debug, Default)]
pub(super) struct Notes {
    pub(super) has_ticked: AtomicBool,
    state: Mutex<State>,
}

#[derive(Debug, Default)]
pub(super) struct State {
    /// How often the game has said that it is ready.
    pub(super) offers: u64,
    pub(super) key: Option<ServerKey>,
    pub(super) join_url: Option<Url>,
    pub(super) is_allocated: bool,
    pub(super) error: Option<AgonesError>,
}

impl Notes {
    pub(super) fn state(&self) -> MutexGuard<'_, State> {
        self.state.lock().unwrap_or_else(PoisonError::into_inner)
    }
}

pub(super) struct Courier {
    sidecar: Sidecar,
    notes: Arc<Notes>,
    delivered_offers: u64,
    annotated: Option<Url>,
    /// For a while after an offer, the sidecar still reports the match before it.
    is_last_match: bool,
    /// When that match was allocated. The server may be `Ready` for less than a round.
    last_allocated: Option<String>,
}

impl Courier {
    pub(super) fn new(sidecar: Sidecar, notes: Arc<Notes>) -> Self {
        Self {
            sidecar,
            notes,
            delivered_offers: 0,
            annotated: None,
            is_last_match: false,
            last_allocated: None,
        }
    }

    /// Runs until Agones has agreed to the shutdown, or the handle is gone.
    pub(super) fn run(mut self, errands: &Receiver<Errand>) {
        let mut shutdown = None;
        loop {
            match errands.recv_timeout(ROUND) {
                Ok(Errand::ShutDown(done)) => shutdown = Some(done),
                Err(RecvTimeoutError::Timeout) => {}
                Err(RecvTimeoutError::Disconnected) => return,
            }
            let outcome = match &shutdown {
                None => self.ping().and(self.exchange()),
                Some(done) => match self.sidecar.post("/shutdown") {
                    Ok(()) => return done.send(()).unwrap_or(()),
                    failed => failed,
                },
            };
            let error = outcome.err();
            let earlier = mem::replace(&mut self.notes.state().error, error.clone());
            if let (None, Some(error)) = (earlier, error) {
                tracing::warn!("{error}. It is tried again twice a second");
            }
        }
    }

    fn ping(&self) -> Result<(), AgonesError> {
        match self.notes.has_ticked.swap(false, Relaxed) {
            true => self.sidecar.post("/health"),
            false => Ok(()),
        }
    }

    fn exchange(&mut self) -> Result<(), AgonesError> {
        let (offers, key) = {
            let state = self.notes.state();
            (state.offers, state.key)
        };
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
            self.delivered_offers = offers;
            self.is_last_match = true;
            self.last_allocated.clone_from(&status.last_allocated);
        }
        self.is_last_match &= status.is_allocated() && status.last_allocated == self.last_allocated;

        let mut state = self.notes.state();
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
