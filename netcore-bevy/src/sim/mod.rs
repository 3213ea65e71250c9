//! Test apps against each other in `cargo test`, with no window, socket or waiting.
//!
//! ```
//! use bevy_app::App;
//! use netcore::Game;
//! use netcore::sim::Link;
//! use netcore_bevy::sim::AppSim;
//!
//! let mut sim = AppSim::new(Game::new("empty"), 1);
//! sim.dedicated(App::new());
//! let client = sim.connect(App::new(), Link::perfect().loss(0.2));
//! sim.run_until(|sim| sim.instance(client).is_connected());
//! ```

mod network;

use std::fmt;
use std::time::Duration;

use bevy_app::App;
use bevy_ecs::entity::Entity;
use bevy_state::app::StatesPlugin;
use bevy_time::{TimePlugin, TimeUpdateStrategy};
use netcore::sim::{Link, Sim};
use netcore::transport::{Network, StartError};
use netcore::{Game, GameInstance, NetId};

use self::network::InMemory;
use crate::entities::NetEntities;
use crate::instance::{Instances, Running};
use crate::plugin::NetPlugin;

const PORT: u16 = 7777;
const PATIENCE: Duration = Duration::from_secs(60);

/// One of an [`AppSim`]'s apps.
#[derive(Debug, Clone, Copy, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct AppId(usize);

/// Apps that each run a real instance, on a network in memory and on virtual time. The seed decides
/// which packets a link loses.
///
/// An app that lacks `TimePlugin`, `StatesPlugin` or [`NetPlugin`] is given it.
pub struct AppSim {
    game: Game,
    seed: u64,
    now: Duration,
    network: InMemory,
    apps: Vec<App>,
}

impl AppSim {
    /// A simulation without apps.
    pub fn new(game: Game, seed: u64) -> Self {
        Self { game, seed, now: Duration::ZERO, network: InMemory::new(seed), apps: Vec::new() }
    }

    /// Adds an app as the dedicated server.
    ///
    /// # Panics
    /// If there is a server already.
    #[track_caller]
    pub fn dedicated(&mut self, app: App) -> AppId {
        let socket = self.network.bind(PORT);
        self.start(app, socket.and_then(|it| GameInstance::dedicated_over(self.game.clone(), it)))
    }

    /// Adds an app as the server, with a player of its own.
    ///
    /// # Panics
    /// If there is a server already.
    #[track_caller]
    pub fn listen(&mut self, app: App) -> AppId {
        let url = format!("/?listen={PORT}");
        self.start(app, GameInstance::open_over(self.game.clone(), self.network(), &url))
    }

    /// Adds an app as a client, which joins over the next steps.
    pub fn connect(&mut self, app: App, link: Link) -> AppId {
        let instance = GameInstance::open_over(self.game.clone(), self.network(), &self.join_url());
        let client = self.start(app, instance);
        self.instance(client).set_link(link);
        client
    }

    #[track_caller]
    fn start(&mut self, app: App, instance: Result<GameInstance, StartError>) -> AppId {
        let instance = match instance {
            Ok(instance) => instance,
            Err(error) => panic!("the simulation cannot start an app: {error}"),
        };
        let id = self.add(app);
        self.app(id).insert_instance(instance);
        self.instance(id).advance_clock(Duration::ZERO);
        id
    }

    /// Adds an app that starts instances by itself, as from a menu, on [`network`](Self::network).
    pub fn add(&mut self, mut app: App) -> AppId {
        if !app.is_plugin_added::<TimePlugin>() {
            app.add_plugins(TimePlugin);
        }
        if !app.is_plugin_added::<StatesPlugin>() {
            app.add_plugins(StatesPlugin);
        }
        if !app.is_plugin_added::<NetPlugin>() {
            app.add_plugins(NetPlugin::new());
        }
        app.insert_resource(TimeUpdateStrategy::ManualDuration(Sim::FRAME));
        app.finish();
        app.cleanup();
        self.apps.push(app);
        AppId(self.apps.len() - 1)
    }

    /// The network, for [`GameInstance::open_over`]. Only the port of a URL counts on it.
    pub fn network(&self) -> impl Network + Clone + Sync + use<> {
        self.network.clone()
    }

    /// The URL of the server.
    pub fn join_url(&self) -> String {
        format!("127.0.0.1:{PORT}")
    }

    /// Updates each app once, in the order of adding, with a frame of [`Sim::FRAME`].
    pub fn step(&mut self) {
        self.now += Sim::FRAME;
        for app in &mut self.apps {
            if let Some(mut running) = app.world_mut().get_non_send_mut::<Running>() {
                running.instance.advance_clock(Sim::FRAME);
            }
            app.update();
        }
    }

    /// Steps until this much virtual time has passed.
    pub fn run_for(&mut self, duration: Duration) {
        let end = self.now + duration;
        while self.now < end {
            self.step();
        }
    }

    /// Steps until `is_done`.
    ///
    /// # Panics
    /// After a minute of virtual time.
    #[track_caller]
    pub fn run_until(&mut self, mut is_done: impl FnMut(&mut Self) -> bool) {
        let end = self.now + PATIENCE;
        while !is_done(self) {
            assert!(self.now < end, "the condition did not come true in {PATIENCE:?}");
            self.step();
        }
    }

    /// One of the apps.
    pub fn app(&mut self, app: AppId) -> &mut App {
        &mut self.apps[app.0]
    }

    /// An app's instance.
    ///
    /// # Panics
    /// If it has none.
    #[track_caller]
    pub fn instance(&mut self, app: AppId) -> &mut GameInstance {
        match self.app(app).world_mut().get_non_send_mut::<Running>() {
            Some(running) => &mut running.into_inner().instance,
            None => panic!("{app:?} has no instance: give it one with `insert_instance`"),
        }
    }

    /// As [`instance`](Self::instance), to read.
    ///
    /// # Panics
    /// If the app has none.
    #[track_caller]
    pub fn instance_ref(&self, app: AppId) -> &GameInstance {
        match self.apps[app.0].world().get_non_send::<Running>() {
            Some(running) => &running.instance,
            None => panic!("{app:?} has no instance: give it one with `insert_instance`"),
        }
    }

    /// The world of an app's instance.
    ///
    /// # Panics
    /// If it has none.
    #[track_caller]
    pub fn world(&mut self, app: AppId) -> &mut netcore::World {
        self.instance(app).world()
    }

    /// The entity that an app has for an actor or a subobject.
    pub fn entity(&self, app: AppId, object: impl Into<NetId>) -> Option<Entity> {
        self.apps[app.0].world().resource::<NetEntities>().entity(object.into())
    }

    /// The entity that stands for the same thing in `app` as `entity` does in `from`.
    pub fn counterpart(&self, app: AppId, from: AppId, entity: Entity) -> Option<Entity> {
        self.entity(app, self.apps[from.0].world().resource::<NetEntities>().id(entity)?)
    }
}

impl Drop for AppSim {
    fn drop(&mut self) {
        if std::thread::panicking() {
            eprintln!("the simulation had seed {}, and was at {:.3?}", self.seed, self.now);
        }
    }
}

impl fmt::Debug for AppSim {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let Self { seed, now, apps, .. } = self;
        let mut sim = f.debug_struct("AppSim");
        sim.field("seed", seed).field("now", now).field("apps", &apps.len()).finish()
    }
}
