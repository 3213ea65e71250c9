//! The game that most of the tests save, and their helpers.

use netcore::prelude::*;
use netcore::snapshot::{Restored, Snapshot};

#[derive(Replicate, Default)]
pub(crate) struct Chest {
    #[replicated(location, precision = 0.5)]
    pub(crate) at: Vec2,
    #[replicated]
    pub(crate) gold: u32,
    #[replicated]
    pub(crate) next: NetRef<Chest>,
    #[replicated]
    pub(crate) far: LastingRef<Chest>,
    #[replicated(cond = Custom)]
    pub(crate) code: u16,
    /// The gold of `next`, and the owner, as `begin_play` found them.
    pub(crate) found: Option<(Option<u32>, Option<NetId>)>,
}

impl Chest {
    pub(crate) fn with(gold: u32) -> Self {
        Self { gold, ..Self::default() }
    }
}

/// What has ended, and why.
#[derive(Default)]
pub(crate) struct Ended(pub(crate) Vec<(u32, EndPlay)>);

impl Actor for Chest {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Lock { turns: 1 });
    }

    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        assert!(self.found.is_none(), "it begins play once");
        self.found = Some((ctx.get(self.next).map(|next| next.gold), ctx.owner(ctx.this())));
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
        if let Some(Ended(ended)) = ctx.resource_mut() {
            ended.push((self.gold, reason));
        }
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Lock {
    #[replicated]
    pub(crate) turns: u8,
}

impl Subobject for Lock {}

#[derive(Replicate, Default)]
pub(crate) struct Item {
    #[replicated]
    pub(crate) name: String,
}

impl Subobject for Item {}

pub(crate) fn item(name: &str) -> Item {
    Item { name: name.into() }
}

pub(crate) fn items(world: &World, parent: impl Into<NetId>) -> Vec<&str> {
    world.subobjects::<Item>(parent).map(|item| &*world.get(item).unwrap().name).collect()
}

pub(crate) fn game() -> Game {
    Game::new("island").actor::<Chest>().subobject::<Item>()
}

pub(crate) fn golds(world: &World) -> Vec<u32> {
    let mut golds: Vec<u32> = world.iter::<Chest>().map(|(_, chest)| chest.gold).collect();
    golds.sort_unstable();
    golds
}

pub(crate) fn with_gold(world: &World, gold: u32) -> NetRef<Chest> {
    world.iter::<Chest>().find(|(_, chest)| chest.gold == gold).unwrap().0
}

pub(crate) fn through_bytes(snapshot: &Snapshot) -> Snapshot {
    Snapshot::from_bytes(&snapshot.to_bytes()).unwrap()
}

/// As it was taken, and as a file has it. The two are restored by different code.
pub(crate) fn both_forms(snapshot: Snapshot) -> [Snapshot; 2] {
    [through_bytes(&snapshot), snapshot]
}

pub(crate) fn json(snapshot: &Snapshot) -> String {
    let mut text = Vec::new();
    snapshot.write_json(&mut text).unwrap();
    String::from_utf8(text).unwrap()
}

pub(crate) fn skipped(restored: &Restored) -> Vec<String> {
    restored.skipped().iter().map(ToString::to_string).collect()
}
