//! How much earlier than needed a client sends its inputs, so that a lost packet does not make one late.
//!
//! Each packet repeats the inputs before it. So an input is late only if all the packets of the margin are
//! lost in a row.

use std::time::Duration;

use netcore_runtime::world::PacketCounts;

/// The accepted chance that an input is late: about once in five hours, at 30 frames a second.
const LATE_CHANCE: f64 = 2e-6;
/// A longer margin would cost more than the late inputs do, as all that is predicted gets less certain.
const LONGEST_MARGIN: f64 = 0.15;
/// About how many packets the share of losses is taken over.
const PACKETS_KEPT: f64 = 1000.0;
/// What is assumed of a link at first.
const ASSUMED_PACKETS: f64 = 40.0;
const ASSUMED_LOSS: f64 = 0.05;
/// The weight of one frame in the usual length of frames.
const FRAME_WEIGHT: f64 = 0.05;

#[derive(Debug)]
pub(super) struct Margin {
    counts: PacketCounts,
    sent: f64,
    lost: f64,
    /// In seconds.
    usual_frame: f64,
}

impl Margin {
    pub(super) fn new(counts: PacketCounts, frame: Duration) -> Self {
        let lost = ASSUMED_PACKETS * ASSUMED_LOSS;
        Self { counts, sent: ASSUMED_PACKETS, lost, usual_frame: frame.as_secs_f64() }
    }

    pub(super) fn watch(&mut self, counts: PacketCounts, frame: Duration) {
        let before = std::mem::replace(&mut self.counts, counts);
        let sent = counts.sent.saturating_sub(before.sent) as f64;
        let kept = (1.0 - sent / PACKETS_KEPT).max(0.0);
        self.sent = self.sent * kept + sent;
        self.lost = self.lost * kept + counts.lost.saturating_sub(before.lost) as f64;
        self.usual_frame +=
            (frame.as_secs_f64().min(LONGEST_MARGIN) - self.usual_frame) * FRAME_WEIGHT;
    }

    /// In seconds. A packet goes out in each frame that has a tick.
    pub(super) fn seconds(&self, tick: f64) -> f64 {
        let loss = (self.lost / self.sent).clamp(1.0 / PACKETS_KEPT, 0.5);
        let losses_to_bear = (LATE_CHANCE.ln() / loss.ln()).ceil() - 1.0;
        (losses_to_bear * self.usual_frame.max(tick)).min(LONGEST_MARGIN)
    }
}
