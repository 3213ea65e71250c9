//! The server's clock, interpolation, prediction and lag compensation, through the public API.

mod character;
mod clock;
mod driving;
mod guards;
mod interpolation;
mod jumps;
mod lag_compensation;
mod own_pawn;
mod pair;
mod prediction;
mod rest;
mod runner;
mod shown;
mod travel;
mod wire;

use std::time::Duration;

use netcore::sim::Link;

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// Both readings of "150 ms": each way, and there and back.
fn slow_links() -> [Link; 2] {
    [150, 75].map(|one_way| Link::perfect().latency(ms(one_way)))
}
