//! So much a second, of which only a little can be saved up.

use std::time::Duration;

/// The seconds' worth that a sender may save up. A receiver allows twice that, for jitter.
const SENDER_SAVES: f64 = 0.1;

/// A receiver's frame.
#[derive(Debug, Clone, Copy)]
pub(crate) struct ReceiveTime {
    pub(crate) now: Duration,
    /// The time since its last frame. All that was sent meanwhile arrives in this one.
    pub(crate) gap: Duration,
}

/// Whoever has any left may overshoot by one item, and then waits for the debt to be paid.
#[derive(Debug, Clone, Copy)]
pub(crate) struct TokenBucket {
    rate: f64,
    most_saved: f64,
    balance: f64,
    refilled_at: Duration,
}

impl TokenBucket {
    /// At a low rate, 32 items of the size `item` still fit one frame, if they fit a second.
    pub(crate) fn of_sender(rate: u32, item: usize) -> Self {
        let rate = f64::from(rate);
        let most_saved = (rate * SENDER_SAVES).max(rate.min(32.0 * item as f64));
        Self { rate, most_saved, balance: most_saved, refilled_at: Duration::ZERO }
    }

    pub(crate) fn of_receiver(rate: u32, item: usize) -> Self {
        let sender = Self::of_sender(rate, item);
        let most_saved = 2.0 * sender.most_saved;
        Self { most_saved, balance: most_saved, ..sender }
    }

    /// A receiver's rate, which an offender may run `grace` ahead of.
    pub(super) fn of_grace(rate: u32, grace: Duration) -> Self {
        let most_saved = f64::from(rate) * grace.as_secs_f64();
        Self { most_saved, balance: most_saved, ..Self::of_sender(rate, 0) }
    }

    #[inline]
    pub(crate) fn refill(&mut self, ReceiveTime { now, gap }: ReceiveTime) {
        if now > self.refilled_at {
            let earned = self.rate * (now - self.refilled_at).as_secs_f64();
            let most = self.most_saved + self.rate * gap.as_secs_f64();
            self.balance = (self.balance + earned).min(most);
            self.refilled_at = now;
        }
    }

    /// For a sender, which gets nothing for a long frame.
    #[inline]
    pub(crate) fn refill_at(&mut self, now: Duration) {
        self.refill(ReceiveTime { now, gap: Duration::ZERO });
    }

    #[inline]
    pub(crate) fn left(&self) -> usize {
        self.balance as usize
    }

    #[inline]
    pub(crate) fn has_any(&self) -> bool {
        self.balance >= 1.0
    }

    #[inline]
    pub(crate) fn spend(&mut self, amount: usize) {
        self.balance -= amount as f64;
    }
}
