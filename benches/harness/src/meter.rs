//! Takes the time and the allocations of ticks, and sums them up in a row.

use std::time::{Duration, Instant};

use cpu_time::ThreadTime;
use serde::{Deserialize, Serialize};
use stats_alloc::INSTRUMENTED_SYSTEM;

use crate::battle::Staleness;
use crate::workload::{Job, Size, Workload};

/// What some work has cost.
#[derive(Debug, Default, Clone, Copy)]
pub struct Spent {
    /// This thread's CPU time.
    pub cpu: Duration,
    wall: Duration,
    /// None are seen unless the program's allocator is `stats_alloc`'s.
    allocations: usize,
}

impl Spent {
    /// Does the work, and adds its cost.
    pub fn add<T>(&mut self, work: impl FnOnce() -> T) -> T {
        let count = || {
            let stats = INSTRUMENTED_SYSTEM.stats();
            stats.allocations + stats.reallocations
        };
        let allocations = count();
        let wall = Instant::now();
        let cpu = ThreadTime::now();
        let result = work();
        self.cpu += cpu.elapsed();
        self.wall += wall.elapsed();
        self.allocations += count() - allocations;
        result
    }
}

/// What one tick has cost.
#[derive(Debug, Default, Clone, Copy)]
pub struct Cost {
    /// The server's share.
    pub server: Spent,
    /// That of all clients together.
    pub clients: Spent,
}

/// The figures of a run. Unless they say otherwise, they are for one tick and one client; in `join`
/// a whole join counts as one tick.
#[derive(Debug, Clone, Serialize, Deserialize)]
pub struct Row {
    /// What was run.
    pub workload: Workload,
    /// At which size.
    pub size: Size,
    /// How many ticks were measured.
    pub ticks: usize,
    /// CPU time.
    pub server_median_ms: f64,
    /// CPU time. With fewer than 100 ticks, that of the slowest.
    pub server_p99_ms: f64,
    /// By the wall clock.
    pub server_median_wall_ms: f64,
    /// CPU time.
    pub client_median_ms: f64,
    /// The mean from the server to a client, with the library's headers.
    pub bytes: f64,
    /// In the median tick.
    pub server_median_allocations: usize,
    /// In all measured ticks together.
    pub server_total_allocations: usize,
    /// Only `battle` has it.
    pub staleness: Option<Staleness>,
}

impl Row {
    pub(crate) fn new(job: &Job, ticks: &[Cost], bytes: u64) -> Self {
        let milliseconds = |percent, time: fn(&Cost) -> Duration| {
            percentile(ticks.iter().map(time), percent).as_secs_f64() * 1e3
        };
        let allocations = || ticks.iter().map(|tick| tick.server.allocations);
        let clients = job.size.clients as f64;
        Self {
            workload: job.workload,
            size: job.size,
            ticks: ticks.len(),
            server_median_ms: milliseconds(50, |tick| tick.server.cpu),
            server_p99_ms: milliseconds(99, |tick| tick.server.cpu),
            server_median_wall_ms: milliseconds(50, |tick| tick.server.wall),
            client_median_ms: milliseconds(50, |tick| tick.clients.cpu) / clients,
            bytes: bytes as f64 / clients / ticks.len() as f64,
            server_median_allocations: percentile(allocations(), 50),
            server_total_allocations: allocations().sum(),
            staleness: None,
        }
    }
}

/// The smallest sample that `percent` of them do not exceed. There must be one at least.
pub fn percentile<T: Ord>(samples: impl IntoIterator<Item = T>, percent: usize) -> T {
    let mut samples: Vec<T> = samples.into_iter().collect();
    samples.sort_unstable();
    samples.swap_remove((samples.len() * percent).div_ceil(100) - 1)
}
