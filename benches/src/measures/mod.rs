//! The measures. Each makes one section of `docs/performance.md`.

pub(crate) mod bots;
mod capacity;
mod floor;
mod idle;
mod loopback;
mod macros;
mod memory;
mod peers;
mod replay;
mod scaling;
mod threads;
pub(crate) mod workloads;

use clap::ValueEnum;

use crate::Result;
use crate::report::Report;
use crate::settings::Settings;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Measure {
    /// Every workload on netcore, bevy_replicon, lightyear and naia.
    Peers,
    /// Every workload on netcore, with its slowest ticks and its allocations.
    Workloads,
    /// `swarm` against only copying its bytes.
    Floor,
    /// `idle` with ten times the entities.
    Idle,
    /// Time and memory with ten times the entities, changes or clients.
    Scaling,
    /// The server's memory in `royale`.
    Memory,
    /// How many `royale` players one core serves.
    Capacity,
    /// The server's whole CPU time over QUIC, with 100 bots in a second process.
    Loopback,
    /// `swarm` with 256 clients, on one thread and on two.
    Threads,
    /// Recording an hour, and seeking in it.
    Replay,
    /// The build time of the macros, against serde's.
    Macros,
}

impl Measure {
    pub(crate) fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    pub(crate) fn take(self, settings: &Settings) -> Result<Report> {
        match self {
            Self::Peers => peers::measure(settings),
            Self::Workloads => workloads::measure(settings),
            Self::Floor => floor::measure(settings),
            Self::Idle => idle::measure(settings),
            Self::Scaling => scaling::measure(settings),
            Self::Memory => memory::measure(settings),
            Self::Capacity => capacity::measure(settings),
            Self::Loopback => loopback::measure(settings),
            Self::Threads => threads::measure(settings),
            Self::Replay => replay::measure(settings),
            Self::Macros => macros::measure(settings),
        }
    }
}
