//! Which seeds a random test plays.

use std::ops::Range;

/// The first `usual` seeds, unless `NETCORE_SEEDS` gives a count (`500`) or a range (`7..8`).
pub fn seeds(usual: u64) -> Range<u64> {
    let Ok(wanted) = std::env::var("NETCORE_SEEDS") else { return 0..usual };
    let (start, end) = wanted.split_once("..").unwrap_or(("0", &wanted));
    let number = |text: &str| text.parse().expect("NETCORE_SEEDS is a count or a range");
    number(start)..number(end)
}
