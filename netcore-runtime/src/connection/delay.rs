//! Tells a queue on the path from the path's own delay and jitter. Times are in seconds.

/// A rise of less than this can come from the two ends' frames alone, and more if ours are long.
const FRAME_NOISE: f64 = 0.05;
const LONGEST_BURST: f64 = 0.2;
/// How far the least of a few samples may lie above the least of all, in mean spikes.
const SPIKES: f64 = 4.5;
/// About how many samples the mean spike is taken over.
const MEMORY: f64 = 24.0;
/// A rate under this share of another is clearly lower.
const LOWER: f64 = 0.8;

/// A running mean. The first samples weigh more, or a new connection would take jitter for a queue.
#[derive(Debug, Default)]
struct Mean {
    value: f64,
    count: f64,
}

impl Mean {
    fn add(&mut self, sample: f64) {
        self.count = (self.count + 1.0).min(MEMORY);
        self.value += (sample - self.value) / self.count;
    }
}

#[derive(Debug)]
pub(super) struct Delay {
    /// The round trip with no queue.
    base: f64,
    is_in_doubt: bool,
    /// The rate at which queues are expected to begin.
    queued_at: f64,
    /// How far a sample lies outside its two neighbours, on average. A queue that fills or drains
    /// moves all samples one way, so it adds nothing to this.
    spike: Mean,
    recent: Option<[f64; 2]>,
    /// The mean length of this end's frames. An ack is seen only at the next one.
    frame: Mean,
}

impl Delay {
    pub(super) fn new() -> Self {
        Self {
            base: f64::INFINITY,
            is_in_doubt: false,
            queued_at: 0.0,
            spike: Mean::default(),
            recent: None,
            frame: Mean::default(),
        }
    }

    pub(super) fn add_frame(&mut self, length: f64) {
        self.frame.add(length);
    }

    pub(super) fn add(&mut self, rtt: f64) {
        let [before, middle] = self.recent.unwrap_or([rtt; 2]);
        let spike = (middle - middle.clamp(before.min(rtt), before.max(rtt))).abs();
        // One stall must not pass for jitter, which would hide a queue for seconds.
        self.spike.add(spike.min(self.tolerance()));
        self.recent = Some([middle, rtt]);
        self.base = self.base.min(rtt);
    }

    /// How much a round trip may vary without meaning anything.
    pub(super) fn tolerance(&self) -> f64 {
        FRAME_NOISE.max(1.6 * self.frame.value) + SPIKES * self.spike.value
    }

    /// The time spent in a queue, if `rtt`, the least of a few samples, shows one. A frame's
    /// packets leave together, so even an empty bottleneck holds the last of them for `burst`.
    pub(super) fn queue(&self, rtt: f64, burst: f64) -> Option<f64> {
        let own = (burst - FRAME_NOISE / 2.0).clamp(0.0, LONGEST_BURST);
        Some(rtt - self.base).filter(|&queue| queue > self.tolerance() + own)
    }

    pub(super) fn base(&self) -> f64 {
        self.base
    }

    /// A queue seems to begin at this `rate`. One bottleneck queues at about one rate, time after
    /// time, so a lower one may mean that the path has become longer by about the tolerance.
    pub(super) fn begin_queue(&mut self, rate: f64) {
        self.is_in_doubt |= rate < LOWER * self.queued_at;
        self.queued_at = if self.is_in_doubt { rate } else { self.queued_at.max(rate) };
    }

    /// Whether the base should be measured again, by slowing down until the round trip is level.
    pub(super) fn is_in_doubt(&self) -> bool {
        self.is_in_doubt
    }

    /// Slowing down does not take the round trip below `rtt`. If that is a large rise, it may still
    /// hold a queue.
    pub(super) fn rebase(&mut self, rtt: f64) {
        self.is_in_doubt = rtt - self.base > self.tolerance();
        self.base = rtt;
    }
}
