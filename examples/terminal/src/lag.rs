//! The options that make a connection worse.

use std::time::Duration;

use clap::{Args, value_parser};
use netcore::sim::Link;

/// `--latency` and `--loss`.
#[derive(Args)]
#[command(next_help_heading = "A worse connection")]
pub struct Lag {
    /// Add this much to the round trip, in milliseconds
    #[arg(long, global = true, value_name = "MS", value_parser = value_parser!(u16).range(..=2000))]
    latency: Option<u16>,
    /// Lose this many packets in a hundred, each way
    #[arg(long, global = true, value_name = "PERCENT", value_parser = value_parser!(u8).range(..=50))]
    loss: Option<u8>,
}

impl Lag {
    /// The link that the options describe, if any was given.
    pub fn link(&self) -> Option<Link> {
        let one_way = Duration::from_millis(self.latency.unwrap_or(0).into()) / 2;
        let loss = f64::from(self.loss.unwrap_or(0)) / 100.0;
        (self.latency.is_some() || self.loss.is_some())
            .then(|| Link::perfect().latency(one_way).loss(loss))
    }
}
