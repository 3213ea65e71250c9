//! The options that all measures share.

use std::path::PathBuf;

use netcore_harness::{Job, Size, Workload};

#[derive(clap::Args)]
pub(crate) struct Settings {
    /// Multiplies the number of entities, changes and calls.
    #[arg(long, global = true, default_value_t = 1.0, value_parser = parse_scale)]
    pub(crate) scale: f64,
    /// How many ticks are measured, after the warm-up.
    #[arg(long, global = true, default_value_t = 300, value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) ticks: u32,
    /// How often `peers` runs every library. An odd number has a round in the middle.
    #[arg(long, global = true, default_value_t = 5, value_parser = clap::value_parser!(u32).range(1..))]
    pub(crate) rounds: u32,
    /// The program of `benches/peers`, if it is built already.
    #[arg(long, global = true, value_name = "PATH")]
    pub(crate) peers_program: Option<PathBuf>,
}

impl Settings {
    pub(crate) fn job(&self, workload: Workload) -> Job {
        let size = workload.size().scaled(self.scale);
        Job { workload, size, ticks: self.ticks, patience: None }
    }

    pub(crate) fn resized(&self, workload: Workload, resize: impl FnOnce(&mut Size)) -> Job {
        let mut job = self.job(workload);
        resize(&mut job.size);
        job
    }

    /// At least one.
    pub(crate) fn scaled(&self, full: usize) -> usize {
        (full as f64 * self.scale).ceil() as usize
    }
}

fn parse_scale(text: &str) -> Result<f64, String> {
    let scale = text.parse().ok().filter(|scale| (0.001..=100.0).contains(scale));
    scale.ok_or_else(|| "give a number from 0.001 to 100".into())
}
