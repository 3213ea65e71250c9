//! What the path has carried over the last seconds. A radio link's capacity keeps dipping below that.
//!
//! In a dip the link carries few bytes and each takes long, so there is little to gain by filling it and
//! much delay to lose. And a dip mostly ends soon. Times are in seconds.

const MEMORY: f64 = 15.0;
/// Further growth in a second for each factor of e by which the rate is below the usual one.
const PULL: f64 = 0.3;
/// In a dip, the share of the capacity that is sent is its share of the usual rate to this power.
const CAUTION: f64 = 0.55;
const LEAST_SHARE: f64 = 0.4;
/// Two capacities in a row that differ by less than this factor are no dip, but the new state of the
/// path. The usual rate then moves this share of the way there.
const ALIKE: f64 = 1.15;
const SETTLING: f64 = 0.4;

#[derive(Debug, Default)]
pub(super) struct UsualRate {
    /// It starts from zero, so that a budget that the path never carried counts for little.
    mean: f64,
    last_capacity: f64,
}

impl UsualRate {
    pub(super) fn add(&mut self, rate: f64, length: f64) {
        self.mean += (rate - self.mean) * (length / MEMORY).min(1.0);
    }

    /// The growth in a second that draws `rate` back up.
    pub(super) fn pull(&self, rate: f64) -> f64 {
        PULL * (self.mean / rate).max(1.0).ln()
    }

    /// Notes a measured capacity, and returns the share of it that is safe to use.
    pub(super) fn on_capacity(&mut self, capacity: f64) -> f64 {
        let last = std::mem::replace(&mut self.last_capacity, capacity);
        if capacity >= self.mean {
            return 1.0;
        }
        if capacity.max(last) < ALIKE * capacity.min(last) {
            self.mean += (capacity - self.mean) * SETTLING;
        }
        (capacity / self.mean).powf(CAUTION).max(LEAST_SHARE)
    }
}
