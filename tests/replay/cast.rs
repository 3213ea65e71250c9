//! A game with every kind of value and object.

use std::collections::BTreeMap;
use std::time::Duration;

use netcore::prelude::*;

/// What callbacks have run, as a resource.
#[derive(Default)]
pub(crate) struct Log(Vec<String>);

pub(crate) fn note(world: &mut World, line: String) {
    let mut log = world.remove_resource::<Log>().unwrap_or_default();
    log.0.push(line);
    world.insert_resource(log);
}

pub(crate) fn drain_log(world: &mut World) -> Vec<String> {
    world.remove_resource::<Log>().unwrap_or_default().0
}

#[derive(NetValue, Debug, Default, Clone)]
pub(crate) enum Plan {
    #[default]
    Rest,
    Follow(NetRef<Hero>),
    Then {
        wait: Duration,
        next: Box<Plan>,
    },
}

#[derive(serde::Serialize, serde::Deserialize, Debug, Default)]
pub(crate) struct Foreign(pub(crate) u32, pub(crate) String);

#[derive(Replicate, Debug, Default)]
pub(crate) struct Hero {
    #[replicated(location, precision = 0.25)]
    pub(crate) position: Vec3,
    #[replicated(notify = on_health)]
    pub(crate) health: u16,
    #[replicated]
    pub(crate) name: String,
    #[replicated]
    pub(crate) plan: Plan,
    #[replicated]
    pub(crate) bag: NetVec<i32>,
    #[replicated]
    pub(crate) skills: NetMap<String, u8>,
    #[replicated]
    pub(crate) sundries: (f32, f64, char, i128, u128, Option<bool>, [i8; 2], ()),
    #[replicated]
    pub(crate) marks: BTreeMap<(u8, u8), Vec<u8>>,
    #[replicated(serde)]
    pub(crate) foreign: Foreign,
}

impl Hero {
    fn on_health(&mut self, ctx: &mut Ctx<'_, Self>, old: u16) {
        note(ctx, format!("health {old} to {}", self.health));
    }
}

impl Actor for Hero {
    fn subobjects(parts: &mut StaticSubobjects) {
        parts.add(Gem::default());
    }

    fn begin_play(&mut self, ctx: &mut Ctx<'_, Self>) {
        note(ctx, format!("begin with {}", self.health));
    }

    fn end_play(&mut self, ctx: &mut Ctx<'_, Self>, why: EndPlay) {
        note(ctx, format!("end {why:?}"));
    }
}

#[rpcs]
impl Hero {
    #[rpc(client, reliable)]
    fn whisper(&mut self, ctx: &mut Ctx<'_, Self>, words: String) {
        note(ctx, format!("whisper {words}"));
    }

    #[rpc(multicast, reliable)]
    pub(crate) fn shout(&mut self, ctx: &mut Ctx<'_, Self>, words: String) {
        note(ctx, format!("shout {words} at {}", self.health));
    }

    #[rpc(server, any_client)]
    pub(crate) fn poke(&mut self) {
        self.health += 1;
    }
}

impl Hero {
    pub(crate) fn tell(world: &mut World, hero: NetRef<Self>, words: &str) {
        world.rpc(hero).whisper(words.into());
    }
}

#[derive(Replicate, Debug, Default)]
pub(crate) struct Gem {
    #[replicated]
    pub(crate) carats: u32,
}

impl Subobject for Gem {}

#[rpcs]
impl Gem {
    #[rpc(multicast, reliable)]
    pub(crate) fn sparkle(&mut self, ctx: &mut Ctx<'_, Self>) {
        note(ctx, format!("shout of {} carats", self.carats));
    }
}

#[derive(Replicate, Debug, Default)]
pub(crate) struct Door {
    /// Only its level knows it.
    pub(crate) paint: &'static str,
    #[replicated]
    pub(crate) angle: u8,
}

impl Actor for Door {
    fn subobjects(parts: &mut StaticSubobjects) {
        parts.add(Gem::default());
    }
}

pub(crate) fn types() -> Game {
    Game::new("cast").actor::<Hero>().actor::<Door>().subobject::<Gem>()
}

pub(crate) fn game() -> Game {
    let hall = |level: &mut LevelBuilder<'_>| {
        level.place(Door { paint: "red", angle: 1 });
        level.place_with(Door { paint: "wall", angle: 2 }, ActorSettings::new().replicates(false));
        level.place(Door { paint: "blue", angle: 3 });
    };
    let cellar = |level: &mut LevelBuilder<'_>| _ = level.place(Door { paint: "black", angle: 4 });
    let castle = Map::new().level("hall", hall).streamed_level("cellar", cellar);
    types().map("Castle", castle).map("Crypt", Map::new().level("cellar", cellar))
}

/// The map, and every hero, door and gem with all its values and ties.
pub(crate) fn picture(world: &World) -> Vec<String> {
    fn all<T: Replicate + std::fmt::Debug>(world: &World) -> impl Iterator<Item = String> {
        world.iter::<T>().map(|(id, value)| {
            let ties = (world.owner(id), world.instigator(id), world.attached_to(id));
            format!("{id:?} {value:?} {ties:?} {:?} {}", world.parent(id), world.is_hidden(id))
        })
    }
    let objects = all::<Hero>(world).chain(all::<Door>(world)).chain(all::<Gem>(world));
    let mut lines: Vec<_> = objects.chain(world.map_name().map(String::from)).collect();
    lines.sort();
    lines
}
