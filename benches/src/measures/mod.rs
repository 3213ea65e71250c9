//! The measures. Each makes one section of `docs/reference/performance.md`.

pub(crate) mod against;
mod battle_scaling;
pub(crate) mod bots;
mod capacity;
#[cfg(feature = "traces")]
mod cellular;
mod floor;
mod growth;
mod idle;
mod ladder;
mod loopback;
mod macros;
mod memory;
mod peers;
mod recorded_match;
mod replay;
#[cfg(feature = "rollback")]
mod rollback;
mod scaling;
#[cfg(feature = "snapshots")]
mod snapshots;
mod threads;
#[cfg(feature = "patches")]
mod two_builds;
#[cfg(feature = "streaming")]
mod walk;
pub(crate) mod workloads;

use std::collections::BTreeSet;

use clap::ValueEnum;
use netcore_harness::Workload;

use crate::Result;
use crate::report::Report;
use crate::settings::Settings;

#[derive(Clone, Copy, PartialEq, ValueEnum)]
pub(crate) enum Measure {
    /// `battle` on netcore, bevy_replicon, lightyear and naia.
    Battle,
    /// `battle` on netcore: slow ticks, allocations, memory, and ten times as much.
    BattleScaling,
    /// `battle` on netcore, with half of the clients on an earlier build.
    TwoBuilds,
    /// One world, with the features of a real game switched on one at a time.
    Ladder,
    /// The bytes that a recorded match takes. It needs `--match-file`.
    Match,
    /// A recorded match over QUIC on loopback. It needs `--match-file`.
    MatchQuic,
    /// The use of recorded links, and the delay of a call on them. It needs `--trace`.
    Cellular,
    /// The flat workloads on netcore, bevy_replicon, lightyear and naia.
    Peers,
    /// `swarm` and `battle` as Bevy components, on netcore and its peers.
    Bevy,
    /// The flat workloads on netcore, with their slowest ticks and their allocations.
    Workloads,
    /// `swarm` against only copying its bytes.
    Floor,
    /// `idle` with ten times the entities.
    Idle,
    /// Time and memory with ten times the entities, changes or clients.
    Scaling,
    /// Each operation of `World` and `Ctx` on ten times the objects.
    Growth,
    /// The server's memory in `royale`.
    Memory,
    /// A client's memory, and the server's for it, after a walk through a forest.
    Walk,
    /// How many `royale` players one core serves.
    Capacity,
    /// The server's whole CPU time over QUIC, with 100 bots in a second process.
    Loopback,
    /// `swarm` with 256 clients, on one thread and on two.
    Threads,
    /// Recording an hour, and seeking in it.
    Replay,
    /// Taking and restoring the snapshot of 100,000 actors, and of a million.
    Snapshots,
    /// Rolling 200 predicted actors back by 12 ticks, on netcore and lightyear.
    Rollback,
    /// The build time of the macros, against serde's.
    Macros,
}

impl Measure {
    pub(crate) fn name(self) -> String {
        self.to_possible_value().map(|value| value.get_name().into()).unwrap_or_default()
    }

    pub(crate) fn take(self, settings: &Settings) -> Result<Report> {
        match self {
            Self::Battle => peers::measure_battle(settings),
            Self::BattleScaling => battle_scaling::measure(settings),
            #[cfg(feature = "patches")]
            Self::TwoBuilds => two_builds::measure(settings),
            #[cfg(not(feature = "patches"))]
            Self::TwoBuilds => {
                Ok(Report::skipped("this revision has no `accepts`; take a later one"))
            }
            Self::Ladder => ladder::measure(settings),
            Self::Match => recorded_match::simulated::measure(settings),
            Self::MatchQuic => recorded_match::quic::measure(settings),
            #[cfg(feature = "traces")]
            Self::Cellular => cellular::measure(settings),
            #[cfg(not(feature = "traces"))]
            Self::Cellular => Ok(Report::skipped("this revision has no `Trace`; take a later one")),
            Self::Peers => peers::measure_flat(settings),
            Self::Bevy => peers::measure_bevy(settings),
            Self::Workloads => workloads::measure(settings),
            Self::Floor => floor::measure(settings),
            Self::Idle => idle::measure(settings),
            Self::Scaling => scaling::measure(settings),
            Self::Growth => growth::measure(settings),
            Self::Memory => memory::measure(settings),
            #[cfg(feature = "streaming")]
            Self::Walk => walk::measure(settings),
            #[cfg(not(feature = "streaming"))]
            Self::Walk => {
                Ok(Report::skipped("this revision has no `forget_distance`; take a later one"))
            }
            Self::Capacity => capacity::measure(settings),
            Self::Loopback => loopback::measure(settings),
            Self::Threads => threads::measure(settings),
            Self::Replay => replay::measure(settings),
            #[cfg(feature = "snapshots")]
            Self::Snapshots => snapshots::measure(settings),
            #[cfg(not(feature = "snapshots"))]
            Self::Snapshots => {
                Ok(Report::skipped("this revision has no `Snapshot`; take a later one"))
            }
            #[cfg(feature = "rollback")]
            Self::Rollback => rollback::measure(settings),
            #[cfg(not(feature = "rollback"))]
            Self::Rollback => Ok(Report::skipped("this revision has no `Tick`; take a later one")),
            Self::Macros => macros::measure(settings),
        }
    }
}

/// All that `--only` can choose from.
pub(crate) fn case_names() -> BTreeSet<&'static str> {
    let workloads = Workload::ALL.map(Workload::name);
    let rungs = ladder::RUNGS.map(|rung| rung.name);
    let variants = battle_scaling::VARIANTS.map(|variant| variant.name);
    workloads.into_iter().chain(rungs).chain(variants).collect()
}
