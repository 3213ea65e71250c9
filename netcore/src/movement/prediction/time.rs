//! Ticks and their times.
//!
//! The result of tick `n` holds for the moment `n` tick lengths after the server's start. A tick runs
//! as soon as the time that it covers begins, so what is drawn lies between two results and needs no
//! guess.

use std::time::Duration;

use netcore_derive::NetValue;

/// The most time that one frame simulates. The rest of a hitch is dropped.
pub(super) const LONGEST_FRAME: Duration = Duration::from_millis(250);
/// The tick of a game that has a `simulate`.
pub(super) const SHARED_TICK: Duration = Duration::from_nanos(1_000_000_000_u64.div_ceil(60));

/// A tick, counted from the server's start.
#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Default)]
pub(super) struct TickNumber(pub(super) u64);

impl TickNumber {
    /// After every tick that will run.
    pub(super) const NEVER: Self = Self(u64::MAX);

    /// One that the other end has named, cut to where its time can be worked out: over a century.
    pub(super) fn bounded(self) -> Self {
        self.min(Self(1 << 40))
    }

    pub(super) fn next(self) -> Self {
        self.plus(1)
    }

    pub(super) fn plus(self, ticks: u64) -> Self {
        Self(self.0.saturating_add(ticks))
    }

    pub(super) fn minus(self, ticks: u64) -> Self {
        Self(self.0.saturating_sub(ticks))
    }

    /// How many ticks later it is than `earlier`. Zero if it is not later.
    pub(super) fn since(self, earlier: Self) -> u64 {
        self.0.saturating_sub(earlier.0)
    }

    /// How many ticks later it is than `other`, or less than zero, as far as that fits.
    pub(super) fn ahead_of(self, other: Self) -> i16 {
        (i128::from(self.0) - i128::from(other.0)).clamp(i16::MIN.into(), i16::MAX.into()) as i16
    }

    /// The ticks after this one, up to and with `last`.
    pub(super) fn up_to(self, last: Self) -> impl Iterator<Item = Self> {
        (self.0..last.0).map(|before| Self(before + 1))
    }
}

/// The length of a tick, or of a pawn's step.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord)]
pub(super) struct TickLength(pub(super) Duration);

impl TickLength {
    pub(super) fn seconds(self) -> f64 {
        self.0.as_secs_f64()
    }

    /// The moment for which the tick's result holds.
    pub(super) fn time_of(self, tick: TickNumber) -> Duration {
        let nanos = self.0.as_nanos() * u128::from(tick.0);
        Duration::new((nanos / 1_000_000_000) as u64, (nanos % 1_000_000_000) as u32)
    }

    /// The first tick whose result holds for `time` or later.
    pub(super) fn covering(self, time: Duration) -> TickNumber {
        TickNumber(self.count_in(time)).bounded()
    }

    /// How many ticks it takes to cover `span`.
    pub(super) fn count_in(self, span: Duration) -> u64 {
        u64::try_from(span.as_nanos().div_ceil(self.0.as_nanos())).unwrap_or(u64::MAX)
    }
}
