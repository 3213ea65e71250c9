//! Tells what a player holds from what they only press, by the input's wire type.
//!
//! A float, a vector or a signed integer is taken for an axis. Any other member is taken for a button,
//! which is up while it has its default.

use std::time::Duration;

use netcore_runtime::wire::{PackedBytes, recombine};
use smallvec::SmallVec;

use crate::movement::prediction::rules::PawnType;

/// A button that has been the same for this long is held.
const HOLD_TIME: Duration = Duration::from_millis(150);

/// The axes of a pawn's last input, with the buttons that are held.
#[derive(Debug, Default)]
pub(in crate::movement::prediction) struct HeldInput {
    pub(in crate::movement::prediction) guess: PackedBytes,
    last: PackedBytes,
    /// How long each member has been the same.
    unchanged_for: SmallVec<[Duration; 4]>,
}

impl HeldInput {
    /// Takes in the input of one more tick, which has the length `dt`.
    pub(in crate::movement::prediction) fn note(
        &mut self,
        kind: &PawnType,
        input: &[u8],
        dt: Duration,
    ) {
        const NEW: usize = 0;
        const LAST: usize = 1;
        const GUESS: usize = 2;
        const DEFAULT: usize = 3;
        if *self.guess == *input && *self.last == *input {
            return;
        }
        let inputs = [input, &self.last, &self.guess, &[]].map(|bytes| or_default(kind, bytes));
        let unchanged_for = &mut self.unchanged_for;
        let guess = recombine(&kind.input, inputs, |piece| {
            unchanged_for.resize(unchanged_for.len().max(piece.index + 1), Duration::ZERO);
            let time = &mut unchanged_for[piece.index];
            *time = if piece.is_same_in(NEW, LAST) { *time + dt } else { dt };
            let is_held =
                piece.is_continuous || piece.is_same_in(NEW, DEFAULT) || *time >= HOLD_TIME;
            if is_held { NEW } else { GUESS }
        });
        let fits = guess.filter(|guess| guess.len() <= super::MAX_INPUT_BYTES);
        self.guess = fits.filter(|guess| *guess != kind.default_input).unwrap_or_default();
        self.last = PackedBytes::from_slice(input);
    }
}

/// `later`, with the buttons that are down only in `earlier`.
pub(in crate::movement::prediction) fn carry_presses(
    kind: &PawnType,
    earlier: &[u8],
    later: &[u8],
) -> PackedBytes {
    const EARLIER: usize = 0;
    const LATER: usize = 1;
    const DEFAULT: usize = 2;
    let inputs = [earlier, later, &[]].map(|bytes| or_default(kind, bytes));
    let merged = recombine(&kind.input, inputs, |piece| {
        if !piece.is_continuous && piece.is_same_in(LATER, DEFAULT) { EARLIER } else { LATER }
    });
    let fits = |merged: &PackedBytes| merged.len() <= super::MAX_INPUT_BYTES;
    merged.filter(fits).unwrap_or_else(|| PackedBytes::from_slice(later))
}

fn or_default<'a>(kind: &'a PawnType, bytes: &'a [u8]) -> &'a [u8] {
    if bytes.is_empty() { &kind.default_input } else { bytes }
}
