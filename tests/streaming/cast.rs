//! Chests with items in them, which write down their callbacks.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

#[derive(Default)]
struct Log(Vec<String>);

fn note(world: &mut World, line: String) {
    match world.resource_mut::<Log>() {
        Some(log) => log.0.push(line),
        None => world.insert_resource(Log(vec![line])),
    }
}

/// What has run on this machine since the last call.
pub(crate) fn take_log(world: &mut World) -> Vec<String> {
    world.resource_mut::<Log>().map(|log| std::mem::take(&mut log.0)).unwrap_or_default()
}

#[derive(Replicate, Default)]
pub(crate) struct Chest {
    #[replicated]
    pub(crate) name: String,
    #[replicated(location)]
    pub(crate) at: Vec2,
    #[replicated]
    pub(crate) gold: u32,
    #[replicated]
    pub(crate) papers: NetVec<u32>,
    #[replicated(notify = on_next)]
    pub(crate) next: Option<NetRef<Chest>>,
    /// Only the code that builds a level sets it.
    pub(crate) is_carved: bool,
}

impl Actor for Chest {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Lid);
    }

    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, format!("{} begins", self.name));
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
        note(ctx, format!("{} ends {reason:?}", self.name));
    }
}

#[rpcs]
impl Chest {
    #[rpc(multicast, reliable)]
    pub(crate) fn creak(&mut self, ctx: &mut Ctx<Self>, number: u32) {
        note(ctx, format!("{} creaks {number} with {}", self.name, self.gold));
    }

    #[rpc(multicast, reliable)]
    pub(crate) fn ring(&mut self, _tune: Vec<u8>) {}

    #[rpc(server, reliable, any_client)]
    pub(crate) fn loot(&mut self, ctx: &mut Ctx<Self>) -> u32 {
        note(ctx, format!("{} is looted", self.name));
        std::mem::take(&mut self.gold)
    }

    #[rpc(server, reliable, any_client)]
    pub(crate) fn collapse(&mut self, ctx: &mut Ctx<Self>) {
        ctx.unload_level("cellar");
    }

    fn on_next(&mut self, ctx: &mut Ctx<Self>) {
        let next = self.next.and_then(|next| ctx.get(next)).map_or("nothing", |next| &next.name);
        let line = format!("{} sees {next}", self.name);
        note(ctx, line);
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Lid;

impl Subobject for Lid {}

#[derive(Replicate, Default)]
pub(crate) struct Item {
    #[replicated]
    pub(crate) name: String,
    #[replicated]
    pub(crate) wear: u32,
    #[replicated(cond = OwnerOnly)]
    pub(crate) secret: u32,
    #[replicated]
    pub(crate) runes: NetVec<u32>,
    /// What a client has written into its own copy.
    pub(crate) scratch: u32,
}

impl Subobject for Item {
    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, format!("{} begins", self.name));
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, _: EndPlay) {
        note(ctx, format!("{} ends", self.name));
    }

    fn parent_changed(&mut self, ctx: &mut Ctx<Self>, old: NetId) {
        assert_ne!(ctx.parent(ctx.this()), Some(old));
        note(ctx, format!("{} moves", self.name));
    }
}

#[rpcs]
impl Item {
    #[rpc(multicast, reliable)]
    pub(crate) fn glow(&mut self, ctx: &mut Ctx<Self>, wear: u32) {
        assert!(self.wear >= wear, "the call ran before its state");
        note(ctx, format!("{} glows {wear}", self.name));
    }

    #[rpc(client, reliable)]
    pub(crate) fn whisper(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, format!("{} whispers", self.name));
    }
}

/// A view target, which gives a client a place.
#[derive(Replicate, Default)]
pub(crate) struct Eye {
    #[replicated(location)]
    pub(crate) at: Vec2,
}

impl Actor for Eye {}

pub(crate) fn chest(name: &str) -> Chest {
    Chest { name: name.into(), ..Chest::default() }
}

pub(crate) fn item(name: &str) -> Item {
    Item { name: name.into(), ..Item::default() }
}

/// Far beyond the default cull distance of the origin.
pub(crate) const FAR: Vec2 = Vec2::new(50_000.0, 0.0);

pub(crate) fn without_levels() -> Game {
    Game::new("vault").actor::<Chest>().actor::<Eye>().subobject::<Item>()
}

/// Its streamed level has the chests `oak` and `elm` at the origin, and `ash` far away.
pub(crate) fn game() -> Game {
    without_levels().streamed_level("cellar", |level| {
        let oak = level.place(Chest { gold: 5, is_carved: true, ..chest("oak") });
        level.place(Chest { next: Some(oak), ..chest("elm") });
        level.place(Chest { at: FAR, ..chest("ash") });
    })
}

pub(crate) fn find(world: &World, name: &str) -> Option<NetRef<Chest>> {
    world.iter::<Chest>().find(|(_, chest)| chest.name == name).map(|(chest, _)| chest)
}

/// A server with one client.
pub(crate) struct Stage {
    pub(crate) sim: Sim,
    pub(crate) client: ClientId,
}

impl Stage {
    pub(crate) fn of(game: Game, link: Link, seed: u64) -> Self {
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        let mut stage = Self { sim, client };
        stage.settle();
        stage
    }

    /// The client has loaded the level, and both logs are empty.
    pub(crate) fn in_cellar(link: Link, seed: u64) -> Self {
        let mut stage = Self::of(game(), link, seed);
        stage.copy().load_level("cellar");
        stage.settle();
        take_log(stage.server());
        stage
    }

    pub(crate) fn server(&mut self) -> &mut World {
        self.sim.server()
    }

    /// The client's world.
    pub(crate) fn copy(&mut self) -> &mut World {
        self.sim.client(self.client)
    }

    /// One of the server's chests.
    pub(crate) fn chest(&self, name: &str) -> NetRef<Chest> {
        find(self.sim.server_ref(), name).unwrap()
    }

    pub(crate) fn spawn_with(&mut self, chest: Chest, settings: ActorSettings) -> NetRef<Chest> {
        self.server().spawn_with(chest, Spawn::new().settings(settings))
    }

    /// Waits until the client has all that it should, and returns what has run there.
    #[track_caller]
    pub(crate) fn settle(&mut self) -> Vec<String> {
        self.sim.settle();
        assert_eq!(self.sim.disconnect_reason(self.client), None);
        self.sim.assert_converged();
        take_log(self.copy())
    }

    /// As `settle`, for callbacks whose order is not given.
    #[track_caller]
    pub(crate) fn settle_sorted(&mut self) -> Vec<String> {
        let mut log = self.settle();
        log.sort();
        log
    }

    /// Has the client look from `at`.
    pub(crate) fn look_from(&mut self, at: Vec2) {
        let controller = self.sim.controller(self.client);
        let world = self.server();
        let eye = world.single::<Eye>().unwrap_or_else(|| world.spawn(Eye::default()));
        world.get_mut(eye).unwrap().at = at;
        world.set_view_target(controller, eye);
    }
}

pub(crate) const NOTHING: [&str; 0] = [];
