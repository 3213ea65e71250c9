//! Pairs one collection's journal with one mirror.
//!
//! A clone has no journal, so at most one value carries a stamp. A mirror that meets any other
//! value (assigned, swapped in, put back) compares it in full and pairs with it anew.

use std::sync::atomic::{AtomicU64, Ordering};

/// Only ever compared, so its number does not reach the wire.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct Stamp(u64);

impl Stamp {
    pub(super) fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
