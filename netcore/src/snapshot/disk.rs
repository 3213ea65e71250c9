//! The thread that writes and reads snapshots, so that no frame waits for the disk.

use std::fmt;
use std::path::PathBuf;
use std::sync::mpsc::{self, Receiver, SyncSender, TryRecvError, TrySendError};
use std::sync::{Mutex, PoisonError};
use std::thread::JoinHandle;

use super::{Snapshot, SnapshotError};

/// How many saves and loads may wait.
const MAX_QUEUED: usize = 1024;

type Job = Box<dyn FnOnce() + Send>;

/// Saves and loads snapshots on a thread of its own, in the order in which they are asked for. So a
/// load gets what the save before it wrote. Needs the feature `snapshot`.
///
/// Dropping it waits until all are done.
///
/// ```
/// use netcore::prelude::*;
/// use netcore::snapshot::SnapshotFiles;
///
/// let path = std::env::temp_dir().join(format!("islands-{}.save", std::process::id()));
/// let mut instance = GameInstance::standalone(Game::new("islands"));
/// let files = SnapshotFiles::start()?;
/// files.save(&path, instance.world().snapshot_world()?);
/// assert_eq!(files.load(&path).wait()?.game(), "islands");
/// # std::fs::remove_file(path)?;
/// # Ok::<(), Box<dyn std::error::Error>>(())
/// ```
#[derive(Debug)]
pub struct SnapshotFiles {
    /// `None` while it is dropped.
    worker: Option<(SyncSender<Job>, JoinHandle<()>)>,
}

impl SnapshotFiles {
    /// Starts the thread.
    ///
    /// # Errors
    /// If no thread can be started, as in a browser.
    pub fn start() -> Result<Self, SnapshotError> {
        let (jobs, queue) = mpsc::sync_channel::<Job>(MAX_QUEUED);
        let thread = std::thread::Builder::new().name("netcore-snapshots".into());
        let thread = thread.spawn(move || queue.into_iter().for_each(|job| job()))?;
        Ok(Self { worker: Some((jobs, thread)) })
    }

    /// Queues [`Snapshot::write_file`]. It happens even if the task is dropped, and a failure is logged.
    /// The task fails at once if 1,024 others wait.
    pub fn save(&self, path: impl Into<PathBuf>, snapshot: Snapshot) -> FileTask<()> {
        let path = path.into();
        self.queue(move || {
            let log = |error: &_| tracing::error!("{} was not saved: {error}", path.display());
            snapshot.write_file(&path).inspect_err(log)
        })
    }

    /// Queues [`Snapshot::read_file`]. The task fails at once if 1,024 others wait.
    pub fn load(&self, path: impl Into<PathBuf>) -> FileTask<Snapshot> {
        let path = path.into();
        self.queue(move || Snapshot::read_file(path))
    }

    fn queue<T: Send + 'static>(
        &self,
        work: impl FnOnce() -> Result<T, SnapshotError> + Send + 'static,
    ) -> FileTask<T> {
        let (report, outcome) = mpsc::channel();
        let report_refusal = report.clone();
        let job = Box::new(move || _ = report.send(work()));
        if let Some((jobs, _)) = &self.worker
            && let Err(TrySendError::Full(_)) = jobs.try_send(job)
        {
            tracing::error!("a snapshot is not saved or loaded: {}", SnapshotError::QueueFull);
            _ = report_refusal.send(Err(SnapshotError::QueueFull));
        }
        FileTask { outcome: Some(Mutex::new(outcome)) }
    }
}

impl Drop for SnapshotFiles {
    fn drop(&mut self) {
        if let Some((jobs, thread)) = self.worker.take() {
            drop(jobs);
            _ = thread.join();
        }
    }
}

/// A save or a load that [`SnapshotFiles`] has queued. Needs the feature `snapshot`.
pub struct FileTask<T> {
    /// `None` once it is taken. The lock only makes the task `Sync`.
    outcome: Option<Mutex<Receiver<Result<T, SnapshotError>>>>,
}

fn no_outcome(why: &str) -> SnapshotError {
    std::io::Error::other(why).into()
}

const PANICKED: &str = "the thread of `SnapshotFiles` has panicked";

impl<T> FileTask<T> {
    /// The outcome, if it is there. It is given once.
    pub fn try_take(&mut self) -> Option<Result<T, SnapshotError>> {
        let receiver = self.outcome.as_mut()?.get_mut().unwrap_or_else(PoisonError::into_inner);
        let outcome = match receiver.try_recv() {
            Ok(outcome) => outcome,
            Err(TryRecvError::Empty) => return None,
            Err(TryRecvError::Disconnected) => Err(no_outcome(PANICKED)),
        };
        self.outcome = None;
        Some(outcome)
    }

    /// Waits for the outcome.
    ///
    /// # Errors
    /// If the save or the load has failed, or if [`try_take`](Self::try_take) has given the outcome.
    pub fn wait(self) -> Result<T, SnapshotError> {
        let receiver =
            self.outcome.ok_or_else(|| no_outcome("`try_take` has taken the outcome"))?;
        let receiver = receiver.into_inner().unwrap_or_else(PoisonError::into_inner);
        receiver.recv().map_err(|_| no_outcome(PANICKED))?
    }
}

impl<T> fmt::Debug for FileTask<T> {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("FileTask").field("is_taken", &self.outcome.is_none()).finish()
    }
}
