//! Steps a simulation, and takes each machine's CPU time and the server's allocations.

use std::alloc::System;
use std::time::Duration;

use cpu_time::ThreadTime;
use netcore::World;
use netcore::sim::{ClientId, Sim};
use stats_alloc::{INSTRUMENTED_SYSTEM, StatsAlloc};

use crate::report::Row;

#[global_allocator]
static ALLOCATOR: &StatsAlloc<System> = &INSTRUMENTED_SYSTEM;

#[derive(Default, Clone, Copy)]
struct Spent {
    time: Duration,
    allocations: usize,
}

impl Spent {
    fn add(&mut self, work: impl FnOnce()) {
        let count = || ALLOCATOR.stats().allocations + ALLOCATOR.stats().reallocations;
        let (allocations, start) = (count(), ThreadTime::now());
        work();
        self.time += start.elapsed();
        self.allocations += count() - allocations;
    }
}

/// The ticks of one measurement.
pub(crate) struct Meter {
    clients: Vec<ClientId>,
    bytes_before: u64,
    server: Vec<Spent>,
    /// For each tick, the mean over the clients.
    client: Vec<Duration>,
}

impl Meter {
    pub(crate) fn start(sim: &Sim, clients: &[ClientId]) -> Self {
        let bytes_before = clients.iter().map(|&client| sim.bytes_to(client)).sum();
        Self { clients: clients.to_vec(), bytes_before, server: Vec::new(), client: Vec::new() }
    }

    /// One tick. The game's `writes` count as the server's, as they set the dirty marks.
    pub(crate) fn tick(&mut self, sim: &mut Sim, writes: impl FnOnce(&mut World)) {
        let (mut server, mut clients) = (Spent::default(), Spent::default());
        server.add(|| writes(sim.server()));
        sim.step_observed(Sim::FRAME, |client, frame| {
            if client.is_some() { &mut clients } else { &mut server }.add(frame)
        });
        self.server.push(server);
        self.client.push(clients.time / self.clients.len() as u32);
    }

    /// Makes all the ticks so far count as one.
    pub(crate) fn sum_up(&mut self) {
        let time = self.server.iter().map(|spent| spent.time).sum();
        let allocations = self.server.iter().map(|spent| spent.allocations).sum();
        (self.server, self.client) =
            (vec![Spent { time, allocations }], vec![self.client.iter().sum()]);
    }

    /// The figures. It panics, and there are none, unless every client has the server's state.
    pub(crate) fn finish(self, workload: String, sim: &mut Sim) -> Row {
        let bytes = self.clients.iter().map(|&client| sim.bytes_to(client)).sum::<u64>()
            - self.bytes_before;
        sim.settle();
        for &client in &self.clients {
            assert_eq!(sim.disconnect_reason(client), None);
        }
        sim.assert_converged();

        let server = || self.server.iter().map(|spent| spent.time);
        let milliseconds = |time: Duration| time.as_secs_f64() * 1e3;
        Row {
            workload,
            server_median_ms: milliseconds(percentile(server(), 50)),
            server_p99_ms: milliseconds(percentile(server(), 99)),
            client_median_ms: milliseconds(percentile(self.client.iter().copied(), 50)),
            bytes: bytes as f64 / (self.clients.len() * self.server.len()) as f64,
            server_median_allocations: percentile(
                self.server.iter().map(|spent| spent.allocations),
                50,
            ),
        }
    }
}

fn percentile<T: Ord>(samples: impl Iterator<Item = T>, percent: usize) -> T {
    let mut samples: Vec<T> = samples.collect();
    samples.sort_unstable();
    samples.swap_remove((samples.len() * percent).div_ceil(100) - 1)
}
