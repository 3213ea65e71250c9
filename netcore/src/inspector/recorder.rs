//! The game's side of an inspector: it times the frames, leaves samples, and runs queued jobs.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use netcore_runtime::endpoints::inspection::{SendStep, Stopwatch};
use netcore_runtime::endpoints::{ConnectionStats, Setup};
use netcore_runtime::world::{NetMode, World, clean_text};

use super::history::{
    ConnectionSample, FramePhase, FrameTimes, GameIdentity, GameSample, RollbackSample,
    SAMPLE_EVERY, SampleHistory, growth,
};
use super::{Inspector, LiveGame};
use crate::movement::Prediction;

const MAX_NAME_CHARS: usize = 64;

pub(crate) struct Recorder {
    pub(crate) inspector: Inspector,
    lap_start: Instant,
    frame: Duration,
    longest_frame: Duration,
    work: FrameTimes,
    total_work: FrameTimes,
    next_sample: Duration,
}

impl Recorder {
    pub(crate) fn new(inspector: Inspector, setup: &Setup, world: &World) -> Self {
        let types = world.schema().types().iter().map(|info| info.name().to_owned()).collect();
        let fields = world.schema().types().iter().flat_map(|info| info.fields());
        let identity = GameIdentity {
            run: super::history::new_run(),
            fields: fields.map(|field| field.name().to_owned()).collect(),
            game: setup.name.clone(),
            version: setup.version.clone(),
            types,
            replay: None,
        };
        *inspector.site.history.lock().unwrap_or_else(PoisonError::into_inner) =
            SampleHistory { identity: Arc::new(identity), ..SampleHistory::default() };
        Self {
            inspector,
            lap_start: Instant::now(),
            frame: Duration::ZERO,
            longest_frame: Duration::ZERO,
            work: FrameTimes::default(),
            total_work: FrameTimes::default(),
            next_sample: Duration::ZERO,
        }
    }

    pub(crate) fn start(&mut self) {
        self.lap_start = Instant::now();
    }

    /// Charges the time since `start`, or since the last lap, to this phase.
    pub(crate) fn lap(&mut self, phase: FramePhase) {
        let now = Instant::now();
        let time = now - std::mem::replace(&mut self.lap_start, now);
        self.frame += time;
        self.work.phases[phase as usize] += time;
        self.total_work.phases[phase as usize] += time;
    }

    pub(crate) fn end_frame(&mut self, game: LiveGame<'_>, now: Duration) {
        self.work.frames += 1;
        self.total_work.frames += 1;
        if now >= self.next_sample {
            self.sample(game, now);
        }
        self.inspector.runner.serve(&game);
        self.lap(FramePhase::Inspect);
        self.longest_frame = self.longest_frame.max(std::mem::take(&mut self.frame));
    }

    fn sample(&mut self, game: LiveGame<'_>, now: Duration) {
        // While a request copies the history, the sample waits for the next frame.
        let Ok(mut history) = self.inspector.site.history.try_lock() else { return };
        let stats = game.stats();
        let last = history.latest();
        let period = last.map_or(Duration::ZERO, |last| now.saturating_sub(last.time));
        let sample = GameSample {
            time: now,
            mode: match game.world().net_mode() {
                NetMode::Standalone => "standalone",
                NetMode::DedicatedServer => "dedicated",
                NetMode::ListenServer => "listen",
                NetMode::Client => "client",
            },
            map: game.world().map_name().filter(|name| !name.is_empty()).map(str::to_owned),
            period,
            work: std::mem::take(&mut self.work),
            longest_frame: std::mem::take(&mut self.longest_frame).max(self.frame),
            total_work: self.total_work,
            connections: follow_connections(game, stats.connections, last, period),
        };
        history.add(sample, stats.types);
        let count = game.world().rollbacks();
        if count != history.rollbacks.count {
            let recent = game.world().recent_rollbacks();
            history.rollbacks = Arc::new(RollbackSample { count, recent });
        }
        self.next_sample = now + SAMPLE_EVERY;
    }
}

impl Stopwatch for Recorder {
    fn lap(&mut self, step: SendStep) {
        self.lap(match step {
            SendStep::Relevancy => FramePhase::Relevancy,
            SendStep::Capture => FramePhase::Capture,
        });
    }
}

/// Samples each connection. One that was in the last sample keeps its seat, and also its name if
/// the game has none for it any more.
fn follow_connections(
    game: LiveGame<'_>,
    connections: Vec<ConnectionStats>,
    last: Option<&GameSample>,
    period: Duration,
) -> Vec<ConnectionSample> {
    let earlier = |stats: &ConnectionStats| {
        last?.connection(stats.connection.map_or(0, |connection| connection.get()))
    };
    let taken: BTreeSet<_> = connections.iter().filter_map(earlier).map(|it| it.seat).collect();
    let mut free_seats = (0..).filter(|seat| !taken.contains(seat));
    let names = game.names();
    let rate = |before: Option<u64>, now| {
        if period.is_zero() {
            0.0
        } else {
            growth(before.unwrap_or(0), now) as f64 / period.as_secs_f64()
        }
    };
    let follow = |stats: ConnectionStats| {
        let earlier = earlier(&stats);
        let name = stats.connection.and_then(|connection| names.get(&connection));
        ConnectionSample {
            name: name
                .map(|name| clean_text(name, MAX_NAME_CHARS))
                .or_else(|| earlier?.name.clone()),
            seat: earlier.map(|it| it.seat).or_else(|| free_seats.next()).unwrap_or_default(),
            sent: rate(earlier.map(|it| it.stats.bytes_sent), stats.bytes_sent),
            received: rate(earlier.map(|it| it.stats.bytes_received), stats.bytes_received),
            stats,
        }
    };
    connections.into_iter().map(follow).collect()
}
