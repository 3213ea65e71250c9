//! Test a multiplayer game in `cargo test`: the real server and clients, on a network in memory.
//!
//! Time is virtual, so a minute of play takes milliseconds. The same seed gives the same run, byte
//! for byte, and a failure prints the seed.
//!
//! ```
//! use std::time::Duration;
//! use netcore::prelude::*;
//! use netcore::sim::{Link, Sim};
//!
//! #[derive(Replicate, Default)]
//! struct Door {
//!     #[replicated]
//!     open: bool,
//! }
//!
//! impl Actor for Door {}
//!
//! let mut sim = Sim::dedicated(Game::new("doors").actor::<Door>(), 1);
//! let client = sim.connect(Link::perfect().latency(Duration::from_millis(80)).loss(0.2));
//! let door = sim.server().spawn(Door { open: true });
//!
//! sim.settle();
//! assert!(sim.client(client).get(door).unwrap().open);
//! sim.assert_converged();
//! ```

mod bottleneck;
mod clock;
mod connections;
#[cfg(feature = "inspector")]
mod inspection;
mod link;
mod listening;
mod machines;
mod net;
mod sessions;
mod settling;
mod stepping;
mod trace;
pub(crate) mod wire;

use std::fmt;
use std::time::Duration;

use fastrand::Rng;
use netcore_runtime::endpoints::{Explanation, Setup, Stats};
use netcore_runtime::wire::NetId;
use netcore_runtime::world::World;

use self::clock::MachineClock;
pub use self::link::{Direction, Link};
use self::net::SimNetwork;
pub use self::trace::{Trace, TraceError};
use crate::machine::Machine;
use crate::session::InMemory;

/// One of a [`Sim`]'s machines other than its first server. It is a client at first, unless
/// [`Sim::open`] or [`Sim::add_server`] made it something else.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(usize);

impl ClientId {
    fn machine(self) -> usize {
        self.0 + 1
    }

    fn of(machine: usize) -> Option<Self> {
        machine.checked_sub(1).map(Self)
    }
}

/// The machine of the server that a simulation starts with.
const FIRST: usize = 0;

/// A server, its clients, any further servers, and the network between them.
pub struct Sim {
    setup: Setup,
    seed: u64,
    rng: Rng,
    now: Duration,
    machines: Vec<(Machine<SimNetwork>, MachineClock)>,
    net: SimNetwork,
    session_service: InMemory,
    /// The frames of one step: when, and whose.
    schedule: Vec<(Duration, usize)>,
    replays_every_tick: bool,
}

impl Sim {
    /// The length of one [`step`](Self::step): there are 30 in a second.
    pub const FRAME: Duration = Duration::from_nanos(1_000_000_000_u64.div_ceil(30));

    /// The client leaves, or the server that this machine runs shuts down. The other side hears of
    /// it over the next steps.
    pub fn disconnect(&mut self, client: ClientId) {
        self.machines[client.machine()].0.disconnect(&mut self.net, self.now);
    }

    /// The server shuts down. Its clients hear of it, with `message`, over the next steps.
    pub fn shut_down(&mut self, message: impl Into<String>) {
        self.machines[FIRST].0.set_shutdown_message(message.into());
        self.machines[FIRST].0.disconnect(&mut self.net, self.now);
    }

    /// The server's world.
    pub fn server(&mut self) -> &mut World {
        self.machines[FIRST].0.world_mut()
    }

    /// A client's world, or that of whatever else its machine runs.
    pub fn client(&mut self, client: ClientId) -> &mut World {
        self.machines[client.machine()].0.world_mut()
    }

    /// The server's world, to read beside a client's.
    pub fn server_ref(&self) -> &World {
        self.machines[FIRST].0.world()
    }

    /// A client's world, to read beside the server's.
    pub fn client_ref(&self, client: ClientId) -> &World {
        self.machines[client.machine()].0.world()
    }

    /// Why an actor and each of its fields do or do not replicate to a client.
    ///
    /// # Panics
    /// If the client has reached no server that still runs.
    #[track_caller]
    pub fn explain(&self, actor: impl Into<NetId>, client: ClientId) -> Explanation {
        match self.server_of(client) {
            Some((server, connection)) => server.explain(actor.into(), connection),
            None => panic!("{client:?} is on no server, so nothing replicates to it"),
        }
    }

    /// The server's figures. Those by type need [`Game::detailed_stats`](crate::Game::detailed_stats).
    pub fn stats(&self) -> Stats {
        self.machines[FIRST].0.stats()
    }

    /// The virtual time since the start.
    pub fn now(&self) -> Duration {
        self.now
    }

    /// The seed that this run was started with.
    pub fn seed(&self) -> u64 {
        self.seed
    }
}

impl Drop for Sim {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the simulation had seed {}, and was at {:.3?}", self.seed, self.now);
        }
    }
}

impl fmt::Debug for Sim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, now, machines, .. } = self;
        f.debug_struct("Sim")
            .field("seed", seed)
            .field("now", now)
            .field("clients", &(machines.len() - 1))
            .finish()
    }
}
