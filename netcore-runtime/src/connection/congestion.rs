//! Lowers the rate when a queue builds on the path, which shows as a rising round-trip time.
//! Loss alone never lowers it: on a radio link, loss says nothing about the load.
//!
//! Once a round trip, the least sample of that time is set against the least ever seen. If a lower
//! rate does not bring it down, it was no queue of ours but a longer path, and the rate goes back.

use std::time::Duration;

use super::packet::MAX_PACKET_BYTES;

const SHORTEST_ROUND: Duration = Duration::from_millis(150);
/// A rise of less than this, beyond the link's jitter, can be the two ends' frames alone.
const TOLERANCE: f64 = 0.05;
/// A smaller difference between rounds counts as none.
const NOISE: f64 = 0.01;
/// The share of what got through that is sent while a queue drains.
const BACK_OFF: f64 = 0.8;
const GROWTH: f64 = 1.05;
/// After this many rounds of backing off to no effect, the delay is taken as the path's own.
const FUTILE_ROUNDS: u32 = 5;
const LEAST_RATE: f64 = MAX_PACKET_BYTES as f64;

/// Times are in seconds, and rates in bytes a second.
#[derive(Debug)]
pub(super) struct Congestion {
    limit: f64,
    rate: f64,
    base_rtt: f64,
    jitter: f64,
    last_sample: Option<f64>,
    round: Round,
    episode: Option<Episode>,
}

#[derive(Debug)]
struct Round {
    start: Duration,
    least_rtt: f64,
    bytes_acked: usize,
}

/// A run of rounds with a queue.
#[derive(Debug, Clone, Copy)]
struct Episode {
    rate_before: f64,
    last_rtt: f64,
    futile_rounds: u32,
    has_drained: bool,
}

impl Round {
    fn new(start: Duration) -> Self {
        Self { start, least_rtt: f64::INFINITY, bytes_acked: 0 }
    }
}

impl Congestion {
    pub(super) fn new(limit: f64, now: Duration) -> Self {
        Self {
            limit,
            rate: limit,
            base_rtt: f64::INFINITY,
            jitter: 0.0,
            last_sample: None,
            round: Round::new(now),
            episode: None,
        }
    }

    pub(super) fn rate(&self) -> f64 {
        self.rate
    }

    pub(super) fn on_acks(
        &mut self,
        now: Duration,
        bytes: usize,
        sample: Option<Duration>,
        rtt: Duration,
    ) {
        self.round.bytes_acked += bytes;
        let Some(sample) = sample.map(|sample| sample.as_secs_f64()) else { return };
        self.base_rtt = self.base_rtt.min(sample);
        self.round.least_rtt = self.round.least_rtt.min(sample);
        if let Some(last) = self.last_sample.replace(sample) {
            // Only falls count: a queue that fills makes every sample higher than the last.
            self.jitter += (2.0 * (last - sample).max(0.0) - self.jitter) / 16.0;
        }
        let length = now.saturating_sub(self.round.start);
        if length >= rtt.max(SHORTEST_ROUND) {
            let round = std::mem::replace(&mut self.round, Round::new(now));
            self.end_round(round.least_rtt, round.bytes_acked as f64 / length.as_secs_f64());
        }
    }

    fn end_round(&mut self, rtt: f64, delivered: f64) {
        if rtt - self.base_rtt <= TOLERANCE + 2.5 * self.jitter {
            self.episode = None;
            self.rate = (self.rate * GROWTH + LEAST_RATE / 10.0).min(self.limit);
            return;
        }
        let fresh =
            Episode { rate_before: self.rate, last_rtt: 0.0, futile_rounds: 0, has_drained: false };
        let episode = self.episode.get_or_insert(fresh);
        let change = rtt - std::mem::replace(&mut episode.last_rtt, rtt);
        if change < -NOISE {
            (episode.futile_rounds, episode.has_drained) = (0, true);
            return;
        }
        episode.futile_rounds = if change > NOISE { 0 } else { episode.futile_rounds + 1 };
        if episode.futile_rounds < FUTILE_ROUNDS {
            self.rate = (self.rate.min(delivered) * BACK_OFF).max(LEAST_RATE.min(self.limit));
            return;
        }
        if !episode.has_drained {
            self.rate = episode.rate_before;
        }
        (self.base_rtt, self.episode) = (rtt, None);
    }
}
