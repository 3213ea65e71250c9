//! What a seed decides about its steady game.

use std::time::Duration;

use fastrand::Rng;

use super::path::Path;
use crate::random::one_of;

const CLIENTS: usize = 2;
const FEW_DRIFTERS: usize = 5;

#[derive(Debug)]
pub(super) struct Plan {
    pub(super) budget: Option<u32>,
    /// The length of the server's frames.
    pub(super) frame: Duration,
    pub(super) drifters: usize,
    pub(super) poster_bytes: usize,
    /// Zero for no ledger.
    pub(super) ledger_entries: usize,
    /// The size of one reliable call to each client, or zero for none.
    pub(super) download_bytes: usize,
    pub(super) paths: [Path; CLIENTS],
}

impl Plan {
    pub(super) fn random(rng: &mut Rng) -> Self {
        let drifters = one_of(rng, [FEW_DRIFTERS, FEW_DRIFTERS, 120, 300]);
        // Beside many drifters, a ledger would make the game very long.
        let has_ledger = drifters == FEW_DRIFTERS && rng.bool();
        Self {
            budget: one_of(rng, [None, Some(100_000), Some(100_000), Some(30_000)]),
            frame: Duration::from_secs(1) / one_of(rng, [20, 30, 30, 60]),
            drifters,
            ledger_entries: if has_ledger { 20_000 } else { 0 },
            poster_bytes: one_of(rng, [950, 10_000]),
            download_bytes: one_of(rng, [0, 0, 70_000]),
            paths: [(); CLIENTS].map(|()| Path::random(rng)),
        }
    }
}
