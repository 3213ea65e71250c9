//! Sums up acks in rounds of a few samples: the least delay, and the bytes that went through.
//! Times are in seconds.

const SHORTEST_ROUND: f64 = 0.04;
/// A round lasts at least this many times the noise of the samples.
const NOISE_ROUNDS: f64 = 1.0;
const FEWEST_SAMPLES: u32 = 2;

/// The newest packet of an ack.
#[derive(Debug, Clone, Copy)]
pub(super) struct AckSample {
    pub(super) sent_at: f64,
    /// The bytes of all packets up to and with it.
    pub(super) sent_through: f64,
    pub(super) rtt: f64,
    /// How much of `rtt` needs no standing queue to explain it.
    pub(super) explained: f64,
}

#[derive(Debug, Clone, Copy)]
pub(super) struct Round {
    pub(super) least_rtt: f64,
    /// The least round trip less what is explained. What it has over the base was spent in a queue.
    pub(super) least_delay: f64,
    /// The time over which its packets arrived. It is above zero.
    pub(super) length: f64,
    /// When they were sent.
    pub(super) sent_from: f64,
    pub(super) sent_until: f64,
    /// Their bytes, lost or not.
    pub(super) sent: f64,
    pub(super) acked: f64,
}

#[derive(Debug, Default)]
pub(super) struct Rounds {
    /// The sample that ended the last round.
    start: Option<AckSample>,
    samples: u32,
    least_rtt: f64,
    least_delay: f64,
    acked: f64,
}

impl Rounds {
    pub(super) fn on_acked(&mut self, bytes: f64) {
        self.acked += bytes;
    }

    /// Returns the round that this sample ends, if it ends one.
    pub(super) fn add(&mut self, sample: AckSample, noise: f64) -> Option<Round> {
        let Some(start) = self.start else {
            self.restart(sample);
            return None;
        };
        self.samples += 1;
        self.least_rtt = self.least_rtt.min(sample.rtt);
        self.least_delay = self.least_delay.min(sample.rtt - sample.explained);
        let length = (sample.sent_at + sample.rtt) - (start.sent_at + start.rtt);
        if length < SHORTEST_ROUND.max(NOISE_ROUNDS * noise) || self.samples < FEWEST_SAMPLES {
            return None;
        }
        let round = Round {
            least_rtt: self.least_rtt,
            least_delay: self.least_delay,
            length,
            sent_from: start.sent_at,
            sent_until: sample.sent_at,
            sent: sample.sent_through - start.sent_through,
            acked: self.acked,
        };
        self.restart(sample);
        Some(round)
    }

    fn restart(&mut self, start: AckSample) {
        *self = Self {
            start: Some(start),
            samples: 0,
            least_rtt: f64::INFINITY,
            least_delay: f64::INFINITY,
            acked: 0.0,
        };
    }
}
