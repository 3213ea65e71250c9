//! The recordings that follow a server, from map to map until it stops.

use super::Server;
use super::host::Host;
use crate::endpoints::GameOutline;
use crate::replication::{ReplayFrame, ReplayTracker};
use crate::world::World;

/// Whether a [`ReplaySink`] wants this send.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub enum SinkState {
    /// Yes.
    Ready,
    /// Not this one. The next frame that it accepts will be a snapshot.
    Full,
    /// Never again.
    Closed,
}

/// Where a recording's frames go. Its methods run within a send, and must not wait.
pub trait ReplaySink: Send + 'static {
    /// Asked once in each send of a running map.
    fn state(&mut self) -> SinkState;
    /// Comes before the first frame.
    fn begin(&mut self, game: GameOutline);
    /// One send.
    fn accept(&mut self, frame: ReplayFrame);
}

struct ActiveRecording {
    sink: Box<dyn ReplaySink>,
    tracker: ReplayTracker,
    has_begun: bool,
    knows_map: bool,
    wants_frame: bool,
}

/// The server's recordings. They are a resource of the world, so that game code can start one.
#[derive(Default)]
struct Recordings(Vec<ActiveRecording>);

/// Has the server of `world` feed `sink`, from its next send on.
pub fn attach_sink(world: &mut World, sink: Box<dyn ReplaySink>) {
    let mut recordings = world.remove_resource::<Recordings>().unwrap_or_default();
    recordings.0.push(ActiveRecording {
        sink,
        tracker: ReplayTracker::default(),
        has_begun: false,
        knows_map: false,
        wants_frame: false,
    });
    world.insert_resource(recordings);
}

impl Server {
    /// Comes before the capture. True if anything is recording.
    #[inline]
    pub(super) fn prepare_recordings(&mut self) -> bool {
        let Host { world, replicator, map_state, .. } = &mut self.host;
        let prepared = world.with_resource(|world, Recordings(recordings)| {
            recordings.retain_mut(|recording| {
                let state = if map_state.is_open() { Some(recording.sink.state()) } else { None };
                recording.wants_frame = state == Some(SinkState::Ready);
                recording.knows_map &= !replicator.is_at_first_send();
                if !recording.knows_map {
                    recording.tracker.lose_track();
                }
                if recording.wants_frame {
                    replicator.prepare_replay_frame(world, &mut recording.tracker);
                }
                state != Some(SinkState::Closed)
            });
        });
        prepared.is_some()
    }

    /// Hands each recording its frame. Call it after the capture, and before the replicator's
    /// `finish`.
    pub(super) fn feed_recordings(&mut self) {
        let Host { world, replicator, setup, .. } = &mut self.host;
        let Some(Recordings(mut recordings)) = world.remove_resource() else { return };
        for recording in recordings.iter_mut().filter(|recording| recording.wants_frame) {
            if !std::mem::replace(&mut recording.has_begun, true) {
                recording.sink.begin(setup.outline());
            }
            let mut frame = replicator.replay_frame(world, &mut recording.tracker);
            if !std::mem::replace(&mut recording.knows_map, true) {
                frame.map = Some(replicator.outline_map(world));
            }
            recording.sink.accept(frame);
        }
        if !recordings.is_empty() && !self.is_shut_down {
            world.insert_resource(Recordings(recordings));
        }
    }
}
