//! What a pawn's owner and the server tell each other.

use std::time::Duration;

use netcore_derive::NetValue;

use crate::movement::ViewTime;
use crate::movement::timeline::Teleports;

pub(super) const MAX_INPUT_BYTES: usize = 256;
pub(super) const MAX_RUNS: usize = 256;
pub(super) const LONGEST_RUN: u8 = 16;
pub(super) const MAX_AGE: u16 = 1023;

/// Steps in a row with the same input.
#[derive(NetValue, Debug, Clone)]
pub(super) struct InputRun {
    #[net(max_len = MAX_INPUT_BYTES)]
    pub(super) input: Vec<u8>,
    #[net(range = 1..=LONGEST_RUN)]
    pub(super) steps: u8,
    /// How many milliseconds its first step's view lies before the batch's.
    #[net(range = 0..=MAX_AGE)]
    pub(super) age: u16,
}

/// The recent inputs that the server is not known to have.
#[derive(NetValue, Debug, Clone)]
pub(super) struct InputBatch {
    /// The number of the first step.
    pub(super) first: u64,
    pub(super) view: ViewTime,
    #[net(max_len = MAX_RUNS)]
    pub(super) runs: Vec<InputRun>,
}

/// The server's answer to a client's inputs: its state after the steps before `done`.
#[derive(NetValue, Debug, Clone)]
pub(super) struct InputAck {
    pub(super) done: u64,
    /// How many further inputs the server has.
    pub(super) queued: u8,
    /// How many of those it has lately never needed.
    pub(super) surplus: u8,
    /// The server's game time stands still.
    pub(super) is_paused: bool,
    /// The server's time for which the state holds, as in the field's stamp.
    pub(super) millis: u64,
    /// How long before this answer that was.
    pub(super) age_millis: u16,
    /// The pawn's field brings this state too. A condition can keep it from the owner.
    pub(super) is_in_field: bool,
    pub(super) teleports: Teleports,
    pub(super) state: Vec<u8>,
}

impl InputAck {
    /// The server's time when it answered.
    pub(super) fn sent_at(&self) -> Duration {
        Duration::from_millis(self.millis.saturating_add(self.age_millis.into()))
    }
}
