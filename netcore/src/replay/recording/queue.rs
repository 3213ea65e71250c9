//! The way from a server's send to the writer's thread. Putting a frame in never waits.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};

use netcore_runtime::endpoints::{GameOutline, ReplayFrame, ReplaySink, SinkState};

use crate::replay::RecordError;

pub(super) enum WriterMessage {
    Begin(GameOutline),
    ReplayFrame(ReplayFrame),
    Stop,
}

/// What the server, the writer and the handle all see.
#[derive(Debug, Default)]
pub(super) struct RecordingStatus {
    pub(super) limit: AtomicUsize,
    pub(super) queued: AtomicUsize,
    pub(super) dropped_frames: AtomicU64,
    pub(super) is_stopped: AtomicBool,
    pub(super) error: OnceLock<RecordError>,
}

/// About how much memory a frame takes in the queue.
pub(super) fn queued_bytes(frame: &ReplayFrame) -> usize {
    size_of::<WriterMessage>() + size_of_val(&*frame.events) + frame.values.len()
}

/// The server's end of the queue.
pub(super) struct QueueSink {
    messages: Sender<WriterMessage>,
    status: Arc<RecordingStatus>,
    is_overflowing: bool,
}

impl QueueSink {
    pub(super) fn new(messages: Sender<WriterMessage>, status: Arc<RecordingStatus>) -> Self {
        Self { messages, status, is_overflowing: false }
    }
}

impl ReplaySink for QueueSink {
    fn state(&mut self) -> SinkState {
        let RecordingStatus { limit, queued, dropped_frames, is_stopped, .. } = &*self.status;
        if is_stopped.load(Relaxed) {
            return SinkState::Closed;
        }
        // After a gap, the recording resumes with a whole snapshot. So it waits until the queue is
        // half empty, as it would otherwise overflow again at once.
        let limit = limit.load(Relaxed) / if self.is_overflowing { 2 } else { 1 };
        self.is_overflowing = queued.load(Relaxed) > limit;
        if !self.is_overflowing {
            return SinkState::Ready;
        }
        if dropped_frames.fetch_add(1, Relaxed) == 0 {
            tracing::warn!(
                "the replay is not written as fast as the game runs, so it will have gaps. Use a \
                 faster disk, or raise `Recording::set_queue_limit`"
            );
        }
        SinkState::Full
    }

    fn begin(&mut self, game: GameOutline) {
        _ = self.messages.send(WriterMessage::Begin(game));
    }

    fn accept(&mut self, frame: ReplayFrame) {
        self.status.queued.fetch_add(queued_bytes(&frame), Relaxed);
        _ = self.messages.send(WriterMessage::ReplayFrame(frame));
    }
}

impl Drop for QueueSink {
    fn drop(&mut self) {
        self.status.is_stopped.store(true, Relaxed);
        _ = self.messages.send(WriterMessage::Stop);
    }
}
