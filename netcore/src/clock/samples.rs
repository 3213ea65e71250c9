//! What recent pings say about the server's clock and the link.
//!
//! The server read its clock after a ping left and before the answer came, which bounds the offset
//! on both sides. Jitter only loosens a bound, so the tightest of each kind is kept.

use std::collections::VecDeque;

const KEPT: usize = 32;
/// Bounds that cross by less than this are down to rounding.
const ROUNDING: f64 = 0.002;
/// An answer may have waited for all of a frame. More than this is a hitch, not the link's fault.
const USUAL_FRAME: f64 = 0.05;

/// One answered ping.
#[derive(Debug, Clone, Copy)]
pub(super) struct PingSample {
    pub(super) number: u8,
    pub(super) sent: f64,
    pub(super) server: f64,
    pub(super) server_frame: f64,
    pub(super) received: f64,
    /// The length of the frame in which it was received.
    pub(super) frame: f64,
}

#[derive(Debug, Default)]
pub(crate) struct PingSamples {
    kept: VecDeque<PingSample>,
    /// A ping that left before this may have met a clock that was standing or jumping.
    doubted_until: f64,
}

impl PingSamples {
    pub(super) fn len(&self) -> usize {
        self.kept.len()
    }

    /// Forgets those that contradict the new one: a clock has paused, jumped or drifted since.
    pub(super) fn add(&mut self, sample: PingSample) {
        if sample.sent >= self.doubted_until {
            self.kept.retain(|earlier| earlier.sent >= self.doubted_until);
        }
        self.kept.drain(..self.len().saturating_sub(KEPT - 1));
        self.kept.push_back(sample);
        let is_crossed = |(least, most): (f64, f64)| least > most + ROUNDING;
        while self.len() > 1 && is_crossed(self.bounds()) {
            self.kept.pop_front();
            self.doubted_until = sample.received + (sample.received - sample.sent);
        }
    }

    fn bounds(&self) -> (f64, f64) {
        self.kept.iter().fold((f64::MIN, f64::MAX), |(least, most), sample| {
            let PingSample { sent, server, received, .. } = sample;
            (least.max(server - received), most.min(server - sent))
        })
    }

    /// Takes both ways to be equally long.
    pub(super) fn offset(&self) -> Option<f64> {
        let (least, most) = self.bounds();
        (self.len() > 0).then(|| least.midpoint(most))
    }

    pub(super) fn round_trip(&self) -> Option<f64> {
        self.quantile(0.5, |sample| sample.received - sample.sent)
    }

    /// The offset to the newest server time from which nine packets in ten would be here by now.
    pub(crate) fn arrival_offset(&self) -> Option<f64> {
        let arrival = self.quantile(0.1, |sample| {
            sample.server - sample.received + (sample.frame - USUAL_FRAME).max(0.0)
        })?;
        // An answer may have come at the very end of a hitch, and is then credited with too much.
        Some(arrival.min(self.offset()?))
    }

    pub(crate) fn server_frame(&self) -> Option<f64> {
        self.quantile(0.5, |sample| sample.server_frame)
    }

    /// The server's time when it last answered.
    pub(crate) fn last_heard(&self) -> Option<f64> {
        self.kept.back().map(|sample| sample.server)
    }

    /// The share of pings that went unanswered.
    pub(crate) fn loss(&self) -> f64 {
        let pairs = self.kept.iter().zip(self.kept.iter().skip(1));
        let sent: f64 = pairs.map(|(a, b)| f64::from(b.number.wrapping_sub(a.number))).sum();
        if sent > 0.0 { 1.0 - (self.len() - 1) as f64 / sent } else { 0.0 }
    }

    fn quantile(&self, share: f64, measure: impl Fn(&PingSample) -> f64) -> Option<f64> {
        let mut values = [0.0; KEPT];
        let values = &mut values[..self.len()];
        for (value, sample) in values.iter_mut().zip(&self.kept) {
            *value = measure(sample);
        }
        values.sort_unstable_by(f64::total_cmp);
        values.get((values.len() as f64 * share) as usize).copied()
    }
}
