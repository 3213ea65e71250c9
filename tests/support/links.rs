//! The links that every behaviour must hold on.

use std::time::Duration;

use netcore::sim::Link;

/// 20% loss, duplicates, and enough jitter to reorder packets across two frames.
pub fn bad() -> Link {
    Link::perfect()
        .latency(Duration::from_millis(40))
        .jitter(Duration::from_millis(80))
        .loss(0.2)
        .duplicate(0.1)
}

/// Runs `case` with a link and a seed: once on a perfect link, and with three seeds on a bad one.
pub fn on_both_links(mut case: impl FnMut(Link, u64)) {
    for (link, seed) in [(Link::perfect(), 0), (bad(), 1), (bad(), 2), (bad(), 3)] {
        case(link, seed);
    }
}
