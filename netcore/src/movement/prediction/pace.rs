//! How fast a client runs its steps. It follows the server's game time, so that its pawn does not
//! walk on through a pause or outrun slow motion, and its lead has a limit.

use std::collections::VecDeque;
use std::time::Duration;

use super::input_state::LONGEST_FRAME;
use super::messages::InputAck;

/// However many inputs wait on a running server, the client keeps this share of its pace.
const SLOWEST_SHARE: f64 = 0.25;
/// The client stands once it has stepped for this long without the server running an input.
const LONGEST_LEAD: Duration = Duration::from_secs(1);
/// The server's speed is measured over about this long, and over half of it at least.
const SPEED_WINDOW: Duration = Duration::from_millis(500);
const MAX_READINGS: usize = 64;
/// Jitter alone can make the server seem slower than this for a moment. So it counts as slow motion
/// only once inputs have piled up too.
const SLOW_MOTION_BELOW: f64 = 0.8;
const SLOW_MOTION_QUEUE: Duration = Duration::from_millis(100);
const FULL_SPEED_ABOVE: f64 = 0.9;
/// The measured speed lags when slow motion begins. So a queue beyond `SLOW_MOTION_QUEUE` slows the
/// client further, down to `SLOWEST_SHARE` at this length, well before the server drops inputs.
const LONGEST_SLOW_QUEUE: Duration = Duration::from_millis(350);

/// How the server's game time passes, against this machine's.
#[derive(Debug, Clone, Copy, PartialEq)]
enum ServerSpeed {
    Full,
    Slow(f64),
    Paused,
}

/// Both machines' game times when an ack arrived.
#[derive(Debug, Clone, Copy)]
struct ClockReading {
    local: Duration,
    server: Duration,
}

#[derive(Debug)]
pub(super) struct Pace {
    step: Duration,
    speed: ServerSpeed,
    /// Below 1 while the server has more inputs than it needs.
    share: f64,
    now: Duration,
    readings: VecDeque<ClockReading>,
    /// The time stepped since the server last ran an input.
    lead: Duration,
}

impl Pace {
    pub(super) fn new(step: Duration) -> Self {
        Self {
            step,
            speed: ServerSpeed::Full,
            share: 1.0,
            now: Duration::ZERO,
            readings: VecDeque::new(),
            lead: Duration::ZERO,
        }
    }

    /// Call it first in each frame.
    pub(super) fn start_frame(&mut self, dt: Duration) {
        self.now = self.now.saturating_add(dt);
    }

    /// `is_keeping_up` says that the server has run an input since its last ack, or has run all.
    pub(super) fn on_ack(&mut self, ack: &InputAck, is_keeping_up: bool) {
        if is_keeping_up {
            self.lead = Duration::ZERO;
        }
        // Each second of surplus is worked off in about a second.
        let surplus = self.step * ack.surplus.saturating_sub(1).into();
        self.share = (1.0 - surplus.as_secs_f64()).max(SLOWEST_SHARE);

        if ack.is_paused {
            self.readings.clear();
            self.speed = ServerSpeed::Paused;
            return;
        }
        let was_slow = matches!(self.speed, ServerSpeed::Slow(_));
        let pile = (self.step * ack.queued.into()).saturating_sub(SLOW_MOTION_QUEUE);
        let has_piled_up = !pile.is_zero();
        self.speed = match self.measure_speed(ack.sent_at()) {
            Some(speed) if was_slow && speed < FULL_SPEED_ABOVE => ServerSpeed::Slow(speed),
            Some(speed) if has_piled_up && speed < SLOW_MOTION_BELOW => ServerSpeed::Slow(speed),
            _ => ServerSpeed::Full,
        };
        if self.speed != ServerSpeed::Full {
            let fullness = pile.div_duration_f64(LONGEST_SLOW_QUEUE - SLOW_MOTION_QUEUE);
            self.share = self.share.min((1.0 - fullness).max(SLOWEST_SHARE));
        }
    }

    fn measure_speed(&mut self, server: Duration) -> Option<f64> {
        let local = self.now;
        self.readings.push_back(ClockReading { local, server });
        let covers_window = |reading: &ClockReading| local - reading.local >= SPEED_WINDOW;
        while self.readings.len() > MAX_READINGS || self.readings.get(1).is_some_and(covers_window)
        {
            self.readings.pop_front();
        }
        let oldest = self.readings.front()?;
        let span = local - oldest.local;
        (span >= SPEED_WINDOW / 2)
            .then(|| server.saturating_sub(oldest.server).div_duration_f64(span))
    }

    /// The time to step through in a frame of `dt`.
    pub(super) fn time_to_step(&mut self, dt: Duration) -> Duration {
        let pace = match self.speed {
            _ if self.lead >= LONGEST_LEAD => 0.0,
            ServerSpeed::Paused => 0.0,
            ServerSpeed::Slow(speed) => speed * self.share,
            ServerSpeed::Full => self.share,
        };
        let paced = if pace < 1.0 { dt.mul_f64(pace) } else { dt };
        self.lead = self.lead.saturating_add(paced.min(LONGEST_FRAME));
        paced
    }
}
