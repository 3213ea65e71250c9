//! How requests reach the game: they queue errands, and the game runs some at the end of a frame.
//! The game never waits for a request.

use std::sync::mpsc::{Receiver, SyncSender, sync_channel};
use std::time::{Duration, Instant};

use super::http::Refusal;
use super::subject::Subject;

/// What errands may take of each frame.
const ALLOWANCE: Duration = Duration::from_micros(250);
/// A hurried errand may take a quarter of the time since the last frame, but no more than this.
const HURRIED_ALLOWANCE: Duration = Duration::from_millis(8);
/// A longer overrun is forgiven: it is more likely a pause of the whole process.
const MAX_DEBT: Duration = ALLOWANCE.saturating_mul(16);
const MAX_QUEUED: usize = 64;
/// How long a request waits for a frame.
const PATIENCE: Duration = Duration::from_secs(3);
/// A replay has no frames to keep short, but it may have to read its file.
const REPLAY_PATIENCE: Duration = Duration::from_secs(30);

type Work = Box<dyn FnOnce(Result<&dyn Subject, Refusal>, Instant) + Send>;

pub(super) struct Errand {
    /// Where in a replay it is to be done.
    pub(super) moment: Duration,
    is_hurried: bool,
    work: Work,
}

impl Errand {
    /// Does it without a frame's haste.
    pub(super) fn finish(self, subject: Result<&dyn Subject, Refusal>) {
        (self.work)(subject, Instant::now() + PATIENCE);
    }
}

/// The game's end.
pub(super) struct Desk {
    errands: Receiver<Errand>,
    /// What earlier frames spent beyond their allowance.
    debt: Duration,
    last_served: Instant,
}

/// The requests' end.
pub(super) struct Queue {
    errands: SyncSender<Errand>,
    /// Only a replay has one.
    pub(super) moment: Option<Duration>,
    is_hurried: bool,
}

pub(super) fn open() -> (Desk, Queue) {
    let (queue, errands) = sync_channel(MAX_QUEUED);
    let desk = Desk { errands, debt: Duration::ZERO, last_served: Instant::now() };
    (desk, Queue { errands: queue, moment: None, is_hurried: false })
}

impl Desk {
    /// The next errand, unless no more can come.
    pub(super) fn wait(&self) -> Option<Errand> {
        self.errands.recv().ok()
    }

    /// Runs errands until this frame's allowance is spent. An overrun is taken from the next ones.
    pub(super) fn serve(&mut self, subject: &dyn Subject) {
        let start = Instant::now();
        let frame = start - std::mem::replace(&mut self.last_served, start);
        let mut granted = ALLOWANCE;
        let mut spent = Duration::ZERO;
        while spent + self.debt < granted
            && let Ok(errand) = self.errands.try_recv()
        {
            if errand.is_hurried {
                granted = (frame / 4).clamp(ALLOWANCE, HURRIED_ALLOWANCE);
            }
            (errand.work)(Ok(subject), start + granted.saturating_sub(self.debt));
            spent = start.elapsed();
        }
        self.debt = (self.debt + spent).saturating_sub(granted).min(MAX_DEBT);
    }
}

impl Queue {
    /// The same queue, for one moment of a replay.
    pub(super) fn at(&self, moment: Option<Duration>) -> Self {
        Self { errands: self.errands.clone(), moment, is_hurried: false }
    }

    /// The same queue, for long work that a person is waiting for.
    pub(super) fn hurried(&self) -> Self {
        Self { is_hurried: true, ..self.at(self.moment) }
    }

    /// Has the game do one short piece of work.
    pub(super) fn ask<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Subject) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        self.submit(|subject, _| work(subject))
    }

    /// Has the game take steps, over as many frames as needed, until one returns false.
    pub(super) fn work_through<S: Send + 'static>(
        &self,
        mut state: S,
        step: fn(&mut S, &dyn Subject) -> bool,
    ) -> Result<S, Refusal> {
        loop {
            let has_more;
            (state, has_more) = self.submit(move |subject, deadline| {
                let mut has_more = step(&mut state, subject);
                while has_more && Instant::now() < deadline {
                    has_more = step(&mut state, subject);
                }
                (state, has_more)
            })?;
            if !has_more {
                return Ok(state);
            }
        }
    }

    fn submit<T: Send + 'static>(
        &self,
        work: impl FnOnce(&dyn Subject, Instant) -> T + Send + 'static,
    ) -> Result<T, Refusal> {
        let patience = if self.moment.is_some() { REPLAY_PATIENCE } else { PATIENCE };
        let (reply, answer) = sync_channel(1);
        let expiry = Instant::now() + patience;
        let work: Work = Box::new(move |subject, deadline| {
            if Instant::now() < expiry {
                _ = reply.try_send(subject.map(|subject| work(subject, deadline)));
            }
        });
        let errand =
            Errand { moment: self.moment.unwrap_or_default(), is_hurried: self.is_hurried, work };
        self.errands.try_send(errand).map_err(|_| Refusal::Stalled)?;
        answer.recv_timeout(patience).map_err(|_| Refusal::Stalled)?
    }
}
