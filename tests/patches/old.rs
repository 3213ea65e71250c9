//! The build that players still have.

use netcore::prelude::*;

use crate::note;

#[derive(NetValue, Default, Clone, Debug, PartialEq)]
pub(crate) struct Stats {
    pub(crate) strength: u8,
    #[net(precision = 0.01)]
    pub(crate) facing: Quat,
    #[net(precision = 0.1)]
    pub(crate) aim: Vec3,
}

#[derive(NetValue, Default, Clone, Debug, PartialEq)]
pub(crate) struct Item {
    pub(crate) kind: u16,
    pub(crate) count: u32,
}

#[derive(NetValue, Default, Clone, Debug, PartialEq)]
pub(crate) enum Quest {
    #[default]
    Idle,
    Fetch {
        item: Item,
        then: Vec<Quest>,
    },
}

#[derive(Replicate, Default)]
pub(crate) struct Hero {
    #[replicated]
    pub(crate) health: u16,
    #[replicated]
    pub(crate) mana: Mana,
    #[replicated]
    pub(crate) name: String,
    #[replicated(notify = on_stats, notify_always)]
    pub(crate) stats: Stats,
    #[replicated(cond = OwnerOnly)]
    pub(crate) gold: u32,
    #[replicated(cond = InitialOnly)]
    pub(crate) born: u8,
    #[replicated]
    pub(crate) held: Item,
    #[replicated]
    pub(crate) bag: NetVec<Item>,
    #[replicated]
    pub(crate) slots: NetMap<String, Item>,
    #[replicated]
    pub(crate) quest: Quest,
    #[replicated]
    pub(crate) hoard: Vec<Item>,
    #[replicated(cond = OwnerOnly)]
    pub(crate) secret: Stats,
    #[replicated]
    pub(crate) tags: NetVec<u8>,
    #[replicated]
    pub(crate) friend: NetId,
}

#[derive(NetValue, Debug, PartialEq)]
pub(crate) struct Mana(pub(crate) u8);

impl Default for Mana {
    fn default() -> Self {
        Self(50)
    }
}

impl Actor for Hero {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Sword::default());
    }
}

#[rpcs]
impl Hero {
    #[rpc(server, reliable)]
    pub(crate) fn pray(&mut self, _words: String) {}

    #[rpc(server, reliable)]
    pub(crate) fn give(&mut self, item: Item, to: u8) {
        _ = (item, to);
    }

    #[rpc(server)]
    pub(crate) fn plan(&mut self, quest: Quest) {
        _ = quest;
    }

    #[rpc(client, reliable)]
    pub(crate) fn found(&mut self, ctx: &mut Ctx<Self>, item: Item) {
        note(ctx, format!("found {} of {} at health {}", item.count, item.kind, self.health));
    }

    #[rpc(multicast, reliable)]
    pub(crate) fn cheer(&mut self, ctx: &mut Ctx<Self>, number: u32) {
        note(ctx, format!("cheer {number}"));
    }

    #[rpc(multicast)]
    pub(crate) fn wave(&mut self, ctx: &mut Ctx<Self>, item: Item) {
        note(ctx, format!("wave {}", item.kind));
    }

    fn on_stats(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, format!("strength {}", self.stats.strength));
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Sword {
    #[replicated]
    pub(crate) edge: u8,
    #[replicated]
    pub(crate) gem: Item,
}

impl Subobject for Sword {}

#[rpcs]
impl Sword {
    #[rpc(multicast, reliable)]
    pub(crate) fn ring(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, "ring".into());
    }
}

/// The new build has no such type.
#[derive(Replicate, Default)]
pub(crate) struct Ghost {}

impl Actor for Ghost {}

pub(crate) fn game() -> Game {
    Game::new("heroes").version("1.0").actor::<Hero>().actor::<Ghost>().subobject::<Sword>()
}
