//! Pairs one collection's journal with one shadow.
//!
//! A clone has no journal, so at most one value carries a stamp. A shadow that meets any other
//! value (assigned, swapped in, put back) compares it in full and pairs with it anew.

use std::sync::atomic::{AtomicU64, Ordering};

/// Only ever compared, so its number does not reach the wire.
#[derive(Debug, Clone, Copy, PartialEq, Eq)]
pub(super) struct EditStamp(u64);

impl EditStamp {
    pub(super) fn unique() -> Self {
        static NEXT: AtomicU64 = AtomicU64::new(0);
        Self(NEXT.fetch_add(1, Ordering::Relaxed))
    }
}
