//! Snapshots that are taken and restored while an object's callback runs.

use std::time::Duration;

use netcore::prelude::*;
use netcore::snapshot::{Snapshot, SnapshotError, SpreadSnapshot};

use crate::island::{Chest, Item, game, golds, item, items};

type Script = fn(&mut Altar, &mut Ctx<Altar>);

#[derive(Replicate, Default)]
struct Altar {
    #[replicated]
    prayers: u32,
}

impl Actor for Altar {
    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        if !ctx.is_restored(ctx.this()) {
            ctx.add_subobject(ctx.this(), item("candle"));
        }
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, _: EndPlay) {
        let snapshot = ctx.snapshot_with(self, [ctx.this().id()]).unwrap();
        ctx.insert_resource(snapshot);
    }
}

#[rpcs]
impl Altar {
    #[rpc(server, reliable)]
    fn pray(&mut self, ctx: &mut Ctx<Self>) {
        self.prayers += 1;
        let script = ctx.remove_resource::<Script>().unwrap();
        script(self, ctx);
    }
}

fn pray(world: &mut World, script: Script) {
    world.insert_resource(script);
    let altar = world.single::<Altar>().unwrap();
    world.rpc(altar).pray();
    assert!(world.resource::<Script>().is_none(), "the script has run");
}

fn assert_busy<T: std::fmt::Debug>(outcome: Result<T, SnapshotError>) {
    let error = outcome.unwrap_err();
    assert!(matches!(&error, SnapshotError::Busy { object } if object.starts_with("Altar#")));
}

fn shrine() -> GameInstance {
    let game = game().actor::<Altar>().level("shrine", |level| _ = level.place(Altar::default()));
    GameInstance::standalone(game)
}

#[test]
fn a_snapshot_has_the_callbacks_own_object_or_is_refused() {
    let mut instance = shrine();
    let world = instance.world();
    pray(world, |altar, ctx| {
        let chest = ctx.spawn(Chest::with(1));
        let candle = ctx.single::<Item>().unwrap();
        assert_busy(ctx.snapshot([chest.id(), ctx.this().id()]));
        assert_busy(ctx.snapshot([candle.id()]));
        assert_busy(ctx.snapshot_world());
        assert_busy(ctx.snapshot_level("shrine"));
        assert_eq!(ctx.snapshot([chest.id()]).unwrap().actors().count(), 1);
        let snapshot = ctx.snapshot_world_with(altar).unwrap();
        ctx.insert_resource(snapshot);
    });
    let snapshot = world.remove_resource::<Snapshot>().unwrap();
    let mut second = shrine();
    let world = second.world();
    world.restore(&snapshot).unwrap();
    assert_eq!(world.get(world.single::<Altar>().unwrap()).unwrap().prayers, 1);
    assert_eq!(golds(world), [1]);
}

#[test]
fn a_restore_that_would_overwrite_the_callbacks_object_changes_nothing() {
    let mut instance = shrine();
    let world = instance.world();
    let chest = world.spawn(Chest::with(1));
    let snapshots = [world.snapshot_world().unwrap(), world.snapshot([chest.id()]).unwrap()];
    world.insert_resource(snapshots);
    pray(world, |_, ctx| {
        let [of_world, of_chest] = ctx.remove_resource::<[Snapshot; 2]>().unwrap();
        assert_busy(ctx.revert_to(&of_world));
        assert_eq!(golds(ctx), [1]);
        ctx.restore(&of_chest).unwrap();
    });
    assert!(world.contains(chest));
    assert_eq!(golds(world), [1, 1]);
}

#[test]
fn a_spread_snapshot_does_not_finish_with_an_old_copy_of_the_callbacks_object() {
    let mut instance = shrine();
    for _ in 0..50 {
        instance.world().spawn(Chest::default());
    }
    instance.tick(Duration::from_millis(16));
    let world = instance.world();
    let mut spread = SpreadSnapshot::new();
    assert!(spread.step(world, Duration::ZERO).unwrap().is_none());
    world.insert_resource(spread);
    pray(world, |_, ctx| {
        assert_busy(
            ctx.with_resource(|world, it: &mut SpreadSnapshot| it.step(world, Duration::MAX))
                .unwrap(),
        );
    });
    let mut spread = world.remove_resource::<SpreadSnapshot>().unwrap();
    let snapshot = spread.step(world, Duration::MAX).unwrap().unwrap();
    assert!(crate::island::json(&snapshot).contains(r#""prayers":1"#));
}

#[test]
fn an_actor_saves_itself_as_it_ends_and_does_not_add_its_subobjects_twice() {
    let mut instance = GameInstance::standalone(game().actor::<Altar>());
    let world = instance.world();
    let altar = world.spawn(Altar { prayers: 4 });
    world.destroy(altar);
    let snapshot = world.remove_resource::<Snapshot>().unwrap();
    let altar = world.restore(&snapshot).unwrap().get(altar).unwrap();
    assert_eq!(world.get(altar).unwrap().prayers, 4);
    assert_eq!(items(world, altar), ["candle"]);
}
