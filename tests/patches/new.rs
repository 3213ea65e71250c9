//! The patched build. Its types, fields, members and RPCs are added, removed and reordered.

use netcore::prelude::*;

use crate::note;

/// It has lanes in both builds.
#[derive(NetValue, Default, Clone, Debug, PartialEq)]
pub(crate) struct Stats {
    #[net(precision = 0.1)]
    pub(crate) aim: Vec3,
    pub(crate) luck: i32,
    pub(crate) strength: u8,
    #[net(precision = 0.01)]
    pub(crate) facing: Quat,
}

/// It has lanes only in the old build.
#[derive(NetValue, Default, Clone, Debug, PartialEq)]
pub(crate) struct Item {
    pub(crate) kind: u16,
    pub(crate) engraving: String,
    pub(crate) count: u32,
}

impl Item {
    pub(crate) fn of(kind: u16, count: u32) -> Self {
        Self { kind, engraving: "new".into(), count }
    }
}

#[derive(NetValue, Default, Clone, Debug, PartialEq)]
pub(crate) enum Quest {
    #[default]
    Idle,
    Fetch {
        then: Vec<Quest>,
        otherwise: Option<Box<Quest>>,
        item: Item,
    },
}

/// It has over 16 fields, so that they are listed in another way than in the old build.
#[derive(Replicate, Default)]
pub(crate) struct Hero {
    #[replicated]
    pub(crate) shield: u16,
    #[replicated(cond = InitialOnly)]
    pub(crate) born: u8,
    #[replicated]
    pub(crate) tags: NetVec<u8>,
    #[replicated(cond = OwnerOnly)]
    pub(crate) gold: u32,
    #[replicated]
    pub(crate) title: String,
    #[replicated]
    pub(crate) hoard: Vec<Item>,
    #[replicated]
    pub(crate) stats: Stats,
    #[replicated]
    pub(crate) health: u16,
    #[replicated]
    pub(crate) held: Item,
    #[replicated]
    pub(crate) slots: NetMap<String, Item>,
    #[replicated]
    pub(crate) bag: NetVec<Item>,
    #[replicated]
    pub(crate) name: String,
    #[replicated]
    pub(crate) quest: Quest,
    #[replicated(cond = OwnerOnly)]
    pub(crate) secret: Stats,
    #[replicated]
    pub(crate) friend: NetId,
    #[replicated]
    pub(crate) badges: NetVec<u8>,
    #[replicated]
    pub(crate) is_flying: bool,
}

impl Actor for Hero {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Sword::default());
        subobjects.add(Aura::default()).add(Sword::default());
    }
}

#[rpcs]
impl Hero {
    #[rpc(multicast, reliable)]
    pub(crate) fn dance(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, "dance".into());
    }

    #[rpc(multicast)]
    pub(crate) fn wave(&mut self, ctx: &mut Ctx<Self>, item: Item) {
        note(ctx, format!("wave {}", item.kind));
    }

    #[rpc(multicast, reliable)]
    pub(crate) fn cheer(&mut self, ctx: &mut Ctx<Self>, _is_loud: bool, number: u32) {
        note(ctx, format!("cheer {number}"));
    }

    #[rpc(client, reliable)]
    pub(crate) fn found(&mut self, _item: Item) {}

    #[rpc(client, reliable)]
    pub(crate) fn whisper(&mut self) {}

    #[rpc(server)]
    pub(crate) fn plan(&mut self, quest: Quest) {
        self.quest = quest;
    }

    #[rpc(server, reliable, validate)]
    pub(crate) fn give(&mut self, ctx: &mut Ctx<Self>, to: u8, turn: Quat, item: Item) {
        let Item { kind, engraving, count } = item;
        note(ctx, format!("give {count} of {kind} {engraving:?} to {to}, {turn}"));
    }

    fn give_validate(&self, to: &u8, _: &Quat, _: &Item) -> bool {
        *to != 0
    }

    #[rpc(server, reliable)]
    pub(crate) fn fly(&mut self) {}

    #[rpc(server, reliable)]
    pub(crate) fn land(&mut self) {}
}

#[derive(Replicate, Default)]
pub(crate) struct Sword {
    #[replicated]
    pub(crate) gem: Item,
    #[replicated]
    pub(crate) rust: u8,
    #[replicated]
    pub(crate) edge: u8,
}

impl Subobject for Sword {}

#[rpcs]
impl Sword {
    #[rpc(multicast, reliable)]
    pub(crate) fn ring(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, "ring".into());
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Aura {
    #[replicated]
    pub(crate) glow: u8,
}

impl Subobject for Aura {}

/// Its time stamp changes the header of every packet, for the new build alone.
#[derive(Replicate, Default)]
pub(crate) struct Dragon {
    #[replicated]
    pub(crate) at: Interpolated<Vec3>,
}

impl Actor for Dragon {}

#[rpcs]
impl Dragon {
    #[rpc(multicast, reliable)]
    pub(crate) fn roar(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, "roar".into());
    }

    #[rpc(client, reliable)]
    pub(crate) fn purr(&mut self) {}
}

pub(crate) fn game() -> Game {
    let game = Game::new("heroes").version("1.1").actor::<Hero>().actor::<Dragon>();
    game.subobject::<Sword>().subobject::<Aura>()
}
