//! The workloads and their sizes.

use std::fmt;
use std::time::Duration;

use serde::{Deserialize, Serialize};

/// Of every world, write and lost packet.
pub const SEED: u64 = 1;
/// There are 30 ticks in a second.
pub const FRAME: Duration = Duration::from_nanos(1_000_000_000_u64.div_ceil(30));
/// How far a player of `royale` sees.
pub const VIEW_DISTANCE: f32 = 15_000.0;

/// A world, and what happens in it each tick.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
#[serde(rename_all = "kebab-case")]
pub enum Workload {
    /// All see a crowd that moves.
    Swarm,
    /// `Swarm` with rounded floats.
    SwarmQuantised,
    /// `Swarm` on a bad link.
    SwarmLossy,
    /// All see a world in which nothing changes.
    Idle,
    /// Each player sees a small part of a large world.
    Royale,
    /// One client joins.
    Join,
    /// Clients call the server.
    Rpc,
}

impl Workload {
    /// In the order of the tables.
    pub const ALL: [Self; 7] = [
        Self::Swarm,
        Self::SwarmQuantised,
        Self::SwarmLossy,
        Self::Idle,
        Self::Royale,
        Self::Join,
        Self::Rpc,
    ];

    /// As on the command line and in the tables.
    pub fn name(self) -> &'static str {
        match self {
            Self::Swarm => "swarm",
            Self::SwarmQuantised => "swarm-quantised",
            Self::SwarmLossy => "swarm-lossy",
            Self::Idle => "idle",
            Self::Royale => "royale",
            Self::Join => "join",
            Self::Rpc => "rpc",
        }
    }

    /// Its full size.
    pub fn size(self) -> Size {
        let still = Size { entities: 10_000, clients: 32, walks: 0, hurts: 0, calls: 0 };
        match self {
            Self::Swarm | Self::SwarmQuantised | Self::SwarmLossy => {
                Size { walks: 1_000, hurts: 100, ..still }
            }
            Self::Idle => Size { entities: 50_000, ..still },
            Self::Royale => Size { entities: 50_000, clients: 100, hurts: 100, ..still },
            Self::Join => Size { clients: 1, ..still },
            Self::Rpc => Size { entities: 0, calls: 100, ..still },
        }
    }

    /// How long a packet travels, each way.
    pub fn latency(self) -> Duration {
        Duration::from_millis(if self == Self::SwarmLossy { 50 } else { 0 })
    }

    /// The share of packets that is lost, each way.
    pub fn loss(self) -> f64 {
        if self == Self::SwarmLossy { 0.05 } else { 0.0 }
    }

    /// Whether each client has a player, and sees only [`VIEW_DISTANCE`] around it.
    pub fn has_players(self) -> bool {
        self == Self::Royale
    }
}

impl fmt::Display for Workload {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(self.name())
    }
}

/// How much of everything a run has.
#[derive(Debug, Clone, Copy, PartialEq, Eq, Serialize, Deserialize)]
pub struct Size {
    /// Apart from players.
    pub entities: usize,
    /// In `royale`, each has a player that walks every tick.
    pub clients: usize,
    /// Entities that move and turn in a tick.
    pub walks: usize,
    /// Entities that lose health in a tick.
    pub hurts: usize,
    /// Calls of one client in a tick.
    pub calls: usize,
}

impl Size {
    /// Multiplies all but the number of clients.
    pub fn scaled(self, scale: f64) -> Self {
        let [entities, walks, hurts, calls] = [self.entities, self.walks, self.hurts, self.calls]
            .map(|full| (full as f64 * scale).ceil() as usize);
        Self { entities, walks, hurts, calls, ..self }
    }
}

/// One run.
#[derive(Debug, Clone, Copy, Serialize, Deserialize)]
pub struct Job {
    /// What to run.
    pub workload: Workload,
    /// At which size.
    pub size: Size,
    /// How many ticks are measured, after a warm-up of as many, or of 100 at most.
    pub ticks: u32,
    /// Ends the measured ticks early after this long, and the warm-up after half as long.
    pub patience: Option<Duration>,
}
