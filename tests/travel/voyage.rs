//! The game that these tests play. Everything in it says which visit to a map it is from, and
//! panics where it turns up in another.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};

pub(crate) fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// What has happened on one machine. It is a plain resource, so it outlives maps.
#[derive(Default)]
pub(crate) struct Log(pub(crate) Vec<String>);

pub(crate) fn log(world: &mut World, line: impl Into<String>) {
    if world.resource::<Log>().is_none() {
        world.insert_resource(Log::default());
    }
    world.resource_mut::<Log>().unwrap().0.push(line.into());
}

pub(crate) fn take_log(world: &mut World) -> Vec<String> {
    world.remove_resource::<Log>().unwrap_or_default().0
}

/// How many frames each load takes on this machine.
pub(crate) struct SlowDisk(pub(crate) u32);
/// The map that this machine cannot load.
pub(crate) struct Broken(pub(crate) &'static str);
/// Makes a machine change its actors and make calls in every frame.
pub(crate) struct Busy;
struct FramesLoaded(u32);

fn here(world: &World) -> String {
    world.map_name().unwrap_or("nowhere").to_owned()
}

#[derive(Replicate, Default)]
pub(crate) struct Rock {
    #[replicated]
    pub(crate) map: String,
    #[replicated]
    pub(crate) wear: u32,
}

impl Actor for Rock {
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        assert_eq!(self.map, here(ctx.world()));
        self.wear += u32::from(ctx.is_server() && ctx.world().resource::<Busy>().is_some());
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Sailor {
    #[replicated]
    pub(crate) map: String,
}

impl Actor for Sailor {
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        assert_eq!(self.map, here(ctx.world()));
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, why: EndPlay) {
        let this = ctx.this();
        if ctx.world().is_locally_owned(this) {
            log(ctx.world(), format!("sailor ends: {why:?}"));
        }
    }
}

/// On each controller, so seamless travel carries it.
#[derive(Replicate, Default)]
pub(crate) struct Radio {
    #[replicated]
    pub(crate) maps_seen: NetVec<String>,
    pub(crate) heard: u32,
}

impl Subobject for Radio {
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        let Some(map) = ctx.world().map_name().map(str::to_owned) else { return };
        if ctx.world().resource::<Busy>().is_none() {
            return;
        }
        if ctx.is_server() {
            ctx.rpc().down(map.clone());
            ctx.rpc().down_lossy(map);
        } else {
            ctx.rpc().up(map.clone());
            ctx.rpc().up_lossy(map);
        }
    }
}

#[rpcs]
impl Radio {
    #[rpc(server, reliable)]
    fn up(&mut self, ctx: &mut Ctx<Self>, map: String) {
        self.hear(ctx, &map);
    }

    #[rpc(server)]
    fn up_lossy(&mut self, ctx: &mut Ctx<Self>, map: String) {
        self.hear(ctx, &map);
    }

    #[rpc(client, reliable)]
    fn down(&mut self, ctx: &mut Ctx<Self>, map: String) {
        self.hear(ctx, &map);
    }

    #[rpc(client)]
    fn down_lossy(&mut self, ctx: &mut Ctx<Self>, map: String) {
        self.hear(ctx, &map);
    }

    #[rpc(client, reliable)]
    pub(crate) fn tell(&mut self, ctx: &mut Ctx<Self>, text: String) {
        let line = format!("told {text} in {}", here(ctx.world()));
        log(ctx.world(), line);
    }

    #[rpc(server, reliable)]
    pub(crate) fn ask(&mut self, ctx: &mut Ctx<Self>, text: String) {
        let caller = ctx.caller().and_then(|caller| ctx.world().local_index(caller));
        let line = format!("seat {} asked {text} in {}", caller.unwrap(), here(ctx.world()));
        log(ctx.world(), line);
    }
}

impl Radio {
    fn hear(&mut self, ctx: &mut Ctx<Self>, map: &str) {
        assert_eq!(map, here(ctx.world()), "a call of one map ran in another");
        self.heard += 1;
    }
}

/// Turns in the transition map.
#[derive(Replicate, Default)]
pub(crate) struct Spinner {}

impl Actor for Spinner {}

fn load(world: &mut World) -> Loading {
    if world.resource::<Broken>().is_some_and(|broken| Some(broken.0) == world.destination()) {
        return Loading::Failed("a file is missing".into());
    }
    let frames = world.resource::<FramesLoaded>().map_or(0, |frames| frames.0);
    world.insert_map_resource(FramesLoaded(frames + 1));
    let needed = world.resource::<SlowDisk>().map_or(0, |disk| disk.0);
    if frames < needed { Loading::Pending } else { Loading::Done }
}

fn map(name: &'static str, rocks: u32) -> Map {
    Map::new().load(load).level("rocks", move |level| {
        for _ in 0..rocks {
            level.place(Rock { map: name.into(), wear: 0 });
        }
    })
}

/// The maps, with how many rocks each has.
pub(crate) const MAPS: [(&str, u32); 4] = [("Port", 1), ("Reef", 5), ("Île", 3), ("Cove", 0)];

pub(crate) fn game() -> Game {
    let game = MAPS
        .iter()
        .fold(Game::new("voyage"), |game, &(name, rocks)| game.map(name, map(name, rocks)));
    game.actor::<Rock>()
        .actor::<Sailor>()
        .actor::<Spinner>()
        .subobject::<Radio>()
        .transition_map(Map::new().level("screen", |level| _ = level.place(Spinner {})))
        .on_join(|world, controller| {
            let map = here(world);
            let radio = world.subobject::<Radio>(controller);
            let radio = radio.unwrap_or_else(|| world.add_subobject(controller, Radio::default()));
            world.get_mut(radio).unwrap().maps_seen.push(map.clone());
            let sailor = world.spawn(Sailor { map });
            world.possess(controller, sailor);
        })
        .on_leave(|world, controller, reason| {
            let name = world.login_options(controller).and_then(|options| options.get("name"));
            let line = format!("{} left: {reason:?}", name.unwrap_or("someone"));
            log(world, line);
        })
}

pub(crate) fn radio(world: &World) -> NetRef<Radio> {
    world.subobject(world.local_controller().unwrap()).unwrap()
}

pub(crate) fn maps_seen(world: &World) -> Vec<String> {
    world.get(radio(world)).unwrap().maps_seen.to_vec()
}

/// The machine is in the map, with its rocks, a pawn of this map, and no transition left.
#[track_caller]
pub(crate) fn assert_in(world: &World, map: &str) {
    assert_eq!((world.map_name(), world.destination()), (Some(map), None));
    let rocks = MAPS.iter().find(|(name, _)| *name == map).unwrap().1;
    assert_eq!(world.iter::<Rock>().count(), rocks as usize);
    assert_eq!(world.iter::<Spinner>().count(), 0);
    if world.net_mode() != NetMode::DedicatedServer {
        assert_eq!(world.get(world.local_pawn::<Sailor>().unwrap()).unwrap().map, map);
    }
}

/// Steps until `done`, for at most a virtual minute.
#[track_caller]
pub(crate) fn step_until(sim: &mut Sim, mut done: impl FnMut(&mut Sim) -> bool) {
    let deadline = sim.now() + ms(60_000);
    while !done(sim) {
        assert!(sim.now() < deadline, "it never happened");
        sim.step();
    }
}

pub(crate) fn set_busy(sim: &mut Sim, clients: &[ClientId], is_busy: bool) {
    let set = |world: &mut World| {
        if is_busy {
            world.insert_resource(Busy);
        } else {
            world.remove_resource::<Busy>();
        }
    };
    set(sim.server());
    for &client in clients.iter() {
        set(sim.client(client));
    }
}
