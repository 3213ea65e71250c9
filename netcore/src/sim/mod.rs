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

mod link;
mod machines;
mod settling;
mod wire;

use std::fmt;
use std::time::Duration;

use fastrand::Rng;
use netcore_runtime::endpoints::{Client, Server};

pub use self::link::{Direction, Link};
use self::machines::{ClientMachine, Clock, ServerMachine};
use self::wire::Wire;
use crate::{
    ConnectionId, DisconnectReason, Explanation, Game, NetId, NetMode, NetRef, PlayerController,
    Stats, World,
};

/// One of a [`Sim`]'s clients.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct ClientId(usize);

/// A server, its clients, and the network between them.
pub struct Sim {
    game: Game,
    seed: u64,
    rng: Rng,
    now: Duration,
    server: ServerMachine,
    clients: Vec<ClientMachine>,
    /// The frames of one step: when, and whose. The server's is `None`, so it goes first.
    schedule: Vec<(Duration, Option<ClientId>)>,
}

impl Sim {
    /// The length of one [`step`](Self::step): there are 30 in a second.
    pub const FRAME: Duration = Duration::from_nanos(1_000_000_000_u64.div_ceil(30));

    /// A server without a local player.
    pub fn dedicated(game: Game, seed: u64) -> Self {
        Self::new(game, NetMode::DedicatedServer, seed)
    }

    /// A server with a local player.
    pub fn listen(game: Game, seed: u64) -> Self {
        Self::new(game, NetMode::ListenServer, seed)
    }

    fn new(game: Game, mode: NetMode, seed: u64) -> Self {
        let now = Duration::ZERO;
        let server =
            ServerMachine { server: Server::new(game.0.clone(), mode), clock: Clock::new(now) };
        Self {
            game,
            seed,
            rng: Rng::with_seed(seed),
            now,
            server,
            clients: Vec::new(),
            schedule: Vec::new(),
        }
    }

    /// Adds a client. It joins over the next steps.
    pub fn connect(&mut self, link: Link) -> ClientId {
        self.add_client(self.game.clone(), link, false)
    }

    /// Adds a client that runs another game, or another version of this one.
    pub fn connect_with(&mut self, game: Game, link: Link) -> ClientId {
        self.add_client(game, link, false)
    }

    /// Adds a client that is sent what a replay is sent. It has no player, and sees from the origin.
    pub fn connect_replay(&mut self, link: Link) -> ClientId {
        self.add_client(self.game.clone(), link, true)
    }

    fn add_client(&mut self, game: Game, link: Link, is_replay: bool) -> ClientId {
        let mut client = Client::new(game.0);
        client.open(self.now);
        self.clients.push(ClientMachine {
            client,
            clock: Clock::new(self.now),
            wire: Wire::new(link, self.rng.fork()),
            connection: self.server.server.accept(self.now, is_replay),
            controller: None,
            server_reason: None,
        });
        ClientId(self.clients.len() - 1)
    }

    /// The client leaves. The server hears of it over the next steps.
    pub fn disconnect(&mut self, client: ClientId) {
        self.clients[client.0].client.disconnect(self.now);
    }

    /// The server shuts down. Its clients hear of it over the next steps.
    pub fn shut_down(&mut self) {
        self.server.shut_down(self.now, &mut self.clients);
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
        self.schedule.extend(self.server.clock.frames(start, end).map(|time| (time, None)));
        for (index, machine) in self.clients.iter().enumerate() {
            self.schedule
                .extend(machine.clock.frames(start, end).map(|time| (time, Some(ClientId(index)))));
        }
        self.schedule.sort_unstable();
        for &(now, machine) in &self.schedule {
            observe(machine, &mut || match machine {
                None => self.server.run_frame(now, &mut self.clients),
                Some(client) => self.clients[client.0].run_frame(now),
            });
        }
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
        self.server.server.world_mut()
    }

    /// A client's world.
    pub fn client(&mut self, client: ClientId) -> &mut World {
        self.clients[client.0].client.world_mut()
    }

    /// The server's world, to read beside a client's.
    pub fn server_ref(&self) -> &World {
        self.server.server.world()
    }

    /// A client's world, to read beside the server's.
    pub fn client_ref(&self, client: ClientId) -> &World {
        self.clients[client.0].client.world()
    }

    /// The controller of a client's player.
    ///
    /// # Panics
    /// If the client has not joined yet.
    #[track_caller]
    pub fn controller(&self, client: ClientId) -> NetRef<PlayerController> {
        match (self.clients[client.0].controller, self.disconnect_reason(client)) {
            (Some(controller), _) => controller.cast(),
            (None, Some(reason)) => {
                panic!("{client:?} has no controller, as it never joined: {reason}")
            }
            (None, None) => {
                panic!("{client:?} has no controller yet: call `settle` after `connect`")
            }
        }
    }

    /// The server's number for a client's connection.
    pub fn connection(&self, client: ClientId) -> ConnectionId {
        self.clients[client.0].connection
    }

    /// Why a client is no longer connected, from whichever side closed.
    pub fn disconnect_reason(&self, client: ClientId) -> Option<DisconnectReason> {
        self.clients[client.0].disconnect_reason().cloned()
    }

    /// Changes a client's link. Packets that are on their way keep their fate.
    pub fn set_link(&mut self, client: ClientId, link: Link) {
        self.clients[client.0].wire.link = link;
    }

    /// Shows each packet of a client to `intercept` as it is sent, in place of any earlier one. It
    /// may edit the packet. One that it empties is dropped.
    pub fn intercept(
        &mut self,
        client: ClientId,
        intercept: impl FnMut(Direction, &mut Vec<u8>) + 'static,
    ) {
        self.clients[client.0].wire.interceptor = Some(Box::new(intercept));
    }

    /// Stops or resumes a client's frames, as a hitch or a debugger would. Its packets wait for it.
    pub fn set_stalled(&mut self, client: ClientId, stalled: bool) {
        self.clients[client.0].clock.is_stalled = stalled;
    }

    /// Gives the server a frame rate of its own, in place of one frame a step.
    #[track_caller]
    pub fn set_server_rate(&mut self, hz: u32) {
        self.server.clock.period = Some(period_of(hz));
    }

    /// Gives a client a frame rate of its own, in place of one frame a step.
    #[track_caller]
    pub fn set_client_rate(&mut self, client: ClientId, hz: u32) {
        self.clients[client.0].clock.period = Some(period_of(hz));
    }

    /// The bytes that the server has sent to a client so far, lost or not.
    pub fn bytes_to(&self, client: ClientId) -> u64 {
        self.clients[client.0].wire.bytes(Direction::ToClient)
    }

    /// The bytes that a client has sent so far, lost or not.
    pub fn bytes_from(&self, client: ClientId) -> u64 {
        self.clients[client.0].wire.bytes(Direction::ToServer)
    }

    /// Why an actor and each of its fields do or do not replicate to a client.
    pub fn explain(&self, actor: impl Into<NetId>, client: ClientId) -> Explanation {
        self.server.server.explain(actor.into(), self.connection(client))
    }

    /// The server's figures. Those by type need [`Game::detailed_stats`].
    pub fn stats(&self) -> Stats {
        self.server.server.stats()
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
        let Self { seed, now, clients, .. } = self;
        f.debug_struct("Sim")
            .field("seed", seed)
            .field("now", now)
            .field("clients", &clients.len())
            .finish()
    }
}
