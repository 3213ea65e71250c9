//! Rate limits, and their fair sharing among addresses. The memory is fixed, however many
//! addresses send.

use std::hash::{BuildHasher, RandomState};
use std::time::Duration;

use netcore_runtime::limits::AddressGroup;

/// Sources are hashed into this many shares, with a key that they cannot know.
const SHARES: usize = 4096;

#[derive(Clone, Copy, Debug)]
pub(crate) struct Rate {
    /// The time that one event costs.
    gap: Duration,
    /// How much time a bucket may spend in advance, which sets the size of a burst.
    credit: Duration,
}

impl Rate {
    pub(crate) const fn new(per_second: u64, burst: u64) -> Self {
        let gap = 1_000_000_000 / per_second;
        Self { gap: Duration::from_nanos(gap), credit: Duration::from_nanos(gap * burst) }
    }

    /// The rate for events that each cost `weight` times as much, with `sharers` times the allowance.
    pub(crate) fn weighted(self, weight: u32, sharers: u32) -> Self {
        Self { gap: self.gap * weight / sharers, ..self }
    }
}

/// A token bucket, kept as a single time.
#[derive(Clone, Copy, Debug, Default)]
pub(crate) struct Bucket {
    /// When all that was taken will have been paid for.
    paid_at: Duration,
}

impl Bucket {
    pub(crate) fn take(&mut self, rate: Rate, now: Duration) -> bool {
        let paid_at = self.paid_at.max(now) + rate.gap;
        let is_allowed = paid_at <= now + rate.credit;
        if is_allowed {
            self.paid_at = paid_at;
        }
        is_allowed
    }
}

/// Limits all sources together to the rate `all`, and gives each a share with the rate `each`.
///
/// A source that has used up its share may go on while the total has room, but only within the
/// first half of the total's burst. So a few greedy sources cannot keep the others out.
#[derive(Debug)]
pub struct FairRateLimiter {
    all: Rate,
    each: Rate,
    total: Bucket,
    shares: Vec<Bucket>,
    hasher: RandomState,
}

impl FairRateLimiter {
    pub(crate) fn new(all: Rate, each: Rate) -> Self {
        let shares = vec![Bucket::default(); SHARES];
        Self { all, each, total: Bucket::default(), shares, hasher: RandomState::new() }
    }

    /// Whether one more event of this source is allowed. If so, it is charged.
    pub fn take(&mut self, source: AddressGroup, now: Duration) -> bool {
        let spare = Rate { credit: self.all.credit / 2, ..self.all };
        self.take_share(source, now) || self.total.take(spare, now)
    }

    /// As [`take`](Self::take), but allows nothing beyond the source's share.
    pub(crate) fn take_share(&mut self, source: AddressGroup, now: Duration) -> bool {
        let share = &mut self.shares[self.hasher.hash_one(source) as usize % SHARES];
        let mut charged = *share;
        let is_allowed = charged.take(self.each, now) && self.total.take(self.all, now);
        if is_allowed {
            *share = charged;
        }
        is_allowed
    }
}

#[cfg(test)]
mod tests {
    use std::net::Ipv4Addr;

    use super::*;

    fn source(number: u32) -> AddressGroup {
        AddressGroup::of(Ipv4Addr::from_bits(number).into())
    }

    #[test]
    fn a_greedy_source_leaves_room_for_others_and_all_stay_within_the_rate() {
        let mut limiter = FairRateLimiter::new(Rate::new(1000, 100), Rate::new(2, 4));
        let mut greedy = 0;
        let mut modest = 0;
        for millis in 0..10_000 {
            let now = Duration::from_millis(millis.into());
            greedy += (0..20).filter(|_| limiter.take(source(0), now)).count();
            modest += usize::from(millis % 10 == 0 && limiter.take(source(1 + millis), now));
        }
        // A few may be hashed into the greedy one's share.
        assert!(modest >= 990, "{modest}");
        assert!((10_000..=10_100).contains(&(greedy + modest)), "{greedy}");
    }
}
