//! Recording. This file has the handle that the game holds.
//!
//! The server puts each frame in the `queue`. On the `writer`'s thread, `encoder` turns it into
//! records, which the writer gathers into blocks.

mod encoder;
mod queue;
mod writer;

use std::fs::File;
use std::io::Write;
use std::path::Path;
use std::sync::atomic::Ordering::Relaxed;
use std::sync::mpsc::{self, Receiver, Sender};
use std::sync::{Arc, Mutex};
use std::time::Duration;

use netcore_runtime::endpoints::attach_sink;
use netcore_runtime::world::World;

use self::queue::{QueueSink, RecordingStatus, WriterMessage};
use super::RecordError;

const QUEUE_LIMIT: usize = 64 << 20;
/// How long a handle that is dropped waits for the file.
const DROP_WITHIN: Duration = Duration::from_secs(2);

type RecordingOutcome = Result<Recorded, RecordError>;

/// A match that is being recorded. A thread of its own writes the file, so no tick waits for it.
/// Needs the feature `replay`.
///
/// It goes on from map to map, until it is stopped or the server is. Dropping it stops it too, and
/// waits up to two seconds for the file.
#[derive(Debug)]
#[must_use = "the recording stops when this is dropped"]
pub struct Recording {
    status: Arc<RecordingStatus>,
    messages: Sender<WriterMessage>,
    /// The lock only makes the handle `Sync`.
    outcome: Option<Mutex<Receiver<RecordingOutcome>>>,
}

/// What a finished recording holds. Needs the feature `replay`.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
#[non_exhaustive]
pub struct Recorded {
    /// The game time from its first frame to its last.
    pub duration: Duration,
    /// How many of the server's frames it has.
    pub frames: u64,
    /// How many it lacks, as the queue was full.
    pub dropped_frames: u64,
    /// The size of the file.
    pub bytes: u64,
}

impl Recording {
    /// Records the server of `world` from its next send on, in place of any file at `path`.
    ///
    /// # Errors
    /// If the world is a client's, or the file cannot be made.
    pub fn start(world: &mut World, path: impl AsRef<Path>) -> Result<Self, RecordError> {
        if !world.is_server() {
            return Err(RecordError::NotServer);
        }
        Self::start_to(world, File::create(path)?)
    }

    /// As [`Recording::start`], to anything that takes bytes. It is flushed after each block.
    ///
    /// # Errors
    /// If the world is a client's, or no thread can be started.
    pub fn start_to(
        world: &mut World,
        out: impl Write + Send + 'static,
    ) -> Result<Self, RecordError> {
        if !world.is_server() {
            return Err(RecordError::NotServer);
        }
        let status =
            Arc::new(RecordingStatus { limit: QUEUE_LIMIT.into(), ..RecordingStatus::default() });
        let (messages, inbox) = mpsc::channel();
        let (report, outcome) = mpsc::channel();
        let shared = status.clone();
        std::thread::Builder::new().name("netcore-replay".into()).spawn(move || {
            let outcome = writer::run(out, &inbox, &shared);
            if let Err(error) = &outcome {
                tracing::error!("the recording has stopped: {error}");
                _ = shared.error.set(error.clone());
            }
            shared.is_stopped.store(true, Relaxed);
            _ = report.send(outcome);
        })?;
        attach_sink(world, Box::new(QueueSink::new(messages.clone(), status.clone())));
        Ok(Self { status, messages, outcome: Some(Mutex::new(outcome)) })
    }

    /// How many bytes of frames may wait for the writer: 64 MiB by default. While more do, frames
    /// are dropped, and the replay then jumps to the present state.
    pub fn set_queue_limit(&self, bytes: usize) {
        self.status.limit.store(bytes, Relaxed);
    }

    /// False once the server has stopped, or there is an [`error`](Self::error).
    pub fn is_running(&self) -> bool {
        !self.status.is_stopped.load(Relaxed)
    }

    /// Why it has stopped by itself, such as a full disk. What was written before still plays.
    pub fn error(&self) -> Option<RecordError> {
        self.status.error.get().cloned()
    }

    /// Stops, and waits until the file is complete.
    ///
    /// # Errors
    /// As [`Recording::error`], or if there has been no frame.
    pub fn finish(mut self) -> Result<Recorded, RecordError> {
        let outcome = self.halt().and_then(|outcome| outcome.recv().ok());
        outcome.unwrap_or(Err(RecordError::Unrecordable("the writer's thread has panicked")))
    }

    /// Stops without waiting, for a game that runs on. A failure is logged.
    pub fn stop(mut self) {
        self.halt();
    }

    fn halt(&mut self) -> Option<Receiver<RecordingOutcome>> {
        self.status.is_stopped.store(true, Relaxed);
        _ = self.messages.send(WriterMessage::Stop);
        self.outcome.take()?.into_inner().ok()
    }
}

impl Drop for Recording {
    fn drop(&mut self) {
        if let Some(outcome) = self.halt() {
            _ = outcome.recv_timeout(DROP_WITHIN);
        }
    }
}
