//! The description of a game: its types, levels, hooks and settings.

mod clock;
mod framework;

use std::fmt;
use std::sync::Arc;
use std::time::Duration;

use netcore_runtime::endpoints::{MAX_PACKET_BYTES, Setup};

use crate::framework::Rules;
use crate::transport::Origins;
use crate::{
    Actor, DisconnectReason, GraphNode, LevelBuilder, Limits, Map, NetRef, Phase, PlayerController,
    Schema, Subobject, ViewDistances, World,
};

/// What a game is made of. The server and its clients each start from the same one.
///
/// ```
/// use netcore::prelude::*;
///
/// #[derive(Replicate, Default)]
/// struct Hero {
///     #[replicated]
///     health: u16,
/// }
///
/// impl Actor for Hero {}
///
/// let game = Game::new("heroes").actor::<Hero>().on_join(|world, controller| {
///     let hero = world.spawn(Hero { health: 100 });
///     world.possess(controller, hero);
/// });
///
/// let instance = GameInstance::standalone(game);
/// assert_eq!(instance.world_ref().iter::<Hero>().count(), 1);
/// ```
///
/// A method panics, with the cause, when given a setting that makes no sense.
#[derive(Clone)]
#[must_use]
pub struct Game {
    pub(crate) setup: Setup,
    /// `None` unless the game uses the framework.
    pub(crate) rules: Option<Rules>,
    pub(crate) browsers: Option<Origins>,
    #[cfg(feature = "quic")]
    pub(crate) deployment: crate::deployment::Deployment,
}

impl Game {
    /// A game with no types but [`PlayerController`]. A client joins only a server of the same name.
    pub fn new(name: impl Into<String>) -> Self {
        Self {
            setup: Setup::new::<PlayerController>(name.into()),
            rules: None,
            browsers: None,
            #[cfg(feature = "quic")]
            deployment: Default::default(),
        }
    }

    /// Keeps out clients of another version, even if their types are the same.
    pub fn version(mut self, version: impl Into<String>) -> Self {
        self.setup.version = version.into();
        self
    }

    /// Lists an actor type. Types tick in the order in which they are listed; the order makes no
    /// difference on the wire.
    ///
    /// # Panics
    /// If another type has the same name.
    #[track_caller]
    pub fn actor<T: Actor>(mut self) -> Self {
        self.setup.add_actor::<T>();
        self
    }

    /// Lists a subobject type.
    ///
    /// # Panics
    /// If another type has the same name.
    #[track_caller]
    pub fn subobject<T: Subobject>(mut self) -> Self {
        self.setup.add_subobject::<T>();
        self
    }

    /// Adds a level that every machine builds for itself: a server when it starts, and a client
    /// when it joins. Its actors cost nothing until they change. It is part of every map.
    #[track_caller]
    pub fn level(
        mut self,
        name: impl Into<String>,
        build: impl Fn(&mut LevelBuilder<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.setup.every_map.add_level(name.into(), false, Arc::new(build));
        self
    }

    /// As [`Game::level`], but a client builds it only after [`World::load_level`].
    #[track_caller]
    pub fn streamed_level(
        mut self,
        name: impl Into<String>,
        build: impl Fn(&mut LevelBuilder<'_>) + Send + Sync + 'static,
    ) -> Self {
        self.setup.every_map.add_level(name.into(), true, Arc::new(build));
        self
    }

    /// Adds a map to travel to. The first is the default map. URLs ignore the case of its name.
    ///
    /// # Panics
    /// If another map has the same name, or the name is empty or starts with `/`.
    #[track_caller]
    pub fn map(mut self, name: impl Into<String>, map: Map) -> Self {
        let name = name.into();
        self.setup.add_map(name.clone(), map.setup);
        self.map_mode(&name, map.mode)
    }

    /// The map that an instance starts in, and goes to with `?closed` when it loses its server or
    /// cannot load another. An instance panics at its start if there is no such map.
    pub fn default_map(mut self, name: impl Into<String>) -> Self {
        self.setup.default_map = Some(name.into());
        self
    }

    /// What each machine shows during seamless travel, while it loads: its levels' actors stay on
    /// that machine. Its `load` is never asked.
    pub fn transition_map(mut self, map: Map) -> Self {
        self.setup.transition_map = Some(map.setup);
        self
    }

    /// Runs on every machine at the start of each map, before any player joins it. Ask
    /// [`World::is_server`] before spawning.
    pub fn on_start(mut self, hook: impl Fn(&mut World) + Send + Sync + 'static) -> Self {
        self.setup.every_map.on_start.push(Arc::new(hook));
        self
    }

    /// Runs on the server for each player who joins, its own local player too. It runs again in
    /// each new map, when the player has arrived there.
    pub fn on_join(
        mut self,
        hook: impl Fn(&mut World, NetRef<PlayerController>) + Send + Sync + 'static,
    ) -> Self {
        self.setup.on_join.push(Arc::new(move |world, controller| hook(world, controller.cast())));
        self
    }

    /// Runs on the server for each remote or split-screen player who leaves. Afterwards the controller is destroyed,
    /// with the pawn that it still possesses: [`World::unpossess`] keeps the pawn.
    pub fn on_leave(
        mut self,
        hook: impl Fn(&mut World, NetRef<PlayerController>, &DisconnectReason) + Send + Sync + 'static,
    ) -> Self {
        self.setup.on_leave.push(Arc::new(move |world, controller, reason| {
            hook(world, controller.cast(), reason)
        }));
        self
    }

    /// Runs once a frame on every machine, with the frame's `dt`. The systems of a phase run in the
    /// order in which they were added. None runs between maps.
    pub fn system(
        mut self,
        phase: Phase,
        system: impl Fn(&mut World, Duration) + Send + Sync + 'static,
    ) -> Self {
        self.setup.every_map.systems.push((phase, Arc::new(system)));
        self
    }

    /// Runs in every frame on every machine, between maps too, before the systems.
    pub fn on_frame(mut self, hook: impl Fn(&mut World) + Send + Sync + 'static) -> Self {
        self.setup.on_frame.push(Arc::new(hook));
        self
    }

    /// Turns on the feed that [`World::drain_changes`] reads.
    pub fn change_feed(mut self) -> Self {
        self.setup.change_feed = true;
        self
    }

    /// Makes a server count bytes by type, field and RPC from the start.
    pub fn detailed_stats(mut self) -> Self {
        self.setup.detailed_stats = true;
        self
    }

    /// The bytes a second that each end may send on a connection: 100,000 by default, and at least
    /// 1,150. With `None` there is no limit, and no slowing down on a congested path.
    #[track_caller]
    pub fn bandwidth(mut self, bytes_per_second: Option<u32>) -> Self {
        if let Some(bytes) = bytes_per_second {
            assert!(
                bytes as usize >= MAX_PACKET_BYTES,
                "a bandwidth of {bytes} bytes a second is too small for one packet: give at least \
                 {MAX_PACKET_BYTES}, or `None` for no limit"
            );
        }
        self.setup.bandwidth = bytes_per_second;
        self
    }

    /// How long a connection may be silent: 20 s by default.
    #[track_caller]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        assert!(
            timeout >= Duration::from_millis(200),
            "a timeout of {timeout:?} would end healthy connections, which speak every 100 ms: give at least 200 ms"
        );
        self.setup.timeout = timeout;
        self
    }

    /// What the other end of a connection may cost this one, in place of the defaults.
    ///
    /// ```
    /// # use netcore::prelude::*;
    /// let game = Game::new("duel").limits(Limits::new().connections(16).local_players(1));
    /// ```
    pub fn limits(mut self, limits: Limits) -> Self {
        self.setup.limits = limits;
        self
    }

    /// How many calls of one unreliable multicast an object may send in a frame: 2 by default.
    #[track_caller]
    pub fn multicast_cap(mut self, calls: u32) -> Self {
        assert!(
            calls > 0,
            "a multicast_cap of 0 would send no unreliable multicast: give at least 1"
        );
        self.setup.multicast_cap = calls;
        self
    }

    /// How many threads write a server's packets, the one that calls `send` included: 1 by default,
    /// and at most 256. The bytes are the same for any number.
    ///
    /// It pays from about a hundred busy connections on. A connection that is over its budget is
    /// still ranked on the calling thread, as scores may run game code.
    #[cfg(feature = "rayon")]
    #[track_caller]
    pub fn send_threads(mut self, count: usize) -> Self {
        assert!(
            (1..=256).contains(&count),
            "send_threads of {count} is out of range: give from 1 to 256"
        );
        self.setup.send_threads = count;
        self
    }

    /// How long an actor stays on a client after it stops being relevant: 5 s by default.
    pub fn relevancy_grace(mut self, grace: Duration) -> Self {
        self.setup.set_relevancy_grace(grace);
        self
    }

    /// With `false`, distance never makes an actor irrelevant.
    pub fn distance_culling(mut self, on: bool) -> Self {
        self.setup.set_distance_culling(on);
        self
    }

    /// The distances by which a saturated connection prefers what its player looks at.
    pub fn view_distances(mut self, distances: ViewDistances) -> Self {
        self.setup.set_view_distances(distances);
        self
    }

    /// Lets players join from any web page, on the same port and by the same join URL as others. A
    /// server needs the `browser` feature for it, and fails to start without.
    ///
    /// ```
    /// # use netcore::prelude::*;
    /// # #[cfg(feature = "browser")] {
    /// let server = GameInstance::dedicated(Game::new("duel").allow_browsers(), "127.0.0.1:0");
    /// println!("https://example.org/play#{}", server.unwrap().join_url().unwrap());
    /// # }
    /// ```
    pub fn allow_browsers(mut self) -> Self {
        self.browsers = Some(Origins::Any);
        self
    }

    /// As [`Game::allow_browsers`], for the pages of these origins alone, such as
    /// `"https://example.org"`. It keeps out other sites, but no program that lies about its origin.
    ///
    /// # Panics
    /// If one is not `http://` or `https://`, a host and maybe a port.
    #[track_caller]
    pub fn allow_browsers_from(mut self, origins: impl IntoIterator<Item: AsRef<str>>) -> Self {
        self.browsers = Some(Origins::only(origins));
        self
    }

    /// Adds a node of the game's own to the replication graph. Nodes are asked in this order.
    pub fn graph_node(mut self, node: impl GraphNode) -> Self {
        self.setup.add_graph_node(Arc::new(node));
        self
    }

    /// The game's types, with their fields and RPCs.
    pub fn schema(&self) -> Schema {
        self.setup.schema()
    }
}

impl fmt::Debug for Game {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Game")
            .field("name", &self.setup.name)
            .field("version", &self.setup.version)
            .finish_non_exhaustive()
    }
}
