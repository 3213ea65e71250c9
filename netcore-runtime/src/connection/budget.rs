//! The byte budget. Each kind of traffic has an account, so that none starves.
//!
//! Calls spend first and on credit, as they must leave in their own frame. Their debts are paid from
//! each frame's allowance before anything else, but with no more than three quarters of it, half for
//! each kind. State and transfers share the rest. Each takes what the others leave.
//!
//! Reliable calls that do not fit their credit are a *backlog*. To borrow would only move that into a
//! queue on the path, so it leaves at the pace of the allowance.

use std::time::Duration;

use super::congestion::{Congestion, PacketOutcome};
use super::packet::MAX_PACKET_BYTES;
use super::sent::AckSummary;

const PACKET: f64 = MAX_PACKET_BYTES as f64;
/// How many seconds of budget each kind of call may borrow.
const CALL_CREDIT: f64 = 0.5;
const CALL_SHARE: f64 = 0.75;
/// The share of each allowance by which a backlog pays off the debt that it began with.
const BACKLOG_REPAYMENT: f64 = 0.125;
/// After a long frame, at most this many seconds of budget are spent at once.
const LONGEST_FRAME: f64 = 0.25;

#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) enum BudgetAccount {
    UnreliableCalls,
    /// With the states that they wait for.
    ReliableCalls,
    State,
    Transfers,
}

#[derive(Debug)]
pub(crate) struct Budget {
    congestion: Congestion,
    /// In bytes, by [`BudgetAccount`]. Those of calls are never above zero.
    balances: [f64; 4],
    /// The bytes that the present frame adds to the accounts.
    allowance: f64,
    frame_at: Duration,
    /// What reliable calls may owe while they are a backlog.
    backlog_credit: Option<f64>,
}

impl Budget {
    pub(super) fn new(bandwidth: Option<u32>, now: Duration) -> Self {
        Self {
            congestion: Congestion::new(bandwidth),
            balances: [0.0, 0.0, PACKET, 0.0],
            allowance: 0.0,
            frame_at: now,
            backlog_credit: None,
        }
    }

    /// The bytes a second that may be sent at present, if there is a limit.
    #[inline]
    pub(crate) fn rate(&self) -> Option<f64> {
        self.congestion.rate()
    }

    pub(super) fn has_shallow_queue(&self, now: Duration) -> bool {
        self.congestion.has_shallow_queue(now)
    }

    pub(super) fn on_acks(&mut self, now: Duration, acks: &AckSummary) {
        self.congestion.on_acks(now, acks);
    }

    #[inline]
    pub(super) fn on_outcome(&mut self, now: Duration, outcome: &PacketOutcome) {
        self.congestion.on_outcome(now, outcome);
    }

    /// The bytes left to spend. Whoever has any may overshoot by one item.
    pub(super) fn available(&self, account: BudgetAccount) -> f64 {
        let Some(rate) = self.rate() else { return f64::INFINITY };
        let credit = match account {
            BudgetAccount::UnreliableCalls => credit(rate),
            BudgetAccount::ReliableCalls => self.backlog_credit.unwrap_or_else(|| credit(rate)),
            BudgetAccount::State | BudgetAccount::Transfers => 0.0,
        };
        self.balances[account as usize] + credit
    }

    /// What a small reliable call may spend beside another channel's backlog, which may have used up
    /// the credit and overshot it.
    pub(super) fn available_on_credit(&self) -> f64 {
        let Some(rate) = self.rate() else { return f64::INFINITY };
        self.balances[BudgetAccount::ReliableCalls as usize] + credit(rate) + 2.0 * PACKET
    }

    pub(super) fn spend(&mut self, account: BudgetAccount, bytes: f64) {
        if self.rate().is_some() {
            self.balances[account as usize] -= bytes;
        }
    }

    /// Works out the allowance for the time since the last frame. `unsent` is what waits in the
    /// reliable streams.
    pub(super) fn start_frame(&mut self, now: Duration, in_flight: u64, unsent: usize) {
        let length = self.advance(now);
        let Some(rate) = self.rate() else {
            self.allowance = 0.0;
            return;
        };
        self.allowance = self.congestion.start_frame(now, length, in_flight);

        // A debt from a higher rate would hold up calls for many seconds at the lower one.
        for balance in &mut self.balances[..2] {
            *balance = balance.max(-credit(rate) - PACKET);
        }

        let unsent = unsent as f64;
        let debt = -self.balances[BudgetAccount::ReliableCalls as usize];
        let is_window_full = self.allowance == 0.0 && length > 0.0;
        let is_burst = unsent <= credit(rate) - debt && !(is_window_full && unsent > PACKET);
        self.backlog_credit = match self.backlog_credit {
            _ if unsent == 0.0 => None,
            None if is_burst => None,
            before => {
                let most = before.unwrap_or(f64::INFINITY).min(credit(rate));
                let lowered = most.min(debt + self.allowance) - BACKLOG_REPAYMENT * self.allowance;
                Some(lowered.max(self.allowance))
            }
        };
    }

    /// Shares out this frame's allowance, once the calls have spent what they need.
    pub(super) fn refill(&mut self, is_transferring: bool) {
        let allowance = self.allowance;
        let left = allowance - self.repay_calls(allowance * CALL_SHARE);
        let [.., state, transfers] = &mut self.balances;
        let for_transfers = if is_transferring { left / 2.0 } else { -*transfers };
        let most = allowance + PACKET;
        *transfers = (*transfers + for_transfers).min(most);
        *state = (*state + left - for_transfers).min(most);
    }

    /// Gives transfers what state has left.
    pub(super) fn pass_to_transfers(&mut self) {
        let [.., state, transfers] = &mut self.balances;
        let passed = state.max(0.0);
        *state -= passed;
        *transfers += passed;
    }

    /// Pays the debts of calls with what state has left.
    pub(super) fn end_frame(&mut self, now: Duration) {
        self.settle_debts();
        let [.., state, transfers] = self.balances;
        if state + transfers < PACKET / 2.0 || self.backlog_credit.is_some() {
            self.congestion.on_full_frame(now);
        }
    }

    /// Lets a frame pass that sends nothing.
    #[inline]
    pub(super) fn skip_frame(&mut self, now: Duration) {
        self.allowance = self.advance(now) * self.rate().unwrap_or(0.0);
        self.refill(false);
        self.settle_debts();
    }

    /// Returns the seconds that this frame counts for.
    #[inline]
    fn advance(&mut self, now: Duration) -> f64 {
        let elapsed = now.saturating_sub(std::mem::replace(&mut self.frame_at, now));
        elapsed.as_secs_f64().min(LONGEST_FRAME)
    }

    #[inline]
    fn settle_debts(&mut self) {
        let spare = self.balances[BudgetAccount::State as usize].max(0.0);
        self.balances[BudgetAccount::State as usize] -= self.repay_calls(spare);
    }

    /// Pays up to `most` of the calls' debts, and returns how much that was.
    #[inline]
    fn repay_calls(&mut self, most: f64) -> f64 {
        let [unreliable, reliable, ..] = &mut self.balances;
        debug_assert!(*unreliable <= 0.0 && *reliable <= 0.0);
        let for_unreliable = (-*unreliable).min((most / 2.0).max(most + *reliable));
        let for_reliable = (-*reliable).min(most - for_unreliable);
        *unreliable += for_unreliable;
        *reliable += for_reliable;
        for_unreliable + for_reliable
    }
}

fn credit(rate: f64) -> f64 {
    (rate * CALL_CREDIT).max(2.0 * PACKET)
}
