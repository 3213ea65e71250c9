//! When an idle link must send a keep-alive, and when it may skip a frame.

use std::time::Duration;

use super::Connection;

/// A packet asks for an ack at least this often, to keep the link measured and alive.
const KEEP_ALIVE: Duration = Duration::from_millis(100);
/// Once the link has carried nothing that must arrive for this long, and all is acknowledged, it asks less often.
const IDLE_AFTER: Duration = Duration::from_secs(1);
const IDLE_KEEP_ALIVE: Duration = Duration::from_millis(500);

impl Connection {
    /// Spaces the keep-alives of an idle link so that several fit in `timeout`.
    pub(crate) fn with_timeout(mut self, timeout: Duration) -> Self {
        self.idle_keep_alive = (timeout / 16).clamp(KEEP_ALIVE, IDLE_KEEP_ALIVE);
        self
    }

    #[inline]
    pub(super) fn is_keep_alive_due(&self, now: Duration) -> bool {
        let Some(last) = self.sent.last_request else { return true };
        let is_idle = self.sent.unanswered_since.is_none() && last >= self.last_busy + IDLE_AFTER;
        now >= last + if is_idle { self.idle_keep_alive.max(KEEP_ALIVE) } else { KEEP_ALIVE }
    }

    /// Whether a frame without a payload would send nothing, and has no ack or loss for the layer
    /// above.
    #[inline]
    pub(crate) fn is_quiet(&self, now: Duration) -> bool {
        self.sent.is_settled()
            && !self.received.owes_ack()
            && self.sum_channels(|stream| stream.outgoing.unacked()) + self.bulk.outgoing.unacked()
                == 0
            && self.unreliable.next_bits().is_none()
            && !self.is_keep_alive_due(now)
    }

    /// Skips a frame that `is_quiet`.
    #[inline]
    pub(crate) fn skip_frame(&mut self, now: Duration) {
        self.budget.skip_frame(now);
    }
}

#[cfg(test)]
mod tests {
    use std::time::Duration;

    use fastrand::Rng;

    use crate::connection::{Connection, PayloadOutcome};

    const FRAME: Duration = Duration::from_millis(20);

    /// Runs two idle ends for five minutes, and returns how many packets they sent.
    fn idle(timeouts: [Duration; 2], loss: f64, may_rest: bool) -> u64 {
        let mut ends =
            timeouts.map(|it| Connection::new(Duration::ZERO, Some(9000)).with_timeout(it));
        let mut rng = Rng::with_seed(1);
        let mut packets = Vec::<Vec<u8>>::new();
        for now in (1..15_000).map(|frame| FRAME * frame) {
            for (end, timeout) in ends.iter_mut().zip(timeouts) {
                for packet in packets.drain(..).filter(|_| rng.f64() >= loss) {
                    end.receive(now, &packet, &mut |_| Ok(PayloadOutcome::Applied)).unwrap();
                }
                assert!(!end.is_timed_out(now, timeout), "after {now:?}, at a loss of {loss}");
                if may_rest && end.is_quiet(now) {
                    end.skip_frame(now);
                } else {
                    end.detect_losses(now);
                    end.start_sending(now, 8, &mut |packet| packets.push(packet.to_vec())).finish();
                }
            }
        }
        ends.iter().map(|end| end.traffic.packets_sent).sum()
    }

    #[test]
    fn an_idle_link_outlives_its_time_out_under_loss_and_resting_changes_nothing() {
        for (millis, loss) in [([20_000; 2], 0.7), ([3000, 20_000], 0.3), ([200, 20_000], 0.0)] {
            let timeouts = millis.map(Duration::from_millis);
            assert_eq!(idle(timeouts, loss, true), idle(timeouts, loss, false));
        }
    }

    #[test]
    fn an_idle_link_speaks_a_few_times_a_second() {
        // Each end asks twice a second, and answers as often.
        let a_second = idle([Duration::from_secs(20); 2], 0.0, true) / 300;
        assert!((4..=8).contains(&a_second), "{a_second} packets a second");
    }
}
