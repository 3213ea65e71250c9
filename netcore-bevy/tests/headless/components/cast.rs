//! The components, and a server with two clients on lossy links.

use std::cell::RefCell;
use std::io::Write;
use std::ops::{Deref, DerefMut};
use std::sync::Once;
use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_math::Vec3;
use netcore::{ActorSettings, Game};
use netcore_bevy::prelude::*;
use netcore_bevy::sim::{AppId, AppSim};

use crate::cast::{Looking, lossy};

#[derive(Component, NetComponent, Debug, Clone, Copy, PartialEq)]
pub(super) struct Health(pub(super) u16);

#[derive(Component, NetComponent, Debug, Clone, Copy, PartialEq)]
pub(super) struct Burning;

#[derive(Component, NetComponent, Debug, Clone, PartialEq, Default)]
pub(super) struct Weapon {
    #[replicated(precision = 0.5)]
    pub(super) aim: Vec3,
    #[replicated(cond = OwnerOnly)]
    pub(super) ammo: u8,
    #[replicated(skip)]
    pub(super) flashes: u32,
}

#[derive(Component, NetComponent, Debug, Clone, Copy, PartialEq)]
#[replicated(cond = OwnerOnly)]
pub(super) struct Secret(pub(super) u32);

#[derive(Component, NetComponent, Debug, Clone, Copy, PartialEq)]
pub(super) struct Chasing(pub(super) Option<Entity>);

/// What the observers of one app have seen.
#[derive(Resource, Default)]
pub(super) struct Seen(pub(super) Vec<String>);

pub(super) fn game() -> Game {
    Game::new("components").components().relevancy_grace(Duration::ZERO)
}

pub(super) fn sees(distance: f32) -> NetSettings {
    NetSettings(ActorSettings::new().cull_distance(distance))
}

pub(super) struct Match {
    sim: AppSim,
    pub(super) server: AppId,
    pub(super) ann: AppId,
    pub(super) bob: AppId,
}

impl Match {
    pub(super) fn new() -> Self {
        Self::of(game(), 1, |_| {})
    }

    pub(super) fn of(game: Game, seed: u64, build: impl Fn(&mut App)) -> Self {
        capture_warnings();
        let app = || {
            let mut app = App::new();
            build(app.init_resource::<Seen>());
            app
        };
        let mut sim = AppSim::new(game, seed);
        let server = sim.dedicated(app());
        let [ann, bob] = [(); 2].map(|()| sim.connect(app(), lossy()));
        sim.run_until(|sim| [ann, bob].iter().all(|&client| sim.instance(client).is_connected()));
        sim.settle();
        Self { sim, server, ann, bob }
    }

    pub(super) fn ecs(&mut self, app: AppId) -> &mut World {
        self.sim.app(app).world_mut()
    }

    pub(super) fn spawn(&mut self, bundle: impl Bundle) -> Entity {
        self.ecs(self.server).spawn((Replicated, bundle)).id()
    }

    pub(super) fn original(&mut self, entity: Entity) -> EntityWorldMut<'_> {
        self.ecs(self.server).entity_mut(entity)
    }

    /// A client's player, on the server.
    pub(super) fn player(&mut self, client: AppId) -> Entity {
        let controller = self.sim.world(client).local_controller().unwrap();
        self.sim.entity(self.server, controller).unwrap()
    }

    pub(super) fn copy(&self, client: AppId, original: Entity) -> Option<Entity> {
        self.sim.counterpart(client, self.server, original)
    }

    /// A component of an app's counterpart to a server's entity.
    pub(super) fn read<C: Component + Clone>(&mut self, app: AppId, original: Entity) -> Option<C> {
        let copy = self.copy(app, original)?;
        self.ecs(app).get(copy).cloned()
    }

    pub(super) fn count<C: Component>(&mut self, app: AppId) -> usize {
        let world = self.ecs(app);
        world.query::<&C>().iter(world).count()
    }

    pub(super) fn command(&mut self, app: AppId, queue: impl FnOnce(&mut Commands)) {
        queue(&mut self.ecs(app).commands());
        self.ecs(app).flush();
    }

    pub(super) fn take_seen(&mut self, app: AppId) -> Vec<String> {
        std::mem::take(&mut self.ecs(app).resource_mut::<Seen>().0)
    }
}

impl Deref for Match {
    type Target = AppSim;

    fn deref(&self) -> &AppSim {
        &self.sim
    }
}

impl DerefMut for Match {
    fn deref_mut(&mut self) -> &mut AppSim {
        &mut self.sim
    }
}

thread_local! {
    static WARNINGS: RefCell<Vec<u8>> = const { RefCell::new(Vec::new()) };
}

struct ThreadLog;

impl Write for ThreadLog {
    fn write(&mut self, bytes: &[u8]) -> std::io::Result<usize> {
        WARNINGS.with_borrow_mut(|log| log.write(bytes))
    }

    fn flush(&mut self) -> std::io::Result<()> {
        Ok(())
    }
}

fn capture_warnings() {
    static INSTALLED: Once = Once::new();
    INSTALLED.call_once(|| {
        let subscriber = tracing_subscriber::fmt().with_max_level(tracing::Level::WARN);
        subscriber.with_writer(|| ThreadLog).init();
    });
    WARNINGS.take();
}

/// That this thread has logged one warning for each of `wanted` since the last call, and no other.
#[track_caller]
pub(super) fn assert_warned(wanted: &[&str]) {
    let log = String::from_utf8(WARNINGS.take()).unwrap();
    assert_eq!(log.lines().count(), wanted.len(), "{log}");
    assert!(wanted.iter().all(|part| log.contains(part)), "{log}");
}
