//! Tells a queue that overflows from a link that loses packets by itself.
//!
//! A full queue drops the packets that follow others: those behind the first of their frame, and
//! those that leave soon after many bytes got through. Random loss hits all packets alike, and so does
//! a burst of loss. So this sums up how far loss and crowding go together, as a CUSUM test does. It
//! needs no change of rate to find out.

use std::time::Duration;

/// The time over which delivered bytes stop counting as being in a queue, in seconds.
const QUEUE_MEMORY: f64 = 0.1;
/// About how many packets the means are taken over.
const PACKET_MEMORY: f64 = 32.0;
/// How much each packet's evidence counts. More finds a gross overflow sooner, and a slight one later.
const WEIGHT: f64 = 0.8;
/// The logarithm of the odds against chance at which an overflow is certain.
const CERTAIN: f64 = 14.0;
/// About how many seconds the delivery rate is taken over.
const RATE_MEMORY: f64 = 0.7;

/// A packet that is known to have arrived or not.
#[derive(Debug)]
pub(in crate::connection) struct PacketOutcome {
    pub(in crate::connection) sent_at: Duration,
    pub(in crate::connection) bytes: u16,
    /// The bytes that left before it in the same frame.
    pub(in crate::connection) bytes_ahead: u32,
    pub(in crate::connection) is_lost: bool,
}

#[derive(Debug, Default)]
pub(super) struct OverflowDetector {
    /// When the frame of the last packet was sent, and the bytes of it that have arrived.
    frame_at: Duration,
    frame_bytes: f64,
    /// The bytes of earlier frames that arrived, fading with `QUEUE_MEMORY`.
    queued: f64,
    /// The same fading with `RATE_MEMORY`, and the time in which they were sent.
    delivered: f64,
    delivered_in: f64,
    mean_pressure: f64,
    mean_crowding: f64,
    mean_loss: f64,
    evidence: f64,
    /// When the last overflow was reported. Packets from before then are ignored.
    reported_at: Duration,
}

impl OverflowDetector {
    /// Returns the bytes a second that get through, if this packet makes an overflow certain.
    #[inline]
    pub(super) fn add(&mut self, now: Duration, packet: &PacketOutcome) -> Option<f64> {
        if packet.sent_at != self.frame_at {
            self.start_frame(packet.sent_at);
        }
        if !packet.is_lost {
            self.frame_bytes += f64::from(packet.bytes);
        }

        let pressure = self.queued + f64::from(packet.bytes_ahead);
        let crowding = f64::from(packet.bytes_ahead > 0) + f64::from(pressure > self.mean_pressure);
        let loss = f64::from(packet.is_lost);
        let agreement = WEIGHT * (crowding - self.mean_crowding) * (loss - self.mean_loss);
        self.mean_pressure += (pressure - self.mean_pressure) / PACKET_MEMORY;
        self.mean_crowding = approach(self.mean_crowding, crowding);
        self.mean_loss = approach(self.mean_loss, loss);
        if packet.sent_at < self.reported_at {
            return None;
        }

        // The square makes the sum fall on average, if loss has nothing to do with crowding.
        self.evidence = (self.evidence + agreement - agreement * agreement / 2.0).max(0.0);
        if self.evidence < CERTAIN {
            return None;
        }
        self.evidence = 0.0;
        self.reported_at = now;
        Some((self.delivered + self.frame_bytes) / self.delivered_in.max(QUEUE_MEMORY))
    }

    fn start_frame(&mut self, sent_at: Duration) {
        let elapsed = sent_at.saturating_sub(self.frame_at).as_secs_f64();
        let bytes = std::mem::take(&mut self.frame_bytes);
        self.frame_at = sent_at;
        self.queued = (self.queued + bytes) * QUEUE_MEMORY / (QUEUE_MEMORY + elapsed);
        // A pause in the sending says nothing of the path.
        let elapsed = elapsed.min(RATE_MEMORY);
        let kept = RATE_MEMORY / (RATE_MEMORY + elapsed);
        self.delivered = self.delivered * kept + bytes;
        self.delivered_in = self.delivered_in * kept + elapsed;
    }
}

/// Moves a running mean towards a sample. It ends at zero, as subnormal numbers are slow.
#[inline]
fn approach(mean: f64, sample: f64) -> f64 {
    let mean = mean + (sample - mean) / PACKET_MEMORY;
    if mean < 1e-6 { 0.0 } else { mean }
}
