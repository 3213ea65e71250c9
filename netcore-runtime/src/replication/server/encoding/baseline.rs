//! Rounds baselines down, so that connections on different links can share an encoding.
//!
//! An update from an older baseline serves a client that has a newer one. To that client it is as
//! if its last acks had come late, and it costs a bit or two for each number. A baseline is never
//! rounded to a time when the actor was changing and the client had no right to it.
//!
//! The *age* of a tick is how many ticks before the present send it lies.

use crate::replication::server::shadow::Shadow;
use crate::replication::server::tracking::TrackedActor;
use crate::wire::Tick;

/// The most ticks by which the baseline of a run lies before that of a connection that uses it.
pub(crate) const RUN_ROUNDING: u64 = 8;
/// The ages that a tracked actor's baseline is rounded to. Few connections share an older one.
const ROUND_AGES: [u32; 4] = [3, 8, 15, 30];

/// Connections whose baselines are in one band share a run, from the oldest of those baselines.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct RunBand(u64);

impl RunBand {
    /// The bands are of the ages 1 to 3, 4 to 12, 13 to 21, and so on.
    #[inline]
    pub(crate) fn of(baseline: Tick, tick: Tick) -> Self {
        Self((tick.since(baseline) + RUN_ROUNDING - 3) / (RUN_ROUNDING + 1))
    }
}

/// Which of a tracked actor's shared encodings a client gets.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Band(usize);

impl Band {
    const SPAWN: Self = Self(0);
    /// For a client that lacks only the actor's last change.
    const LAST_CHANGE: Self = Self(1);
    /// One for each of `ROUND_AGES` follows.
    const FIRST_ROUNDED: usize = 2;
    pub(super) const COUNT: usize = Self::FIRST_ROUNDED + ROUND_AGES.len();

    #[inline(always)]
    pub(crate) fn index(self) -> usize {
        self.0
    }
}

/// The ages of an actor's last changes. One that does not fit is taken as the greatest.
#[derive(Debug, Clone, Copy)]
pub(crate) struct Ages {
    version: u32,
    previous: u32,
    /// Text or edits that a client is known to have are not sent again for the sake of sharing.
    irregular: u32,
}

#[inline(always)]
fn age(of: Tick, tick: Tick) -> u32 {
    tick.since(of).min(u32::MAX.into()) as u32
}

impl Ages {
    #[inline]
    pub(crate) fn of(shadow: &Shadow, tick: Tick) -> Self {
        Self {
            version: age(shadow.version, tick),
            previous: age(shadow.previous.max(shadow.created), tick),
            irregular: age(shadow.irregular_changed.max(shadow.created), tick),
        }
    }

    /// Whether the actor has a change that is from after `sent`, and from before `tick`.
    #[inline(always)]
    pub(crate) fn has_change_between(self, sent: Tick, tick: Tick) -> bool {
        let before_now = if self.version == 0 { self.previous } else { self.version };
        before_now < age(sent, tick)
    }

    /// The shared encoding that serves a client, and its baseline. `None` if the client needs one
    /// of its own.
    #[inline(always)]
    pub(super) fn band_for(
        self,
        tracked: &TrackedActor,
        tick: Tick,
    ) -> Option<(Band, Option<Tick>)> {
        if !tracked.has_common_view() {
            return None;
        }
        let Some(acked) = tracked.acked() else { return Some((Band::SPAWN, None)) };
        let acked_age = age(acked, tick);
        // Which band it is varies from one actor to the next, so it is found without a branch.
        let is_last = acked_age <= self.previous;
        let round = ROUND_AGES[..3].iter().filter(|&&round| round < acked_age).count();
        let band = if is_last { Band::LAST_CHANGE } else { Band(Band::FIRST_ROUNDED + round) };
        let rounded_age = ROUND_AGES[round].min(self.irregular);
        let baseline = tick.minus(if is_last { self.previous } else { rounded_age }.into());
        let is_fit = (acked_age > self.version)
            & (baseline <= acked)
            & (is_last | (baseline >= tracked.oldest_baseline()));
        is_fit.then_some((band, Some(baseline)))
    }
}
