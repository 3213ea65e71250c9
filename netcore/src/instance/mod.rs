//! A game that runs on a real network, by the real clock.

mod built_in;
mod clock;
mod disposal;
mod hosting;
#[cfg(feature = "inspector")]
mod inspection;
mod linked;
mod listener;
mod listening;
mod networks;
#[cfg(feature = "quic")]
mod quic;
#[cfg(feature = "quic")]
mod run;
mod sessions;
mod sockets;
mod start;
mod travel;

use std::fmt;
use std::net::SocketAddr;
use std::time::Duration;

use netcore_runtime::endpoints::{Divergence, Explanation, Stats};
use netcore_runtime::url::Url;
use netcore_runtime::wire::NetId;
use netcore_runtime::world::{ConnectionId, DisconnectReason, World};
use web_time::Instant;

use self::clock::RealClock;
pub use self::listening::{TransportId, TransportInfo};
use self::sockets::Sockets;
use crate::machine::Machine;
use crate::player::Players;
use crate::sim::Link;

/// How long [`GameInstance::close`] waits for the other side, and how often it looks.
const CLOSE_WITHIN: Duration = Duration::from_millis(500);
const CLOSE_POLL: Duration = Duration::from_millis(2);
const CAN_SLEEP: bool = !cfg!(all(target_family = "wasm", target_os = "unknown"));

/// One running copy of a game: a server, a client, or a game without a network.
///
/// Call [`tick`](Self::tick) once a frame. Sockets are served by a background thread, so it works
/// the same in a plain `fn main` and inside a tokio runtime, and it can move between threads.
///
/// ```
/// # #[cfg(feature = "quic")]
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// use std::time::Duration;
/// use netcore::prelude::*;
///
/// let game = Game::new("empty");
/// let mut server = GameInstance::dedicated(game.clone(), "127.0.0.1:0")?;
/// let mut client = GameInstance::connect(game, &server.join_url().unwrap())?;
///
/// let frame = Duration::from_millis(10);
/// while client.world().local_controller().is_none() {
///     if let Some(reason) = client.disconnect_reason() {
///         return Err(reason.into());
///     }
///     server.tick(frame);
///     client.tick(frame);
///     std::thread::sleep(frame);
/// }
/// assert_eq!(server.world().controllers().len(), 1);
/// # Ok(())
/// # }
/// # #[cfg(not(feature = "quic"))]
/// # fn main() {}
/// ```
///
/// Dropping it tells the other side at once. [`close`](Self::close) also runs `end_play`, and lets
/// the last reliable calls arrive.
pub struct GameInstance {
    machine: Machine<Sockets>,
    sockets: Sockets,
    /// Time-outs, budgets and update rates go by the real clock, so a paused game stays connected.
    started: RealClock,
}

impl GameInstance {
    /// The URL that clients join by. It carries the server's key, which the client then insists on.
    /// `None` unless this is a server that listens, on a transport that has URLs.
    pub fn join_url(&self) -> Option<String> {
        self.world_ref().join_url().map(Url::to_string)
    }

    /// The address that the server is bound to, with the port that was picked for port 0.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.world_ref().local_addr()
    }

    /// The world, to read and change.
    pub fn world(&mut self) -> &mut World {
        self.machine.world_mut()
    }

    /// The world, to read: for a renderer that has only `&GameInstance`.
    pub fn world_ref(&self) -> &World {
        self.machine.world()
    }

    /// Runs one frame: [`receive`](Self::receive), [`update`](Self::update), [`send`](Self::send).
    pub fn tick(&mut self, dt: Duration) {
        self.receive();
        self.update(dt);
        self.send();
    }

    /// Applies what has arrived, and runs its notifies, RPCs, joins and leaves. It never blocks.
    pub fn receive(&mut self) {
        self.machine.receive(&mut self.sockets, self.started.elapsed());
    }

    /// Runs the systems, and ticks the actors.
    pub fn update(&mut self, dt: Duration) {
        self.machine.update(dt);
    }

    /// Sends the calls and changes since the last send. It never blocks.
    pub fn send(&mut self) {
        self.machine.send(&mut self.sockets, self.started.elapsed());
    }

    /// Whether this is a client that has its controller, and has not lost its server since.
    pub fn is_connected(&self) -> bool {
        self.machine.client().is_some() && self.world_ref().local_controller().is_some()
    }

    /// On a client, why it could not connect or is no longer connected. It stays, in the default map,
    /// until the next `browse` or `client_travel`.
    pub fn disconnect_reason(&self) -> Option<DisconnectReason> {
        self.machine.disconnect_reason().cloned()
    }

    /// Leaves the server, or shuts this one down, without blocking. The server's actors end play.
    /// Further ticks deliver the last reliable calls.
    pub fn disconnect(&mut self) {
        self.machine.disconnect(&mut self.sockets, self.started.elapsed());
        if self.machine.client().is_some() {
            self.send();
        }
    }

    /// As [`disconnect`](Self::disconnect), and a server's clients get `message` in
    /// [`DisconnectReason::ServerShutdown`]. Before the process ends, call [`close`](Self::close).
    pub fn shut_down(&mut self, message: impl Into<String>) {
        self.machine.set_shutdown_message(message.into());
        self.disconnect();
    }

    /// As [`disconnect`](Self::disconnect), and then waits up to half a second for the other side.
    /// Dropping the instance then blocks for about 0.1 s on a server, and 3 s at most.
    /// A web page cannot wait: there, call `disconnect` and tick on for the last calls to arrive.
    pub fn close(mut self) {
        self.disconnect();
        let deadline = Instant::now() + CLOSE_WITHIN;
        let can_wait = CAN_SLEEP && self.started.is_real();
        while can_wait && self.machine.is_closing() && Instant::now() < deadline {
            std::thread::sleep(CLOSE_POLL);
            self.receive();
            self.send();
        }
    }

    /// Adds a link's latency, jitter and loss to this instance's real connections, each way, from
    /// now on and through all travel. A delayed packet waits for the next frame after it is due.
    pub fn set_link(&mut self, link: Link) {
        self.sockets.link = Some(link);
    }

    /// For a test on a transport of your own: stops the real clock for this instance, for good, and
    /// moves it on by `time`. Time-outs, budgets, update rates and [`set_link`](Self::set_link) go
    /// by that clock, and [`close`](Self::close) no longer waits.
    pub fn advance_clock(&mut self, time: Duration) {
        self.started.advance(time);
    }

    /// The figures of each connection, and of each type if detailed statistics are on.
    pub fn stats(&self) -> Stats {
        self.machine.stats()
    }

    /// On a server, starts or stops counting bytes by type, field and RPC. Stopping forgets them.
    pub fn set_detailed_stats(&mut self, on: bool) {
        self.machine.set_detailed_stats(on);
    }

    /// On a server, why an actor and each of its fields do or do not replicate to a connection.
    /// `None` on a client, which is not told.
    pub fn explain(
        &self,
        actor: impl Into<NetId>,
        connection: ConnectionId,
    ) -> Option<Explanation> {
        let (server, _) = self.machine.server()?;
        Some(server.explain(actor.into(), connection))
    }

    /// For a test over real sockets: whether `client`, which has joined this server, has exactly
    /// what it should. Stop changing the world and let both tick a little before asking.
    ///
    /// # Errors
    /// The first actor or field that differs, with both values.
    ///
    /// # Panics
    /// If this is not a server, or `client` is not a client.
    #[track_caller]
    pub fn check_converged(&self, client: &GameInstance) -> Result<(), Divergence> {
        let (Some((server, _)), Some(joined)) = (self.machine.server(), client.machine.client())
        else {
            panic!(
                "check_converged compares a client with its server: write `server.check_converged(&client)`"
            );
        };
        let controller = client.world_ref().local_controller();
        let connection =
            controller.and_then(|controller| self.world_ref().owning_connection(controller));
        server.compare(connection, joined)
    }
}

impl Drop for GameInstance {
    fn drop(&mut self) {
        self.machine.abort(&mut self.sockets, self.started.elapsed());
    }
}

impl fmt::Debug for GameInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GameInstance").field("world", self.world_ref()).finish_non_exhaustive()
    }
}
