//! Counts what each address does, one period at a time.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::origin::Subnet;
use crate::refusal::Refused;

/// Further addresses in one period are refused, which bounds the table.
const MAX_ADDRESSES: usize = 1 << 16;

#[derive(Clone, Copy)]
pub(crate) enum Period {
    Second,
    Minute,
}

impl Period {
    fn length(self) -> Duration {
        match self {
            Self::Second => Duration::from_secs(1),
            Self::Minute => Duration::from_secs(60),
        }
    }

    fn name(self) -> &'static str {
        match self {
            Self::Second => "a second",
            Self::Minute => "a minute",
        }
    }
}

pub(crate) struct RateLimit {
    limit: u32,
    /// What is counted, in the plural.
    what: &'static str,
    period: Period,
    since: Instant,
    counts: HashMap<Subnet, u32>,
}

impl RateLimit {
    pub(crate) fn new(limit: u32, what: &'static str, period: Period) -> Self {
        Self { limit, what, period, since: Instant::now(), counts: HashMap::new() }
    }

    /// Counts one more, if the limit allows it.
    pub(crate) fn count(&mut self, from: Subnet, now: Instant) -> Result<(), Refused> {
        if now.duration_since(self.since) >= self.period.length() {
            self.since = now;
            self.counts = HashMap::new();
        }
        let period = self.period.name();
        if self.counts.len() >= MAX_ADDRESSES {
            return Err(Refused::limit(format!(
                "the directory is overloaded; try again in {period}"
            )));
        }
        let count = self.counts.entry(from).or_default();
        if *count >= self.limit {
            return Err(Refused::limit(format!(
                "this address makes over {} {} {period}; try again in {period}",
                self.limit, self.what
            )));
        }
        *count += 1;
        Ok(())
    }

    /// Takes back the last [`count`](Self::count).
    pub(crate) fn refund(&mut self, from: Subnet) {
        if let Some(count @ 2..) = self.counts.remove(&from) {
            self.counts.insert(from, count - 1);
        }
    }
}
