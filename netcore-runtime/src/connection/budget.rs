//! The byte budget. Calls, state and large transfers each have an account, so that none starves.
//!
//! Calls spend first and on credit, as they must leave in their own frame. Their debt is paid from
//! each frame's allowance before anything else, but with no more than three quarters of it. State
//! and transfers share the rest, and each takes what the other leaves. Among calls, the kind that
//! has had less goes first, reliable or unreliable.

use std::time::Duration;

use super::congestion::Congestion;
use super::packet::{MAX_PACKET_BITS, MAX_PACKET_BYTES};

/// How many seconds of budget calls may borrow.
const CALL_CREDIT: f64 = 0.5;
const CALL_SHARE: f64 = 0.75;
/// After a long frame, at most this many seconds of budget are spent at once.
const LONGEST_FRAME: f64 = 0.25;
/// How many bits of one kind of call are remembered in favour of the other.
const LONGEST_LEAD: isize = 4 * MAX_PACKET_BITS as isize;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum Account {
    Calls,
    State,
    Transfers,
}

#[derive(Debug)]
pub(crate) struct Budget {
    /// `None` without a budget.
    congestion: Option<Congestion>,
    /// In bytes, by [`Account`]. That of calls is never above zero.
    balances: [f64; 3],
    refilled_at: Duration,
    /// How many more bits unreliable calls have had of late than reliable ones.
    unreliable_lead: isize,
}

impl Budget {
    pub(super) fn new(bandwidth: Option<u32>, now: Duration) -> Self {
        Self {
            congestion: bandwidth.map(|limit| Congestion::new(limit.into(), now)),
            balances: [0.0, MAX_PACKET_BYTES as f64, 0.0],
            refilled_at: now,
            unreliable_lead: 0,
        }
    }

    /// The bytes a second that may be sent at present.
    pub(crate) fn rate(&self) -> Option<f64> {
        self.congestion.as_ref().map(Congestion::rate)
    }

    pub(super) fn on_sent(&mut self, now: Duration, bytes: usize) {
        if let Some(congestion) = &mut self.congestion {
            congestion.on_sent(now, bytes);
        }
    }

    pub(super) fn on_acks(&mut self, now: Duration, bytes: usize, rtt: Option<Duration>) {
        let Some(congestion) = &mut self.congestion else { return };
        let before = credit(congestion.rate());
        congestion.on_acks(now, bytes, rtt);
        // A debt from a higher rate would hold up calls for many seconds at the lower one.
        self.balances[Account::Calls as usize] *= (credit(congestion.rate()) / before).min(1.0);
    }

    /// The bytes left to spend. Whoever has any may overshoot by one item.
    pub(super) fn available(&self, account: Account) -> f64 {
        let Some(rate) = self.rate() else { return f64::INFINITY };
        self.balances[account as usize] + if account == Account::Calls { credit(rate) } else { 0.0 }
    }

    /// Whether reliable calls go before unreliable ones in this frame.
    pub(super) fn is_reliable_turn(&self) -> bool {
        self.unreliable_lead > 0
    }

    /// Notes the bits that each kind of call took in this frame.
    pub(super) fn note_calls(&mut self, unreliable: usize, reliable: usize) {
        let lead = self.unreliable_lead + unreliable as isize - reliable as isize;
        self.unreliable_lead = lead.clamp(-LONGEST_LEAD, LONGEST_LEAD);
    }

    pub(super) fn spend(&mut self, account: Account, bytes: f64) {
        if self.congestion.is_some() {
            self.balances[account as usize] -= bytes;
        }
    }

    /// Adds the allowance for the time since the last call.
    pub(super) fn refill(&mut self, now: Duration, transferring: bool) {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.refilled_at, now));
        let Some(congestion) = &mut self.congestion else { return };
        let frame = elapsed.as_secs_f64().min(LONGEST_FRAME);
        congestion.on_frame(frame);
        let allowance = congestion.rate() * frame;
        let [calls, state, transfers] = &mut self.balances;
        let repaid = (-*calls).min(allowance * CALL_SHARE);
        let for_transfers = if transferring { (allowance - repaid) / 2.0 } else { -*transfers };
        let most = allowance + MAX_PACKET_BYTES as f64;
        *calls += repaid;
        *transfers = (*transfers + for_transfers).min(most);
        *state = (*state + allowance - repaid - for_transfers).min(most);
    }

    /// Gives what `from` has left to `to`.
    pub(super) fn pass_on(&mut self, from: Account, to: Account) {
        let room = if to == Account::Calls { -self.balances[to as usize] } else { f64::INFINITY };
        let passed = self.balances[from as usize].min(room).max(0.0);
        self.balances[from as usize] -= passed;
        self.balances[to as usize] += passed;
    }
}

fn credit(rate: f64) -> f64 {
    (rate * CALL_CREDIT).max(2.0 * MAX_PACKET_BYTES as f64)
}
