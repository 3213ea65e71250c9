//! The game's side of an inspector: it times the frames, leaves samples, and serves the desk.

use std::collections::BTreeSet;
use std::sync::{Arc, PoisonError};
use std::time::{Duration, Instant};

use netcore_runtime::endpoints::inspection::{SendStep, Stopwatch};
use netcore_runtime::endpoints::{ConnectionStats, Setup};
use netcore_runtime::world::{NetMode, World, clean_text};

use super::chronicle::{
    Chronicle, ConnectionSample, Identity, Phase, SAMPLE_EVERY, Sample, Work, growth,
};
use super::{Inspector, Live};

const MAX_NAME_CHARS: usize = 64;

pub(crate) struct Recorder {
    pub(crate) inspector: Inspector,
    lap_start: Instant,
    frame: Duration,
    longest_frame: Duration,
    work: Work,
    total_work: Work,
    next_sample: Duration,
}

impl Recorder {
    pub(crate) fn new(inspector: Inspector, setup: &Setup, world: &World) -> Self {
        let types = world.schema().types().iter().map(|info| info.name().to_owned()).collect();
        let fields = world.schema().types().iter().flat_map(|info| info.fields());
        let identity = Identity {
            run: super::chronicle::new_run(),
            fields: fields.map(|field| field.name().to_owned()).collect(),
            game: setup.name.clone(),
            version: setup.version.clone(),
            types,
            replay: None,
        };
        *inspector.site.chronicle.lock().unwrap_or_else(PoisonError::into_inner) =
            Chronicle { identity: Arc::new(identity), ..Chronicle::default() };
        let (frame, longest_frame, work, total_work, next_sample) = Default::default();
        let lap_start = Instant::now();
        Self { inspector, lap_start, frame, longest_frame, work, total_work, next_sample }
    }

    pub(crate) fn start(&mut self) {
        self.lap_start = Instant::now();
    }

    /// The time since the start, or the last lap, was this phase's.
    pub(crate) fn lap(&mut self, phase: Phase) {
        let now = Instant::now();
        let time = now - std::mem::replace(&mut self.lap_start, now);
        self.frame += time;
        self.work.phases[phase as usize] += time;
        self.total_work.phases[phase as usize] += time;
    }

    pub(crate) fn end_frame(&mut self, game: Live<'_>, now: Duration) {
        self.work.frames += 1;
        self.total_work.frames += 1;
        if now >= self.next_sample {
            self.sample(game, now);
        }
        self.inspector.desk.serve(&game);
        self.lap(Phase::Inspect);
        self.longest_frame = self.longest_frame.max(std::mem::take(&mut self.frame));
    }

    fn sample(&mut self, game: Live<'_>, now: Duration) {
        // While a request reads the chronicle, the sample waits for the next frame.
        let Ok(mut chronicle) = self.inspector.site.chronicle.try_lock() else { return };
        let stats = game.stats();
        let last = chronicle.latest();
        let period = last.map_or(Duration::ZERO, |last| now.saturating_sub(last.time));
        let sample = Sample {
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
        chronicle.add(sample, stats.types);
        self.next_sample = now + SAMPLE_EVERY;
    }
}

impl Stopwatch for Recorder {
    fn lap(&mut self, step: SendStep) {
        self.lap(match step {
            SendStep::Relevancy => Phase::Relevancy,
            SendStep::Capture => Phase::Capture,
        });
    }
}

fn follow_connections(
    game: Live<'_>,
    connections: Vec<ConnectionStats>,
    last: Option<&Sample>,
    period: Duration,
) -> Vec<ConnectionSample> {
    let earlier = |stats: &ConnectionStats| {
        last?.connection(stats.connection.map_or(0, |connection| connection.get()))
    };
    let taken: BTreeSet<_> = connections.iter().filter_map(earlier).map(|it| it.seat).collect();
    let mut free_seats = (0..).filter(|seat| !taken.contains(seat));
    let names = game.names();
    let rate = |before: Option<u64>, now| match period.is_zero() {
        true => 0.0,
        false => growth(before.unwrap_or(0), now) as f64 / period.as_secs_f64(),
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
