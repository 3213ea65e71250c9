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

mod clock;
#[cfg(feature = "inspector")]
mod inspection;
mod link;
mod machines;
mod net;
mod sessions;
mod settling;
pub(crate) mod wire;

use std::fmt;
use std::time::Duration;

use fastrand::Rng;
use netcore_runtime::endpoints::Server;

use self::clock::Clock;
pub use self::link::{Direction, Link};
use self::net::{Net, Pipe};
use crate::machine::Machine;
use crate::session::InMemory;
use crate::{
    ConnectionId, DisconnectReason, Explanation, Game, NetId, NetRef, PlayerController, Players,
    Stats, World,
};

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
    game: Game,
    seed: u64,
    rng: Rng,
    now: Duration,
    machines: Vec<(Machine<Net>, Clock)>,
    net: Net,
    session_service: InMemory,
    /// The frames of one step: when, and whose.
    schedule: Vec<(Duration, usize)>,
}

impl Sim {
    /// The length of one [`step`](Self::step): there are 30 in a second.
    pub const FRAME: Duration = Duration::from_nanos(1_000_000_000_u64.div_ceil(30));

    /// The client leaves, or the server that this machine runs shuts down. The other side hears of
    /// it over the next steps.
    pub fn disconnect(&mut self, client: ClientId) {
        self.machines[client.machine()].0.disconnect(&mut self.net, self.now);
    }

    /// The server shuts down. Its clients hear of it over the next steps.
    pub fn shut_down(&mut self) {
        self.machines[FIRST].0.disconnect(&mut self.net, self.now);
    }

    /// Runs one frame on the server, and then one on each client.
    pub fn step(&mut self) {
        self.step_by(Self::FRAME);
    }

    /// As [`step`](Self::step), with a frame of another length.
    pub fn step_by(&mut self, dt: Duration) {
        self.step_observed(dt, |_, frame| frame());
    }

    /// As [`step_by`](Self::step_by), but each machine's frame is handed to `observe`, which must
    /// run it: to time it, or to enter a logging span. The server is `None`.
    pub fn step_observed(
        &mut self,
        dt: Duration,
        mut observe: impl FnMut(Option<ClientId>, &mut dyn FnMut()),
    ) {
        let (start, end) = (self.now, self.now + dt);
        self.schedule.clear();
        for (index, (_, clock)) in self.machines.iter().enumerate() {
            self.schedule.extend(clock.frames(start, end).map(|time| (time, index)));
        }
        self.schedule.sort_unstable();
        for &(now, index) in &self.schedule {
            let ((machine, clock), net) = (&mut self.machines[index], &mut self.net);
            net.acting = index;
            observe(ClientId::of(index), &mut || {
                machine.receive(net, now);
                machine.update(clock.advance(now));
                machine.send(net, now);
            });
        }
        self.session_service.advance(dt);
        self.now = end;
    }

    /// Steps until this much virtual time has passed.
    pub fn run_for(&mut self, duration: Duration) {
        let end = self.now + duration;
        while self.now < end {
            self.step();
        }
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

    /// The controller of a client's first player. Hard travel gives it a new one.
    ///
    /// # Panics
    /// If the client has not joined yet.
    #[track_caller]
    pub fn controller(&self, client: ClientId) -> NetRef<PlayerController> {
        let on_server = self.pipe(client).and_then(|pipe| pipe.controller);
        let world = self.client_ref(client);
        let own = world.local_controller().filter(|_| world.is_server()).map(NetRef::id);
        match (own.or(on_server), self.disconnect_reason(client)) {
            (Some(controller), _) => controller.cast(),
            (None, Some(reason)) => {
                panic!("{client:?} has no controller, as it never joined: {reason}")
            }
            (None, None) => {
                panic!("{client:?} has no controller yet: call `settle` after `connect`")
            }
        }
    }

    /// The server's number for a client's present or last connection.
    ///
    /// # Panics
    /// If no server has taken it yet.
    #[track_caller]
    pub fn connection(&self, client: ClientId) -> ConnectionId {
        match self.pipe(client).and_then(|pipe| pipe.accepted) {
            Some((_, connection)) => connection,
            None => panic!("{client:?} has reached no server yet: call `settle` first"),
        }
    }

    /// Why a client is no longer connected, from whichever side closed.
    pub fn disconnect_reason(&self, client: ClientId) -> Option<DisconnectReason> {
        let machine = &self.machines[client.machine()].0;
        let on_server = self.pipe(client).and_then(|pipe| pipe.server_reason.as_ref());
        let on_server = on_server.filter(|&reason| {
            machine.client().is_some() && *reason != DisconnectReason::Travelling
        });
        // A side that heard nothing more has only timed out.
        let reasons = [machine.disconnect_reason(), on_server].into_iter().flatten();
        reasons.min_by_key(|&reason| *reason == DisconnectReason::TimedOut).cloned()
    }

    /// A machine's present or last connection to a server.
    fn pipe(&self, client: ClientId) -> Option<&Pipe> {
        self.net.sites[client.machine()].last_pipe.map(|pipe| &self.net.pipes[pipe])
    }

    /// The server that a client's connection leads to, if that still runs.
    fn server_of(&self, client: ClientId) -> Option<(&Server, ConnectionId)> {
        let (port, connection) = self.pipe(client)?.accepted?;
        let (server, listens_on) = self.machines[self.net.machine_of(port)].0.server()?;
        (listens_on == Some(&port)).then_some((server, connection))
    }

    /// Changes a client's link. Packets that are on their way keep their fate.
    pub fn set_link(&mut self, client: ClientId, link: Link) {
        self.net.sites[client.machine()].wire.link = link;
    }

    /// Shows each packet of a client to `intercept` as it is sent, in place of any earlier one. It
    /// may edit the packet. One that it empties is dropped.
    pub fn intercept(
        &mut self,
        client: ClientId,
        intercept: impl FnMut(Direction, &mut Vec<u8>) + 'static,
    ) {
        self.net.sites[client.machine()].interceptor = Some(Box::new(intercept));
    }

    /// Stops or resumes a client's frames, as a hitch or a debugger would. Its packets wait for it.
    pub fn set_stalled(&mut self, client: ClientId, stalled: bool) {
        self.machines[client.machine()].1.is_stalled = stalled;
    }

    /// Gives the server a frame rate of its own, in place of one frame a step.
    #[track_caller]
    pub fn set_server_rate(&mut self, hz: u32) {
        self.machines[FIRST].1.period = Some(period_of(hz));
    }

    /// Gives a client a frame rate of its own, in place of one frame a step.
    #[track_caller]
    pub fn set_client_rate(&mut self, client: ClientId, hz: u32) {
        self.machines[client.machine()].1.period = Some(period_of(hz));
    }

    /// The bytes that the server has sent to a client so far, lost or not.
    pub fn bytes_to(&self, client: ClientId) -> u64 {
        self.net.sites[client.machine()].wire.bytes(Direction::ToClient)
    }

    /// The bytes that a client has sent so far, lost or not.
    pub fn bytes_from(&self, client: ClientId) -> u64 {
        self.net.sites[client.machine()].wire.bytes(Direction::ToServer)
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

    /// The server's figures. Those by type need [`Game::detailed_stats`].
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

#[track_caller]
fn period_of(hz: u32) -> Duration {
    assert!((1..=10_000).contains(&hz), "a frame rate is from 1 to 10,000, not {hz}");
    Duration::from_secs(1) / hz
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
