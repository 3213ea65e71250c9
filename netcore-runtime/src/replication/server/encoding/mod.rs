//! The bits of updates, which connections share wherever they can.
//!
//! [`update`] writes every update, from the actor's shadow and a baseline. [`baseline`] rounds
//! baselines, so that connections need the same bits. [`runs`] keeps the updates for actors in
//! step, and [`cache`] those for tracked actors.

mod baseline;
mod cache;
mod runs;
mod selection;
mod update;

pub(crate) use self::baseline::RUN_ROUNDING;
pub(crate) use self::cache::{Encoding, Encodings, EntryIndex, MAX_RECORD_BITS};
pub(crate) use self::runs::{InStepWords, Run, RunId, Runs};
pub(crate) use self::selection::{FieldReceiver, Selection};
pub(crate) use self::update::{
    CalledParts, ClientView, Resend, UpdateScratch, UpdateSource, UpdateWriter,
};
