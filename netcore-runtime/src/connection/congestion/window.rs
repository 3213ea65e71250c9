//! Bounds the bytes in flight, for the time until the rate can follow the path: at the start, when
//! nothing is known of it, and when it suddenly carries little or nothing. Times are in seconds.

use super::delay::Delay;
use crate::connection::MAX_PACKET_BYTES;

/// The window is never smaller, so that one lost packet does not stop the next.
const LEAST_PACKETS: f64 = 2.0;
/// How much later than expected acks may be before the sender stops, and if it is patient.
const SLACK: f64 = 0.05;
const PATIENT_SLACK: f64 = 0.5;
/// The first window: so many packets, or this share of what the rate sends in a round trip.
const FIRST_PACKETS: f64 = 4.0;
const FIRST_SHARE: f64 = 0.33;
/// It grows by this many times each byte that is acknowledged without delay.
const START_GAIN: f64 = 2.0;
/// For how long after the first window has held the sender back the connection is still starting.
const START_MEMORY: f64 = 1.0;
/// An ack that covers a longer time follows a stall, and is no measure of the receiver's pace.
const LONGEST_SPAN: f64 = 1.0;
/// The time over which a long span fades.
const SPAN_MEMORY: f64 = 5.0;
/// The share of an ack's own delay that counts as such a span.
const HELD_UP_SHARE: f64 = 0.4;

/// What the sender is doing in this frame.
pub(super) struct SenderLoad {
    pub(super) rate: f64,
    pub(super) in_flight: f64,
    pub(super) is_patient: bool,
}

#[derive(Debug, Default)]
pub(super) struct Window {
    /// How far the first window has grown.
    growth: f64,
    starting_until: f64,
    /// The longest time of sending that one of the recent acks covered. Acks come that far apart if
    /// the receiver's frames are long, or if some are lost.
    ack_span: f64,
    acked_at: f64,
}

impl Window {
    pub(super) fn on_ack(&mut self, now: f64, span: f64) {
        let elapsed = now - std::mem::replace(&mut self.acked_at, now);
        let faded = self.ack_span * SPAN_MEMORY / (SPAN_MEMORY + elapsed.max(0.0));
        self.ack_span = span.min(LONGEST_SPAN).max(faded);
    }

    /// Notes an ack that was `delay` late for a queue on its own way.
    pub(super) fn on_held_up_ack(&mut self, now: f64, delay: f64) {
        self.on_ack(now, HELD_UP_SHARE * delay);
    }

    /// Notes bytes that met no queue.
    pub(super) fn on_prompt_ack(&mut self, bytes: f64) {
        self.growth += START_GAIN * bytes;
    }

    pub(super) fn is_starting(&self, now: f64) -> bool {
        now < self.starting_until
    }

    /// The bytes that may be sent now.
    pub(super) fn room(&mut self, now: f64, load: &SenderLoad, delay: &Delay) -> f64 {
        let packet = MAX_PACKET_BYTES as f64;
        let base = if delay.base().is_finite() { delay.base() } else { 0.0 };
        let slack = if load.is_patient { PATIENT_SLACK } else { SLACK };
        let flight_time = base + delay.tolerance() + self.ack_span + slack;
        let window = (load.rate * flight_time).max(LEAST_PACKETS * packet);

        // The first frame is never cut short, as a large budget says that the link is fast.
        let first = load.rate * (FIRST_SHARE * base).max(delay.frame());
        let start_window = first.max(FIRST_PACKETS * packet) + self.growth;
        if start_window < window && load.in_flight + packet > start_window {
            self.starting_until = now + START_MEMORY;
        }
        (window.min(start_window) - load.in_flight).max(0.0)
    }
}
