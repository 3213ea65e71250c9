//! The recent past, as samples. Requests read it without the game's help.

use std::collections::VecDeque;
use std::hash::{BuildHasher, RandomState};
use std::sync::Arc;
use std::time::{Duration, Instant, SystemTime};

use netcore_runtime::endpoints::{ConnectionStats, TypeStats};

pub(super) const SAMPLE_EVERY: Duration = Duration::from_millis(500);
/// Two minutes.
const MAX_SAMPLES: usize = 240;
/// Rates by type are over five seconds.
const MAX_COSTS: usize = 11;

/// A part of a frame.
#[derive(Debug, Clone, Copy)]
pub(crate) enum Phase {
    Receive,
    Update,
    Relevancy,
    Capture,
    Send,
    Inspect,
}

/// In the order of [`Phase`].
pub(super) const PHASES: [&str; 6] =
    ["receive", "update", "relevancy", "capture", "send", "inspect"];

/// Frames, and the time that they took.
#[derive(Clone, Copy, Default)]
pub(super) struct Work {
    pub(super) frames: u64,
    pub(super) phases: [Duration; PHASES.len()],
}

pub(super) struct ConnectionSample {
    pub(super) stats: ConnectionStats,
    pub(super) name: Option<String>,
    /// The lowest number that no other connection had when this one came.
    pub(super) seat: usize,
    /// Bytes a second since the last sample.
    pub(super) sent: f64,
    pub(super) received: f64,
}

impl ConnectionSample {
    /// A client's connection to its server is 0.
    pub(super) fn number(&self) -> u64 {
        self.stats.connection.map_or(0, |connection| connection.get())
    }
}

pub(super) struct Sample {
    /// By the game's clock.
    pub(super) time: Duration,
    pub(super) mode: &'static str,
    pub(super) map: Option<String>,
    /// Since the last sample.
    pub(super) period: Duration,
    pub(super) work: Work,
    pub(super) longest_frame: Duration,
    /// Since the inspector came.
    pub(super) total_work: Work,
    /// In the order of their numbers.
    pub(super) connections: Vec<ConnectionSample>,
}

impl Sample {
    pub(super) fn connection(&self, number: u64) -> Option<&ConnectionSample> {
        let found = self.connections.binary_search_by_key(&number, ConnectionSample::number);
        found.ok().map(|at| &self.connections[at])
    }
}

/// What does not change while the game runs.
#[derive(Default)]
pub(super) struct Identity {
    /// Tells this game or replay from any that had the port before.
    pub(super) run: String,
    pub(super) game: String,
    pub(super) version: String,
    /// In the order of the schema.
    pub(super) types: Vec<String>,
    /// The names of all their fields.
    pub(super) fields: Vec<String>,
    pub(super) replay: Option<Digest>,
}

pub(super) fn new_run() -> String {
    format!("{:016x}", RandomState::new().hash_one(SystemTime::now()))
}

/// What a replay has in place of samples, as it is served.
pub(super) struct Digest {
    pub(super) timeline: serde_json::Value,
    pub(super) costs: serde_json::Value,
}

#[derive(Clone, Default)]
pub(super) struct Chronicle {
    pub(super) identity: Arc<Identity>,
    pub(super) samples: VecDeque<Arc<Sample>>,
    pub(super) costs: VecDeque<Arc<(Duration, Vec<TypeStats>)>>,
    pub(super) written: Option<Instant>,
}

impl Chronicle {
    pub(super) fn latest(&self) -> Option<&Sample> {
        self.samples.back().map(Arc::as_ref)
    }

    pub(super) fn add(&mut self, sample: Sample, costs: Vec<TypeStats>) {
        push_within(&mut self.costs, MAX_COSTS, (sample.time, costs));
        push_within(&mut self.samples, MAX_SAMPLES, sample);
        self.written = Some(Instant::now());
    }
}

fn push_within<T>(ring: &mut VecDeque<Arc<T>>, limit: usize, item: T) {
    if ring.len() == limit {
        ring.pop_front();
    }
    ring.push_back(Arc::new(item));
}

/// What a counter has gained. One that fell has started again.
pub(super) fn growth(before: u64, now: u64) -> u64 {
    now.checked_sub(before).unwrap_or(now)
}
