//! Counts each address's requests, a second at a time.

use std::collections::HashMap;
use std::time::{Duration, Instant};

use crate::origin::Subnet;
use crate::refusal::Refused;

/// Further addresses in one second are refused, which bounds the table.
const MAX_ADDRESSES: usize = 1 << 16;

pub(crate) struct RequestCounts {
    since: Instant,
    requests: HashMap<Subnet, u32>,
}

impl RequestCounts {
    pub(crate) fn new(now: Instant) -> Self {
        Self { since: now, requests: HashMap::new() }
    }

    pub(crate) fn count(&mut self, from: Subnet, limit: u32, now: Instant) -> Result<(), Refused> {
        if now.duration_since(self.since) >= Duration::from_secs(1) {
            *self = Self::new(now);
        }
        if self.requests.len() >= MAX_ADDRESSES {
            return Err(Refused::limit("the directory is overloaded; try again in a second"));
        }
        let requests = self.requests.entry(from).or_default();
        if *requests >= limit {
            return Err(Refused::limit(format!(
                "this address makes over {limit} requests a second; try again in a second"
            )));
        }
        *requests += 1;
        Ok(())
    }
}
