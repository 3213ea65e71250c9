//! RPCs of traits, flattened structs and generic types, in a replay and in the inspector.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore::snapshot::Snapshot;
use netcore_tests::village::{get, inspector, while_running};

use crate::tape::{Taping, dump, play};

#[derive(Default)]
struct Heard(Vec<String>);

fn hear(world: &mut World, line: String) {
    let mut heard = world.remove_resource::<Heard>().unwrap_or_default();
    heard.0.push(line);
    world.insert_resource(heard);
}

#[rpcs]
trait Ringing {
    #[rpc(server, reliable, any_client)]
    fn pull(&mut self, ctx: &mut Ctx<Self>, times: u8) -> u8 {
        ctx.rpc().ring(times);
        times + 1
    }

    #[rpc(multicast, reliable, channel = "bells")]
    fn ring(&mut self, ctx: &mut Ctx<Self>, times: u8) {
        hear(ctx.world(), format!("ring {times}"));
    }
}

#[derive(Replicate, Default)]
struct Rope {}

#[rpcs]
impl Rope {
    #[rpc(multicast, reliable)]
    fn creak(&mut self, ctx: &mut Ctx<Self>) {
        hear(ctx.world(), "creak".into());
    }
}

#[derive(Replicate, Default)]
struct Tower<T: NetValue> {
    #[replicated(flatten)]
    rope: Rope,
    #[replicated]
    flag: Option<T>,
    #[replicated]
    neighbour: NetRef<dyn Ringing>,
}

impl<T: NetValue + Default> Actor for Tower<T> {}

impl<T: NetValue> Ringing for Tower<T> {}

#[rpcs]
impl<T: NetValue> Tower<T> {
    #[rpc(multicast, reliable)]
    fn hoist(&mut self, ctx: &mut Ctx<Self>, _flag: T) {
        hear(ctx.world(), format!("hoist {}", size_of::<T>()));
    }
}

fn game() -> Game {
    let game = Game::new("towers").actor::<Tower<u8>>().actor::<Tower<u32>>();
    game.implements::<Tower<u8>, dyn Ringing>().implements::<Tower<u32>, dyn Ringing>()
}

/// Calls an RPC of each kind, one after the other.
fn ring_the_bells(sim: &mut Sim) -> NetRef<Tower<u32>> {
    let client = sim.connect(Link::perfect().loss(0.1));
    let small = sim.server().spawn(Tower::<u8>::default());
    let large = sim.server().spawn(Tower::<u32> { neighbour: small.upcast(), ..Tower::default() });
    sim.settle();
    let mut reply = sim.client(client).rpc_as::<dyn Ringing>(small).pull(3);
    sim.settle();
    assert_eq!(reply.try_take(), Some(Ok(4)));
    sim.server().rpc_as::<Rope>(large).creak();
    sim.server().rpc(large).hoist(7);
    sim.settle();
    large
}

#[test]
fn their_multicasts_are_recorded_and_played() {
    let mut sim = Sim::dedicated(game(), 1);
    let taping = Taping::start(sim.server());
    let large = ring_the_bells(&mut sim);
    let bytes = taping.finish();

    let mut playback = play(game(), &bytes);
    while playback.step().unwrap() {}
    assert_eq!(playback.skipped(), []);
    let world = playback.world_ref();
    assert_eq!(world.resource::<Heard>().unwrap().0, ["ring 3", "creak", "hoist 4"]);
    assert!(world.get(world.get(large).unwrap().neighbour).is_some());

    let json = dump(&bytes).unwrap().concat();
    for name in ["Ringing::ring", "rope.creak", "Tower<u32>"] {
        assert!(json.contains(name), "{name} is not in {json}");
    }
}

#[test]
fn restored_actors_answer_them_and_a_replay_has_that_also_after_a_seek() {
    let mut yesterday = Sim::dedicated(game(), 1);
    let saved = ring_the_bells(&mut yesterday);
    let save = yesterday.server().snapshot_world().unwrap().to_bytes();

    let mut sim = Sim::dedicated(game(), 2);
    let taping = Taping::start(sim.server());
    let client = sim.connect(Link::perfect().loss(0.1));
    let restored = sim.server().restore(&Snapshot::from_bytes(&save).unwrap()).unwrap();
    let large = restored.get(saved).unwrap();
    sim.settle();
    let before_the_call = sim.now();
    sim.run_for(Duration::from_secs(1));
    let small = sim.client(client).get(large).unwrap().neighbour;
    let mut reply = sim.client(client).rpc(small).pull(5);
    sim.settle();
    assert_eq!(reply.try_take(), Some(Ok(6)));

    let mut playback = play(game(), &taping.finish());
    while playback.step().unwrap() {}
    playback.seek(before_the_call).unwrap();
    assert_eq!(playback.world().get(large).unwrap().neighbour, small);
    assert_eq!(playback.world().implementors::<dyn Ringing>().len(), 2);
    while playback.step().unwrap() {}
    assert_eq!(playback.world().resource::<Heard>().unwrap().0, ["ring 5", "ring 5"]);
}

#[test]
fn a_request_in_a_paused_playback_ends() {
    let mut sim = Sim::dedicated(game(), 1);
    let taping = Taping::start(sim.server());
    let large = ring_the_bells(&mut sim);
    let mut playback = play(game(), &taping.finish());
    playback.seek(Duration::MAX).unwrap();
    playback.set_paused(true);

    let mut reply = playback.world().rpc_as::<dyn Ringing>(large).pull(1);
    playback.tick(Sim::FRAME).unwrap();
    assert_eq!(reply.try_take(), Some(Err(CallError::Disconnected)));
}

#[test]
fn the_inspector_counts_them_by_name() {
    let mut sim = Sim::dedicated(game(), 1);
    let inspector = inspector();
    let address = inspector.local_addr();
    sim.set_inspector(inspector);
    ring_the_bells(&mut sim);
    sim.run_for(Duration::from_secs(2));
    let metrics = while_running(|| sim.step(), || get(address, "/metrics")).body;
    for labels in [
        r#"type="Tower<u8>",rpc="Ringing::pull",direction="received""#,
        r#"type="Tower<u8>",rpc="Ringing::ring",direction="sent""#,
        r#"type="Tower<u32>",rpc="rope.creak",direction="sent""#,
        r#"type="Tower<u32>",rpc="hoist",direction="sent""#,
    ] {
        let line = format!("netcore_rpc_calls_total{{{labels}}} 1\n");
        assert!(metrics.contains(&line), "{line} is not in {metrics}");
    }
}
