//! How requests reach the game: they queue jobs, and the game runs some at the end of a frame.
//! The game never waits for a request.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use super::http::HttpError;
use super::source::InspectionSource;

/// The time that jobs may take in each frame.
const ALLOWANCE: Duration = Duration::from_micros(250);
/// An urgent job may take a quarter of the time since the last frame, but no more than this.
const URGENT_ALLOWANCE: Duration = Duration::from_millis(8);
/// The most overrun that later frames pay back. A longer one is more likely a pause of the whole
/// process than a slow job.
const MAX_DEBT: Duration = ALLOWANCE.saturating_mul(16);
const MAX_QUEUED: usize = 64;
/// How long a request waits for a frame.
const TIMEOUT: Duration = Duration::from_secs(3);
/// A request about a replay waits longer, as the file may have to be read.
const REPLAY_TIMEOUT: Duration = Duration::from_secs(30);

/// Takes what to look at, and the time by which it should return.
type JobFn = Box<dyn FnOnce(Result<&dyn InspectionSource, HttpError>, Instant) + Send>;

pub(super) struct InspectionJob {
    /// The time in a replay that the job is about.
    pub(super) moment: Duration,
    is_urgent: bool,
    work: JobFn,
}

impl InspectionJob {
    /// Runs the job with a far deadline. That suits a replay, which has no frame to hold up.
    pub(super) fn run(self, source: Result<&dyn InspectionSource, HttpError>) {
        (self.work)(source, Instant::now() + TIMEOUT);
    }
}

/// The game's end of the queue.
pub(super) struct JobRunner {
    jobs: Receiver<InspectionJob>,
    /// What earlier frames spent beyond their allowance.
    debt: Duration,
    last_served: Instant,
}

/// The requests' end of the queue.
pub(super) struct JobQueue {
    jobs: SyncSender<InspectionJob>,
    /// The time in a replay that jobs are about. `None` for a running game.
    pub(super) moment: Option<Duration>,
    is_urgent: bool,
}

pub(super) fn open() -> (JobRunner, JobQueue) {
    let (queue, jobs) = sync_channel(MAX_QUEUED);
    let runner = JobRunner { jobs, debt: Duration::ZERO, last_served: Instant::now() };
    (runner, JobQueue { jobs: queue, moment: None, is_urgent: false })
}

impl JobRunner {
    /// Waits for the next job. Returns `None` once no more can come.
    pub(super) fn wait(&self) -> Option<InspectionJob> {
        self.jobs.recv().ok()
    }

    /// Runs jobs until this frame's allowance is spent. An overrun is taken from the next ones.
    pub(super) fn serve(&mut self, source: &dyn InspectionSource) {
        let start = Instant::now();
        let frame = start - std::mem::replace(&mut self.last_served, start);
        let mut granted = ALLOWANCE;
        let mut spent = Duration::ZERO;
        while spent + self.debt < granted
            && let Ok(job) = self.jobs.try_recv()
        {
            if job.is_urgent {
                granted = (frame / 4).clamp(ALLOWANCE, URGENT_ALLOWANCE);
            }
            (job.work)(Ok(source), start + granted.saturating_sub(self.debt));
            spent = start.elapsed();
        }
        self.debt = (self.debt + spent).saturating_sub(granted).min(MAX_DEBT);
    }
}

impl JobQueue {
    /// The same queue, for one moment of a replay.
    pub(super) fn at(&self, moment: Option<Duration>) -> Self {
        Self { jobs: self.jobs.clone(), moment, is_urgent: false }
    }

    /// The same queue, for long work that a person is waiting for.
    pub(super) fn urgent(&self) -> Self {
        Self { is_urgent: true, ..self.at(self.moment) }
    }

    /// Has the game do one short piece of work.
    pub(super) fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn InspectionSource) -> T + Send + 'static,
    ) -> Result<T, HttpError> {
        self.submit(|source, _| work(source))
    }

    /// Has the game take steps, over as many frames as needed, until one returns false.
    pub(super) fn work_through<S: Send + 'static>(
        &self,
        mut state: S,
        step: fn(&mut S, &dyn InspectionSource) -> bool,
    ) -> Result<S, HttpError> {
        loop {
            let (stepped, has_more) = self.submit(move |source, deadline| {
                let mut has_more = step(&mut state, source);
                while has_more && Instant::now() < deadline {
                    has_more = step(&mut state, source);
                }
                (state, has_more)
            })?;
            state = stepped;
            if !has_more {
                return Ok(state);
            }
        }
    }

    fn submit<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn InspectionSource, Instant) -> T + Send + 'static,
    ) -> Result<T, HttpError> {
        let timeout = if self.moment.is_some() { REPLAY_TIMEOUT } else { TIMEOUT };
        let (reply, answer) = sync_channel(1);
        let expiry = Instant::now() + timeout;
        let work: JobFn = Box::new(move |source, deadline| {
            // After the expiry the request has given up, so the game's time would be wasted.
            if Instant::now() < expiry {
                _ = reply.try_send(source.map(|source| work(source, deadline)));
            }
        });
        let job = InspectionJob {
            moment: self.moment.unwrap_or_default(),
            is_urgent: self.is_urgent,
            work,
        };
        self.jobs.try_send(job).map_err(|_| HttpError::Stalled)?;
        answer.recv_timeout(timeout).map_err(|_| HttpError::Stalled)?
    }
}
