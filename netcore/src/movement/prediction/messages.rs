//! What a client that predicts and its server tell each other, beside the actors' updates.

use netcore_derive::NetValue;
use netcore_runtime::wire::{NetId, PackedBytes};
use smallvec::SmallVec;

use super::time::TickNumber;
use crate::movement::ViewTime;

pub(super) const MAX_INPUT_BYTES: usize = 256;
pub(super) const MAX_RUNS: usize = 256;
pub(super) const LONGEST_RUN: u8 = 16;
pub(super) const MAX_AGE: u16 = 1023;
pub(super) const MAX_DOUBTED: usize = 16;

/// Ticks in a row with the same input.
#[derive(NetValue, Debug, Clone)]
pub(super) struct InputRun {
    #[net(max_len = MAX_INPUT_BYTES)]
    pub(super) input: PackedBytes,
    #[net(range = 1..=LONGEST_RUN)]
    pub(super) ticks: u8,
    /// How many milliseconds its first tick's view lies before the batch's.
    #[net(range = 0..=MAX_AGE)]
    pub(super) age: u16,
}

/// A pawn's recent inputs, which the server is not known to have run.
#[derive(NetValue, Debug, Clone)]
pub(super) struct InputBatch {
    pub(super) pawn: NetId,
    /// The tick of the last input.
    pub(super) newest: TickNumber,
    pub(super) view: ViewTime,
    #[net(max_len = MAX_RUNS)]
    pub(super) runs: SmallVec<[InputRun; 32]>,
}

/// How far a client has got.
#[derive(NetValue, Debug, Clone)]
pub(super) struct ClientStatus {
    pub(super) newest: TickNumber,
    /// How many of its ticks ran in the frame that sent this.
    pub(super) new_ticks: u8,
    /// Actors that it predicts to have changed, and has heard nothing of. An actor that the server leaves
    /// alone gets no update, so the client asks for one.
    #[net(max_len = MAX_DOUBTED)]
    pub(super) doubted: SmallVec<[NetId; MAX_DOUBTED]>,
    /// It has predicted spawns or effects up to this tick, and wants to hear when that has run.
    pub(super) awaits: Option<TickNumber>,
}

/// How early one of a client's frames reached the server.
#[derive(NetValue, Debug, Clone, Copy)]
pub(super) struct Arrival {
    /// The first tick of that frame.
    pub(super) tick: TickNumber,
    /// How many ticks the server had to run before that one. Below zero, it was late.
    pub(super) spare: i16,
}

/// The server's answer to a [`ClientStatus`].
#[derive(NetValue, Debug, Clone, Copy)]
pub(super) struct ServerStatus {
    /// The last tick that has run.
    pub(super) newest: TickNumber,
    /// How many ticks the client's pawns are behind that, as they wait for inputs.
    pub(super) waiting: u16,
    /// How many ticks the client was ahead of it, when last heard of.
    pub(super) queued: i16,
    /// The latest arrival since the last answer.
    pub(super) arrival: Option<Arrival>,
    /// The server's game time stands still.
    pub(super) is_paused: bool,
    /// How many milliseconds the server's game time is before that of `newest`.
    pub(super) lead_millis: u8,
}
