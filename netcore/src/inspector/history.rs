//! The game's recent past, as samples. Requests read it without waiting for a frame.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use netcore_runtime::endpoints::{ConnectionStats, TypeStats};

use crate::movement::Rollback;

pub(super) const SAMPLE_EVERY: Duration = Duration::from_millis(500);
/// This many samples cover two minutes.
const MAX_SAMPLES: usize = 240;
/// This many samples of the costs span five seconds, over which rates by type are taken.
const MAX_COSTS: usize = 11;

/// A part of a frame.
#[derive(Debug, Clone, Copy)]
pub(crate) enum FramePhase {
    Receive,
    Update,
    Relevancy,
    Capture,
    Send,
    Inspect,
}

/// The names of the phases, in the order of [`FramePhase`].
pub(super) const PHASES: [&str; 6] =
    ["receive", "update", "relevancy", "capture", "send", "inspect"];

/// Frames, and the time that they took.
#[derive(Clone, Copy, Default)]
pub(super) struct FrameTimes {
    pub(super) frames: u64,
    pub(super) phases: [Duration; PHASES.len()],
}

pub(super) struct ConnectionSample {
    pub(super) stats: ConnectionStats,
    pub(super) name: Option<String>,
    /// The connection's label in the metrics: the lowest number that was free when it came.
    pub(super) seat: usize,
    /// Bytes a second since the last sample.
    pub(super) sent: f64,
    pub(super) received: f64,
}

impl ConnectionSample {
    /// The connection's id as a number. A client's connection to its server is 0.
    pub(super) fn number(&self) -> u64 {
        self.stats.connection.map_or(0, |connection| connection.get())
    }
}

pub(super) struct GameSample {
    /// When it was taken, by the game's clock.
    pub(super) time: Duration,
    pub(super) mode: &'static str,
    pub(super) map: Option<String>,
    /// The time since the last sample, which `work` and `longest_frame` cover.
    pub(super) period: Duration,
    pub(super) work: FrameTimes,
    pub(super) longest_frame: Duration,
    /// All work since the game was given the inspector.
    pub(super) total_work: FrameTimes,
    /// Sorted by their numbers.
    pub(super) connections: Vec<ConnectionSample>,
}

impl GameSample {
    pub(super) fn connection(&self, number: u64) -> Option<&ConnectionSample> {
        let found = self.connections.binary_search_by_key(&number, ConnectionSample::number);
        found.ok().map(|at| &self.connections[at])
    }
}

/// What does not change while the game runs.
#[derive(Default)]
pub(super) struct GameIdentity {
    /// Tells this game or replay from any that had the port before.
    pub(super) run: String,
    pub(super) game: String,
    pub(super) version: String,
    /// The names of the types, in the order of the schema.
    pub(super) types: Vec<String>,
    /// The names of all their fields.
    pub(super) fields: Vec<String>,
    pub(super) replay: Option<ReplaySummary>,
}

pub(super) fn new_run() -> String {
    format!("{:016x}", RandomState::new().hash_one(SystemTime::now()))
}

/// What a replay has in place of samples, as JSON that is ready to serve.
pub(super) struct ReplaySummary {
    pub(super) timeline: serde_json::Value,
    pub(super) costs: serde_json::Value,
}

/// What each type had cost by some time.
pub(super) struct CostSample {
    pub(super) time: Duration,
    pub(super) types: Vec<TypeStats>,
}

/// A client's rollbacks, as of the latest sample.
#[derive(Default)]
pub(super) struct RollbackSample {
    pub(super) count: u64,
    /// The oldest first.
    pub(super) recent: Vec<Rollback>,
}

/// Each request works on a clone, so that it holds the lock only briefly.
#[derive(Clone, Default)]
pub(super) struct SampleHistory {
    pub(super) identity: Arc<GameIdentity>,
    pub(super) samples: VecDeque<Arc<GameSample>>,
    pub(super) costs: VecDeque<Arc<CostSample>>,
    pub(super) rollbacks: Arc<RollbackSample>,
    pub(super) written: Option<Instant>,
}

impl SampleHistory {
    pub(super) fn latest(&self) -> Option<&GameSample> {
        self.samples.back().map(Arc::as_ref)
    }

    pub(super) fn add(&mut self, sample: GameSample, costs: Vec<TypeStats>) {
        push_within(&mut self.costs, MAX_COSTS, CostSample { time: sample.time, types: costs });
        push_within(&mut self.samples, MAX_SAMPLES, sample);
        self.written = Some(Instant::now());
    }
}

fn push_within<T>(ring: &mut VecDeque<Arc<T>>, limit: usize, item: T) {
    debug_assert!(ring.len() <= limit, "a ring never grows past its limit");
    if ring.len() == limit {
        ring.pop_front();
    }
    ring.push_back(Arc::new(item));
}

/// How much a counter has grown. A counter that fell is taken to have restarted from zero.
pub(super) fn growth(before: u64, now: u64) -> u64 {
    now.checked_sub(before).unwrap_or(now)
}
