//! A server in an [Agones](https://agones.dev) fleet: ready, health and shutdown, over the REST
//! interface of the sidecar in its pod.
//! Needs the feature `agones`.
//!
//! ```no_run
//! use std::time::Duration;
//! use netcore::agones::Agones;
//! use netcore::{Game, GameInstance, StopSignal};
//!
//! # fn main() -> Result<(), Box<dyn std::error::Error>> {
//! let stop = StopSignal::install()?;
//! let agones = Agones::from_env()?;
//! let mut server = GameInstance::dedicated(Game::new("duel"), "0.0.0.0:7777")?;
//! agones.ready(server.world());
//!
//! let frame = Duration::from_secs(1) / 30;
//! while !stop.is_raised() {
//!     server.tick(frame);
//!     agones.health();
//!     std::thread::sleep(frame);
//! }
//! server.close();
//! agones.shutdown()?;
//! # Ok(())
//! # }
//! ```

// `worker` is the thread that decides which calls are due, `sidecar` makes them, and `status` reads
// the sidecar's answer.
mod error;
mod sidecar;
mod status;
mod worker;

use std::sync::Arc;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Sender};
use std::time::Duration;

use netcore_runtime::url::Url;
use netcore_runtime::world::World;

pub use self::error::AgonesError;
use self::sidecar::Sidecar;
#[cfg(feature = "__fuzzing")]
pub(crate) use self::status::GameServerStatus;
use self::worker::{AgonesWorker, SharedWithWorker, WorkerCommand};

const PORT_VARIABLE: &str = "AGONES_SDK_HTTP_PORT";
const SHUTDOWN_WITHIN: Duration = Duration::from_secs(5);

/// A server's client of Agones. A thread of its own makes the calls, and repeats those that fail, so
/// only [`shutdown`](Self::shutdown) blocks. Dropping it ends the calls, and tells Agones nothing.
/// Needs the feature `agones`.
#[derive(Debug)]
pub struct Agones {
    shared: Arc<SharedWithWorker>,
    commands: Sender<WorkerCommand>,
}

impl Agones {
    /// For the sidecar at the port in `AGONES_SDK_HTTP_PORT`, which need not have started yet.
    ///
    /// # Errors
    /// Outside Agones, where that variable is not set.
    pub fn from_env() -> Result<Self, AgonesError> {
        let port = std::env::var(PORT_VARIABLE).ok().and_then(|port| port.parse().ok());
        Self::on_port(port.ok_or(AgonesError::NoPort)?)
    }

    /// For the sidecar at this port of 127.0.0.1.
    ///
    /// # Errors
    /// If no thread can be started.
    pub fn on_port(port: u16) -> Result<Self, AgonesError> {
        let shared = Arc::new(SharedWithWorker::default());
        let (commands, inbox) = mpsc::channel();
        let worker = AgonesWorker::new(Sidecar::new(port), shared.clone());
        std::thread::Builder::new()
            .name("netcore-agones".into())
            .spawn(move || worker.run(&inbox))
            .map_err(|error| AgonesError::NoThread(error.to_string()))?;
        Ok(Self { shared, commands })
    }

    /// Offers the server of `world` for allocation. Call it again after a match, for another.
    ///
    /// Its [`join_url`](Self::join_url) goes in the annotation `agones.dev/sdk-join-url`: before the
    /// offer, if Agones has an address for it by then.
    pub fn ready(&self, world: &World) {
        let mut state = self.shared.state();
        state.key = world.join_url().and_then(Url::key);
        state.is_allocated = false;
        state.offers += 1;
    }

    /// Says that the game loop runs. Call it in every frame: a ping leaves twice a second, and only
    /// if this was called since the last, so Agones replaces a server that hangs.
    pub fn health(&self) {
        self.shared.has_ticked.store(true, Relaxed);
    }

    /// Whether Agones has given this server to a match, as of half a second ago.
    pub fn is_allocated(&self) -> bool {
        self.shared.state().is_allocated
    }

    /// The server's key, with the public address and port that Agones gave it: the port named
    /// `default`, or else the first. `None` until [`ready`](Self::ready) has led to those.
    pub fn join_url(&self) -> Option<Url> {
        self.shared.state().join_url.clone()
    }

    /// Why the latest calls failed, if they did. Failures are also logged.
    pub fn error(&self) -> Option<AgonesError> {
        self.shared.state().error.clone()
    }

    /// Asks Agones to delete this server, and waits up to five seconds for its answer. Close the
    /// instance and finish its replay first.
    ///
    /// # Errors
    /// If the sidecar has not agreed by then.
    pub fn shutdown(self) -> Result<(), AgonesError> {
        let (done, outcome) = mpsc::channel();
        _ = self.commands.send(WorkerCommand::ShutDown(done));
        outcome.recv_timeout(SHUTDOWN_WITHIN).map_err(|_| {
            let cause = "no answer came in time".into();
            self.error().unwrap_or(AgonesError::Call { path: "/shutdown", cause })
        })
    }
}
