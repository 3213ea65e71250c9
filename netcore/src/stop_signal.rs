//! The system's request that the process end.

use std::io;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::{Arc, Mutex, PoisonError};

use signal_hook::consts::{SIGINT, SIGTERM};
use signal_hook::flag;

/// Tells a game loop that the process has been asked to stop, so that it can say goodbye first.
/// Needs the feature `signals`.
///
/// netcore takes no signal until this is installed. From then on SIGTERM and Ctrl-C (and Ctrl-Break
/// on Windows) only raise it. A second Ctrl-C ends the process at once.
///
/// ```no_run
/// use std::time::Duration;
/// use netcore::{Game, GameInstance, StopSignal};
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// let stop = StopSignal::install()?;
/// let mut server = GameInstance::open(Game::new("duel"), "/?listen=7777")?;
/// let frame = Duration::from_secs(1) / 30;
/// while !stop.is_raised() {
///     server.tick(frame);
///     std::thread::sleep(frame);
/// }
/// server.shut_down("Back in a minute");
/// server.close();
/// # Ok(())
/// # }
/// ```
#[derive(Debug, Clone)]
pub struct StopSignal(Arc<AtomicBool>);

impl StopSignal {
    /// Takes the signals for the rest of the process's life. Every call gives the same signal.
    ///
    /// # Errors
    /// If the system refuses a handler.
    pub fn install() -> io::Result<Self> {
        static INSTALLED: Mutex<Option<StopSignal>> = Mutex::new(None);
        let mut installed = INSTALLED.lock().unwrap_or_else(PoisonError::into_inner);
        match &*installed {
            Some(signal) => Ok(signal.clone()),
            None => Ok(installed.insert(Self::register()?).clone()),
        }
    }

    fn register() -> io::Result<Self> {
        let is_raised = Arc::new(AtomicBool::new(false));
        let was_interrupted = Arc::new(AtomicBool::new(false));
        // Handlers run in the order of registration, so the first Ctrl-C finds `was_interrupted`
        // unset, and the second ends the process. A second SIGTERM does not, as some supervisors
        // signal both a process and its group.
        flag::register_conditional_default(SIGINT, was_interrupted.clone())?;
        flag::register(SIGINT, was_interrupted)?;
        flag::register(SIGINT, is_raised.clone())?;
        flag::register(SIGTERM, is_raised.clone())?;
        #[cfg(windows)]
        flag::register(signal_hook::consts::SIGBREAK, is_raised.clone())?;
        Ok(Self(is_raised))
    }

    /// Whether the process has been asked to stop. It stays so.
    pub fn is_raised(&self) -> bool {
        self.0.load(Ordering::Relaxed)
    }
}
