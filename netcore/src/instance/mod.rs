//! A game that runs on a real network, by the real clock.

mod hosting;
mod joining;
#[cfg(feature = "quic")]
mod quic;
#[cfg(feature = "quic")]
mod run;

use std::fmt;
use std::net::SocketAddr;
use std::time::{Duration, Instant};

use self::hosting::Hosting;
use self::joining::Joining;
use crate::transport::Transport;
use crate::{
    ConnectionId, DisconnectReason, Divergence, Explanation, Game, NetId, NetMode, Players, Stats,
    World,
};

/// How long [`GameInstance::close`] waits for the other side, and how often it looks.
const CLOSE_WITHIN: Duration = Duration::from_millis(500);
const CLOSE_POLL: Duration = Duration::from_millis(2);

enum Side {
    Server(Box<Hosting>),
    Client(Box<Joining>),
}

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
    side: Side,
    /// Time-outs, budgets and update rates go by the real clock, so a paused game stays connected.
    started: Instant,
    /// The address and the join URL of a server on the built-in transport.
    listening: Option<(SocketAddr, String)>,
}

impl GameInstance {
    fn new(side: Side) -> Self {
        Self { side, started: Instant::now(), listening: None }
    }

    fn host(game: Game, mode: NetMode, transport: Option<Box<dyn Transport>>) -> Self {
        Self::new(Side::Server(Box::new(Hosting::new(game, mode, transport))))
    }

    /// A game with a local player and no network.
    pub fn standalone(game: Game) -> Self {
        Self::host(game, NetMode::Standalone, None)
    }

    /// A server without a local player, on a transport of your own.
    pub fn dedicated_over(game: Game, transport: impl Transport + 'static) -> Self {
        Self::host(game, NetMode::DedicatedServer, Some(Box::new(transport)))
    }

    /// A server with a local player, on a transport of your own.
    pub fn listen_over(game: Game, transport: impl Transport + 'static) -> Self {
        Self::host(game, NetMode::ListenServer, Some(Box::new(transport)))
    }

    /// A client, on a transport of your own whose one peer is the server.
    pub fn connect_over(game: Game, transport: impl Transport + 'static) -> Self {
        Self::new(Side::Client(Box::new(Joining::new(game, Box::new(transport)))))
    }

    /// The URL that clients join by. It carries the server's key, which the client then insists on.
    /// `None` unless this is a server on the built-in transport.
    pub fn join_url(&self) -> Option<String> {
        self.listening.as_ref().map(|(_, url)| url.clone())
    }

    /// The address that the server is bound to, with the port that was picked for port 0.
    pub fn local_addr(&self) -> Option<SocketAddr> {
        self.listening.as_ref().map(|&(address, _)| address)
    }

    /// The world, to read and change.
    pub fn world(&mut self) -> &mut World {
        match &mut self.side {
            Side::Server(hosting) => hosting.server.world_mut(),
            Side::Client(joining) => joining.client.world_mut(),
        }
    }

    /// The world, to read: for a renderer that has only `&GameInstance`.
    pub fn world_ref(&self) -> &World {
        match &self.side {
            Side::Server(hosting) => hosting.server.world(),
            Side::Client(joining) => joining.client.world(),
        }
    }

    /// Runs one frame: [`receive`](Self::receive), [`update`](Self::update), [`send`](Self::send).
    pub fn tick(&mut self, dt: Duration) {
        self.receive();
        self.update(dt);
        self.send();
    }

    /// Applies what has arrived, and runs its notifies, RPCs, joins and leaves. It never blocks.
    pub fn receive(&mut self) {
        match &mut self.side {
            Side::Server(hosting) => hosting.receive(self.started.elapsed()),
            Side::Client(joining) => joining.receive(self.started.elapsed()),
        }
    }

    /// Runs the systems, and ticks the actors.
    pub fn update(&mut self, dt: Duration) {
        match &mut self.side {
            Side::Server(hosting) => hosting.server.update(dt),
            Side::Client(joining) => joining.client.update(dt),
        }
    }

    /// Sends the calls and changes since the last send. It never blocks.
    pub fn send(&mut self) {
        match &mut self.side {
            Side::Server(hosting) => hosting.send(self.started.elapsed()),
            Side::Client(joining) => joining.send(self.started.elapsed()),
        }
    }

    /// Whether this is a client that has its controller, and has not lost its server since.
    pub fn is_connected(&self) -> bool {
        matches!(self.side, Side::Client(_)) && self.world_ref().local_controller().is_some()
    }

    /// On a client, why it could not connect or is no longer connected.
    pub fn disconnect_reason(&self) -> Option<DisconnectReason> {
        match &self.side {
            Side::Server(_) => None,
            Side::Client(joining) => joining.client.disconnect_reason().cloned(),
        }
    }

    /// Leaves the server, or shuts this one down, without blocking. The server's actors end play.
    /// Further ticks deliver the last reliable calls.
    pub fn disconnect(&mut self) {
        match &mut self.side {
            Side::Server(hosting) => hosting.shut_down(self.started.elapsed()),
            Side::Client(joining) => joining.disconnect(self.started.elapsed()),
        }
    }

    /// As [`disconnect`](Self::disconnect), and then waits up to half a second for the other side.
    pub fn close(mut self) {
        self.disconnect();
        let deadline = Instant::now() + CLOSE_WITHIN;
        while self.is_closing() && Instant::now() < deadline {
            std::thread::sleep(CLOSE_POLL);
            self.receive();
            self.send();
        }
    }

    fn is_closing(&self) -> bool {
        match &self.side {
            Side::Server(hosting) => hosting.server.is_closing(),
            Side::Client(joining) => joining.client.is_closing(),
        }
    }

    /// The figures of each connection, and of each type if detailed statistics are on.
    pub fn stats(&self) -> Stats {
        match &self.side {
            Side::Server(hosting) => hosting.server.stats(),
            Side::Client(joining) => joining.client.stats(),
        }
    }

    /// On a server, starts or stops counting bytes by type, field and RPC. Stopping forgets them.
    pub fn set_detailed_stats(&mut self, on: bool) {
        if let Side::Server(hosting) = &mut self.side {
            hosting.server.set_detailed_stats(on);
        }
    }

    /// On a server, why an actor and each of its fields do or do not replicate to a connection.
    /// `None` on a client, which is not told.
    pub fn explain(
        &self,
        actor: impl Into<NetId>,
        connection: ConnectionId,
    ) -> Option<Explanation> {
        let Side::Server(hosting) = &self.side else { return None };
        Some(hosting.server.explain(actor.into(), connection))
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
        let (Side::Server(hosting), Side::Client(joining)) = (&self.side, &client.side) else {
            panic!(
                "check_converged compares a client with its server: write `server.check_converged(&client)`"
            );
        };
        let controller = client.world_ref().local_controller();
        let connection =
            controller.and_then(|controller| self.world_ref().owning_connection(controller));
        hosting.server.compare(connection, &joining.client)
    }
}

impl fmt::Debug for GameInstance {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("GameInstance").field("world", self.world_ref()).finish_non_exhaustive()
    }
}
