//! The game and the app that the tests share.

use std::time::Duration;

use bevy_app::prelude::*;
use bevy_ecs::prelude::*;
use bevy_transform::prelude::*;
use netcore::prelude::*;
use netcore::sim::Link;
use netcore_bevy::prelude::*;
use netcore_bevy::sim::{AppId, AppSim};

#[derive(Replicate, Default)]
pub(crate) struct Chest {
    #[replicated(location)]
    pub(crate) at: Vec3,
    #[replicated]
    pub(crate) gold: u8,
    #[replicated]
    pub(crate) is_open: bool,
}

impl Actor for Chest {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Lid::default());
    }
}

#[rpcs]
impl Chest {
    #[rpc(server, reliable, any_client)]
    pub(crate) fn deposit(&mut self, ctx: &mut Ctx<Self>, gold: u8) {
        self.gold += gold;
        ctx.rpc().clink(gold);
    }

    #[rpc(multicast, reliable)]
    fn clink(&mut self, ctx: &mut Ctx<Self>, gold: u8) {
        ctx.write_message(Clink(gold));
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Lid {
    #[replicated]
    pub(crate) lift: f32,
}

impl Subobject for Lid {}

#[derive(Replicate, Default)]
pub(crate) struct Ship {
    #[replicated(location)]
    pub(crate) movement: Interpolated<Movement>,
}

impl Actor for Ship {
    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        if ctx.is_server() {
            let movement = &mut *self.movement;
            movement.location += movement.velocity * dt.as_secs_f32();
        }
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Buoy {
    #[replicated(location)]
    movement: Interpolated<Movement>,
}

impl Actor for Buoy {}

#[derive(Replicate, Default)]
pub(crate) struct Hero {
    #[replicated(location)]
    body: Interpolated<Character>,
}

impl Actor for Hero {}

impl CharacterMover for Hero {
    fn character(&mut self) -> &mut Interpolated<Character> {
        &mut self.body
    }
}

pub(crate) fn game() -> Game {
    Game::new("chests")
        .actor::<Chest>()
        .subobject::<Lid>()
        .actor::<Ship>()
        .interpolate(|ship: &mut Ship| &mut ship.movement)
        .actor::<Buoy>()
        .interpolate(|buoy: &mut Buoy| &mut buoy.movement)
        .predict::<Hero>()
        .map("Cave", Map::new())
        .map("Reef", Map::new())
        .relevancy_grace(Duration::ZERO)
}

#[derive(Message, Debug, Clone, PartialEq)]
pub(crate) struct Clink(pub(crate) u8);

#[derive(Component, Debug, PartialEq)]
pub(crate) struct Gold(pub(crate) u8);

/// What the app's systems and observers have seen.
#[derive(Resource, Default)]
pub(crate) struct Log(pub(crate) Vec<String>);

pub(crate) fn app() -> App {
    let mut app = App::new();
    app.init_resource::<Log>()
        .add_message::<Clink>()
        .mirror_component(|chest: &Chest| Gold(chest.gold))
        .mirror::<Lid>()
        .add_systems(Update, (log_chests, log_messages).chain())
        .add_observer(log_removal);
    app
}

fn log_chests(
    chests: Query<(Ref<Replica<Chest>>, Ref<Gold>)>,
    mut removed: RemovedComponents<Replica<Chest>>,
    mut log: ResMut<Log>,
) {
    log.0.extend(removed.read().map(|_| "despawned".into()));
    for (chest, gold) in &chests {
        let what = if chest.is_added() { "added" } else { "changed" };
        if chest.is_changed() {
            log.0.push(what.into());
        }
        if gold.is_changed() {
            log.0.push(format!("gold {}", gold.0));
        }
    }
}

fn log_messages(
    mut joins: MessageReader<Joined>,
    mut leaves: MessageReader<Left>,
    mut maps: MessageReader<MapStarted>,
    mut losses: MessageReader<Disconnected>,
    mut clinks: MessageReader<Clink>,
    mut failures: MessageReader<TravelFailed>,
    mut log: ResMut<Log>,
) {
    log.0.extend(losses.read().map(|lost| format!("lost {:?}", lost.reason)));
    log.0.extend(maps.read().map(|map| format!("map {}", map.name)));
    log.0.extend(joins.read().map(|_| "joined".into()));
    log.0.extend(leaves.read().map(|left| format!("left {:?}", left.reason)));
    log.0.extend(clinks.read().map(|clink| format!("clink {}", clink.0)));
    log.0.extend(failures.read().map(|_| "travel failed".into()));
}

fn log_removal(removed: On<Removed>, chests: Query<&Gold>, mut log: ResMut<Log>) {
    if chests.contains(removed.entity) {
        log.0.push(format!("{:?}", removed.reason));
    }
}

pub(crate) fn lossy() -> Link {
    Link::perfect().latency(Duration::from_millis(40)).jitter(Duration::from_millis(20)).loss(0.2)
}

/// A dedicated server and a client that has joined it, both with empty logs.
pub(crate) fn pair() -> (AppSim, AppId, AppId) {
    pair_of(app)
}

pub(crate) fn pair_of(app: impl Fn() -> App) -> (AppSim, AppId, AppId) {
    let mut sim = AppSim::new(game(), 1);
    let server = sim.dedicated(app());
    let client = sim.connect(app(), lossy());
    sim.run_until(|sim| sim.instance(client).is_connected());
    sim.step();
    sim.take_log(server);
    sim.take_log(client);
    (sim, server, client)
}

pub(crate) trait Looking {
    fn settle(&mut self);
    fn take_log(&mut self, app: AppId) -> Vec<String>;
    fn get<C: Component>(&mut self, app: AppId, object: impl Into<NetId>) -> Option<&C>;
    fn transform(&mut self, app: AppId, object: impl Into<NetId>) -> Transform;
    /// That the app has one entity for each object, and no other.
    fn assert_mirrored(&mut self, app: AppId);
}

impl Looking for AppSim {
    fn settle(&mut self) {
        self.run_for(Duration::from_secs(2));
    }

    fn take_log(&mut self, app: AppId) -> Vec<String> {
        std::mem::take(&mut self.app(app).world_mut().resource_mut::<Log>().0)
    }

    fn get<C: Component>(&mut self, app: AppId, object: impl Into<NetId>) -> Option<&C> {
        let entity = self.entity(app, object)?;
        self.app(app).world().get(entity)
    }

    fn transform(&mut self, app: AppId, object: impl Into<NetId>) -> Transform {
        *self.get(app, object).unwrap()
    }

    #[track_caller]
    fn assert_mirrored(&mut self, app: AppId) {
        let mut objects: Vec<_> = self.world(app).objects().collect();
        objects.sort();
        let wanted: Vec<_> = objects.iter().map(|&id| (id, self.entity(app, id))).collect();
        let world = self.app(app).world_mut();
        let mut query = world.query::<(&NetObject, Entity)>();
        let mut found: Vec<_> = query.iter(world).map(|(it, at)| (it.id(), Some(at))).collect();
        found.sort();
        assert_eq!(found, wanted);
    }
}
