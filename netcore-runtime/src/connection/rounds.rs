//! Sums up acks in rounds of a few samples: the least round trip, and the bytes that went through.
//! Times are in seconds.

use std::collections::VecDeque;

const SHORTEST_ROUND: f64 = 0.15;
const FEWEST_SAMPLES: u32 = 3;
/// Sends closer together than this share an entry of the log.
const LOG_STEP: f64 = 0.004;
const MAX_LOG: usize = 2048;

#[derive(Debug, Clone, Copy)]
pub(super) struct Round {
    pub(super) least_rtt: f64,
    pub(super) length: f64,
    /// When the first packet that it tells of was sent.
    pub(super) sent_from: f64,
    /// The bytes of the packets that it tells of, lost or not.
    pub(super) sent: f64,
    pub(super) acked: f64,
    /// The bytes of the send that a typical byte was in.
    pub(super) burst: f64,
}

#[derive(Debug)]
pub(super) struct Rounds {
    /// The bytes of each send that no round has told of yet, with its time.
    log: VecDeque<(f64, f64)>,
    start: f64,
    samples: u32,
    open: Round,
}

impl Round {
    fn new(sent_from: f64) -> Self {
        Self { least_rtt: f64::INFINITY, length: 0.0, sent_from, sent: 0.0, acked: 0.0, burst: 0.0 }
    }
}

impl Rounds {
    pub(super) fn new(now: f64) -> Self {
        Self { log: VecDeque::new(), start: now, samples: 0, open: Round::new(now) }
    }

    pub(super) fn on_sent(&mut self, now: f64, bytes: f64) {
        let is_full = self.log.len() >= MAX_LOG;
        match self.log.back_mut() {
            Some((at, sent)) if is_full || now - *at < LOG_STEP => *sent += bytes,
            _ => self.log.push_back((now, bytes)),
        }
    }

    /// Returns the round that these acks end, if they end one. The more `noise` samples have, the
    /// more of them a round takes.
    pub(super) fn on_acks(
        &mut self,
        now: f64,
        bytes: f64,
        rtt: Option<f64>,
        noise: f64,
    ) -> Option<Round> {
        self.open.acked += bytes;
        let rtt = rtt?;
        self.open.least_rtt = self.open.least_rtt.min(rtt);
        self.samples += 1;
        self.open.length = now - self.start;
        if self.open.length < SHORTEST_ROUND.max(2.0 * noise) || self.samples < FEWEST_SAMPLES {
            return None;
        }
        let sent_until = now - rtt;
        let told = self.log.partition_point(|&(at, _)| at < sent_until + LOG_STEP);
        let squares: f64 = self.log.range(..told).map(|(_, bytes)| bytes * bytes).sum();
        self.open.sent = self.log.drain(..told).map(|(_, bytes)| bytes).sum();
        self.open.burst = squares / self.open.sent.max(1.0);
        (self.start, self.samples) = (now, 0);
        Some(std::mem::replace(&mut self.open, Round::new(sent_until)))
    }
}
