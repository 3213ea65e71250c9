//! A client's predicted present: the moment of the server's time that it simulates and draws.
//!
//! It lies ahead of the server by enough that each input arrives before its tick. The server says how early
//! each frame arrived. The client knows how far its present was ahead of its own clock in that frame, and
//! so what that *offset* should have been. It steers by that, which no delay in the answer can upset.
//!
//! It follows the server's game time, so that nothing walks on through a pause or outruns slow motion.

use std::collections::VecDeque;
use std::ops::Range;
use std::time::Duration;

use netcore_runtime::world::PacketCounts;

use super::margin::Margin;
use crate::movement::prediction::messages::ServerStatus;
use crate::movement::prediction::time::{LONGEST_FRAME, TickLength, TickNumber};

/// The client stands once it has gone on for this long without an answer, or is this far ahead.
const LONGEST_LEAD: Duration = Duration::from_secs(1);
/// The offset is steered by the answers of this long, all but the latest tenth of which arrived in time.
const STEERING_WINDOW: Duration = Duration::from_millis(1500);
const MAX_SAMPLES: usize = 64;
const MAX_UNANSWERED_FRAMES: usize = 256;
/// A client that is behind runs this much faster, which nobody sees. One that is far behind jumps.
const CATCH_UP: f64 = 0.04;
const JUMP_BEYOND: f64 = 0.1;
/// It is left alone while it is up to this many ticks further ahead than it needs to be.
const SLACK_TICKS: f64 = 2.0;
/// However far ahead of a running server it is, the client keeps this share of its pace.
const SLOWEST_SHARE: f64 = 0.25;
/// The server's speed is measured over about this long, and over half of it at least.
const SPEED_WINDOW: Duration = Duration::from_millis(500);
/// Jitter alone can make the server seem slower than this for a moment. So it counts as slow motion
/// only once the client is this many seconds too far ahead as well.
const SLOW_MOTION_BELOW: f64 = 0.8;
const SLOW_MOTION_SURPLUS: f64 = 0.1;
const FULL_SPEED_ABOVE: f64 = 0.9;
/// The measured speed lags when slow motion begins. So a greater surplus slows the client further, down
/// to `SLOWEST_SHARE` at this one.
const LARGEST_SLOW_SURPLUS: f64 = 0.35;

/// How the server's game time passes, against this machine's.
#[derive(Debug, Clone, Copy, PartialEq)]
enum ServerSpeed {
    Full,
    Slow(f64),
    Paused,
}

/// Something that was known when this machine's clock read `local`. The value is in seconds.
#[derive(Debug, Clone, Copy)]
struct Reading {
    local: Duration,
    value: f64,
}

/// What is known of the link in one frame.
#[derive(Debug, Clone, Copy)]
pub(super) struct LinkState {
    pub(super) round_trip: Duration,
    pub(super) packets: PacketCounts,
}

#[derive(Debug)]
pub(super) struct Pace {
    tick: TickLength,
    /// This machine's clock, and the present at that time.
    local: Duration,
    present: Duration,
    /// `None` if the server waits for late inputs.
    margin: Option<Margin>,
    speed: ServerSpeed,
    /// The first tick of each frame that has not been answered, with the offset then.
    frames: VecDeque<(TickNumber, f64)>,
    /// The offsets at which recent frames would have been just in time.
    needed_offsets: VecDeque<Reading>,
    server_times: VecDeque<Reading>,
    /// How many seconds of ticks last waited on the server, beyond the margin.
    surplus: f64,
    /// The time that it has gone on since the last answer.
    unanswered: Duration,
    /// It has not steered by any answer yet, so its offset is only an estimate.
    is_estimate: bool,
}

impl Pace {
    /// Starts after a frame of `dt`, at the end of which the server's time is `server_time`.
    pub(super) fn new(
        tick: TickLength,
        needs_margin: bool,
        server_time: Duration,
        link: LinkState,
        dt: Duration,
    ) -> Self {
        let mut pace = Self {
            tick,
            local: Duration::ZERO,
            present: Duration::ZERO,
            margin: needs_margin.then(|| Margin::new(link.packets, dt.min(LONGEST_FRAME))),
            speed: ServerSpeed::Full,
            frames: VecDeque::new(),
            needed_offsets: VecDeque::new(),
            server_times: VecDeque::new(),
            surplus: 0.0,
            unanswered: Duration::ZERO,
            is_estimate: true,
        };
        pace.present = server_time.saturating_add(pace.lead(link) - link.round_trip / 2);
        pace
    }

    pub(super) fn present(&self) -> Duration {
        self.present
    }

    /// About how far the present should be ahead of the newest tick that is heard of.
    pub(super) fn lead(&self, link: LinkState) -> Duration {
        link.round_trip + Duration::from_secs_f64(self.margin()) + self.tick.0
    }

    fn margin(&self) -> f64 {
        self.margin.as_ref().map_or(0.0, |margin| margin.seconds(self.tick.seconds()))
    }

    fn offset(&self) -> f64 {
        self.present.as_secs_f64() - self.local.as_secs_f64()
    }

    /// Notes that the frame which has just been planned sends ticks from `first` on.
    pub(super) fn note_sent(&mut self, first: TickNumber) {
        if self.frames.len() == MAX_UNANSWERED_FRAMES {
            self.frames.pop_front();
        }
        self.frames.push_back((first, self.offset()));
    }

    pub(super) fn on_answer(&mut self, status: &ServerStatus) {
        let tick = self.tick.seconds();
        self.unanswered = Duration::ZERO;
        self.surplus = f64::from(status.queued) * tick - self.margin();
        self.speed = self.speed_after(status);

        let sent = status.arrival.and_then(|arrival| {
            let at = self.frames.iter().position(|&(first, _)| first == arrival.tick)?;
            let (_, offset) = self.frames.drain(..=at).next_back()?;
            Some(offset - f64::from(arrival.spare) * tick)
        });
        if self.speed != ServerSpeed::Full {
            self.needed_offsets.clear();
        } else if let Some(value) = sent {
            push_reading(
                &mut self.needed_offsets,
                Reading { local: self.local, value },
                STEERING_WINDOW,
            );
        }
    }

    fn speed_after(&mut self, status: &ServerStatus) -> ServerSpeed {
        if status.is_paused {
            self.server_times.clear();
            return ServerSpeed::Paused;
        }
        let time = self.tick.time_of(status.newest.bounded()).as_secs_f64();
        let now = Reading { local: self.local, value: time - f64::from(status.lead_millis) / 1e3 };
        push_reading(&mut self.server_times, now, SPEED_WINDOW);
        let oldest = self.server_times[0];
        let span = now.local - oldest.local;
        if span < SPEED_WINDOW / 2 {
            return ServerSpeed::Full;
        }
        let speed = ((now.value - oldest.value) / span.as_secs_f64()).max(0.0);
        let is_slow = match self.speed {
            ServerSpeed::Slow(_) => speed < FULL_SPEED_ABOVE && self.surplus > -JUMP_BEYOND,
            _ => speed < SLOW_MOTION_BELOW && self.surplus > SLOW_MOTION_SURPLUS,
        };
        if is_slow { ServerSpeed::Slow(speed) } else { ServerSpeed::Full }
    }

    /// Moves on by a frame, and returns the span that it covers. If that does not start where the last one
    /// ended, the clock has jumped. `heard` is the newest tick that the server is known to have run.
    pub(super) fn advance(
        &mut self,
        dt: Duration,
        heard: TickNumber,
        link: LinkState,
    ) -> Range<Duration> {
        if let Some(margin) = &mut self.margin {
            margin.watch(link.packets, dt);
        }
        let before = self.present;
        let behind = self.seconds_behind();
        let is_standing = self.unanswered >= LONGEST_LEAD
            || self.surplus > LONGEST_LEAD.as_secs_f64()
            || self.speed == ServerSpeed::Paused;
        let share = if is_standing { 0.0 } else { self.share(behind, dt) };
        let covered = dt.min(LONGEST_FRAME);
        let covered = if share == 1.0 { covered } else { covered.mul_f64(share) };
        self.local = self.local.saturating_add(dt);
        self.present = self.present.saturating_add(covered);

        // A hitch leaves the client behind by the time that the frame has dropped.
        let behind = self.seconds_behind().filter(|_| !is_standing && !dt.is_zero());
        let tolerated = match &self.margin {
            _ if self.is_estimate => 0.0,
            // The server waits for the first ticks of a long frame.
            None if dt <= LONGEST_FRAME => JUMP_BEYOND.max(dt.as_secs_f64()),
            _ => JUMP_BEYOND,
        };
        if let Some(behind) =
            behind.filter(|&behind| behind > tolerated + self.tick.seconds() / 2.0)
        {
            // This machine's clock alone may have leapt, so it goes no further than it would without an answer.
            let allowed = LONGEST_LEAD.saturating_sub(self.unanswered + covered);
            self.jump_by(Duration::try_from_secs_f64(behind).unwrap_or_default().min(allowed));
        }
        if dt > LONGEST_LEAD {
            self.needed_offsets.clear();
            self.frames.clear();
        }
        self.is_estimate &= behind.is_none();
        if heard > self.tick.covering(self.present) {
            self.needed_offsets.clear();
            self.jump_by((self.tick.time_of(heard) + self.lead(link)).saturating_sub(self.present));
        } else {
            self.unanswered = self.unanswered.saturating_add(self.present - before);
        }
        self.present - covered..self.present
    }

    fn jump_by(&mut self, span: Duration) {
        tracing::debug!(?span, "the predicted present jumps ahead");
        let last = self.tick.time_of(TickNumber::NEVER.bounded()).max(self.present);
        self.present = self.present.saturating_add(span).min(last);
    }

    /// How much further ahead the present should be. `None` without recent answers.
    fn seconds_behind(&self) -> Option<f64> {
        let mut offsets = [0.0; MAX_SAMPLES];
        let offsets = &mut offsets[..self.needed_offsets.len()];
        for (offset, reading) in offsets.iter_mut().zip(&self.needed_offsets) {
            *offset = reading.value;
        }
        offsets.sort_unstable_by(f64::total_cmp);
        let needed = offsets.get(offsets.len() * 9 / 10)?;
        Some(needed + self.margin() - self.offset())
    }

    /// How fast the present moves, against this machine's clock.
    fn share(&self, behind: Option<f64>, dt: Duration) -> f64 {
        let tick = self.tick.seconds();
        if let ServerSpeed::Slow(speed) = self.speed {
            let fullness =
                (self.surplus - SLOW_MOTION_SURPLUS) / (LARGEST_SLOW_SURPLUS - SLOW_MOTION_SURPLUS);
            return speed * (1.0 - fullness.max(self.surplus - tick)).clamp(SLOWEST_SHARE, 1.0);
        }
        // A server that waits for late inputs need not be spared a little of that.
        let tolerated = if self.margin.is_some() { 0.0 } else { SLACK_TICKS * tick };
        let slack = SLACK_TICKS * tick;
        match behind {
            Some(behind) if behind > tolerated + ROUNDING => {
                1.0 + CATCH_UP.min((behind - tolerated) / dt.as_secs_f64())
            }
            // Each second of surplus is worked off in about a second.
            Some(behind) if -behind > slack + ROUNDING => (1.0 + behind + tick).max(SLOWEST_SHARE),
            _ => 1.0,
        }
    }
}

/// Two offsets that differ by fewer seconds are the same.
const ROUNDING: f64 = 1e-4;

/// Keeps as few readings as cover `window`.
fn push_reading(readings: &mut VecDeque<Reading>, reading: Reading, window: Duration) {
    let covers_window = |earlier: &Reading| reading.local - earlier.local >= window;
    while readings.len() >= MAX_SAMPLES || readings.get(1).is_some_and(covers_window) {
        readings.pop_front();
    }
    readings.push_back(reading);
}
