//! The way from a server's send to the writer's thread. Putting a frame in never waits.

use std::sync::atomic::{AtomicBool, AtomicU64, AtomicUsize, Ordering::Relaxed};
use std::sync::mpsc::Sender;
use std::sync::{Arc, OnceLock};

use netcore_runtime::endpoints::{GameOutline, ReplayFrame, ReplaySink, SinkState};

use crate::replay::RecordError;

pub(super) enum Message {
    Begin(GameOutline),
    ReplayFrame(ReplayFrame),
    Stop,
}

/// What the server, the writer and the handle all see.
#[derive(Debug, Default)]
pub(super) struct Gauges {
    pub(super) limit: AtomicUsize,
    pub(super) queued: AtomicUsize,
    pub(super) dropped_frames: AtomicU64,
    pub(super) is_stopped: AtomicBool,
    pub(super) error: OnceLock<RecordError>,
}

pub(super) fn weight(take: &ReplayFrame) -> usize {
    size_of::<Message>() + size_of_val(&*take.news) + take.values.len()
}

/// The server's end.
pub(super) struct Inlet {
    messages: Sender<Message>,
    gauges: Arc<Gauges>,
    is_overflowing: bool,
}

impl Inlet {
    pub(super) fn new(messages: Sender<Message>, gauges: Arc<Gauges>) -> Self {
        Self { messages, gauges, is_overflowing: false }
    }
}

impl ReplaySink for Inlet {
    fn state(&mut self) -> SinkState {
        let Gauges { limit, queued, dropped_frames, is_stopped, .. } = &*self.gauges;
        if is_stopped.load(Relaxed) {
            return SinkState::Closed;
        }
        // Going on costs a snapshot, so it waits for room that lasts.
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
        _ = self.messages.send(Message::Begin(game));
    }

    fn accept(&mut self, take: ReplayFrame) {
        self.gauges.queued.fetch_add(weight(&take), Relaxed);
        _ = self.messages.send(Message::ReplayFrame(take));
    }
}

impl Drop for Inlet {
    fn drop(&mut self) {
        self.gauges.is_stopped.store(true, Relaxed);
        _ = self.messages.send(Message::Stop);
    }
}
