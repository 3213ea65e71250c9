//! The order of a frame, systems, resources and the change feed.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::probe::*;

#[derive(Replicate, Default)]
struct Clock {
    #[replicated]
    stamp: u32,
    ticks: u32,
}

impl Actor for Clock {
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        self.ticks += 1;
        note(ctx, "tick");
    }

    fn pre_replication(&mut self, ctx: &mut Ctx<Self>) {
        self.stamp = self.ticks;
        note(ctx, "pre_replication");
    }
}

fn clocked() -> Game {
    game()
        .actor::<Clock>()
        .system(Phase::PostTick, |world, _| note(world, "post"))
        .system(Phase::PreTick, |world, _| note(world, "pre 1"))
        .system(Phase::PreTick, |world, _| note(world, "pre 2"))
}

#[test]
fn a_frame_receives_then_ticks_then_sends() {
    let (mut sim, clients @ [client, _]) = joined(clocked(), Link::perfect(), 0);
    let [actor, doomed] = ["a", "doomed"].map(|name| owned(&mut sim, &clients, probe(name)));
    let clock = sim.server().spawn(Clock::default());
    sim.client(client).rpc(actor).hint(2);
    sim.client(client).rpc(actor).ask(1);
    sim.step();
    events(sim.client(client));

    let controller = sim.controller(client);
    let world = sim.server();
    world.destroy(doomed);
    world.rpc(actor).whisper(4);
    world.rpc(actor).tell(3);
    world.possess(controller, actor);
    world.get_mut(actor).unwrap().value = 1;
    world.spawn(probe("new"));
    events(world);
    sim.step();

    assert_eq!(
        events(sim.server()),
        ["a ask 1", "a hint 2", "pre 1", "pre 2", "tick", "post", "pre_replication"]
    );
    let updates = ["a value 0 to 1", "a was SimulatedProxy", "new begins"];
    let calls_and_ends = ["a tell 3", "a whisper 4", "doomed ends Destroyed"];
    let update = ["pre 1", "pre 2", "tick", "post"];
    assert_eq!(events(sim.client(client)), [&updates[..], &calls_and_ends, &update].concat());
    assert_eq!(sim.client(client).get(clock).unwrap().stamp, 2);
}

#[test]
fn an_engine_can_run_the_parts_of_a_frame_itself() {
    let mut instance = GameInstance::standalone(clocked());
    instance.world().spawn(Clock::default());
    instance.receive();
    assert_eq!(events(instance.world()), NOTHING);
    for _ in 0..2 {
        instance.update(Duration::from_millis(7));
        assert_eq!(events(instance.world()), ["pre 1", "pre 2", "tick", "post"]);
    }
    instance.send();
    assert_eq!(events(instance.world()), ["pre_replication"]);
    assert_eq!(instance.world_ref().elapsed(), Duration::from_millis(14));
}

#[derive(Replicate, Default)]
struct Clockmaker {}

impl Actor for Clockmaker {
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        ctx.spawn(Clock::default());
        note(ctx, "make");
    }
}

#[test]
fn types_tick_in_the_order_listed_and_a_new_actor_from_the_next_frame() {
    let mut instance = GameInstance::standalone(game().actor::<Clockmaker>().actor::<Clock>());
    instance.world().spawn(Clockmaker {});
    instance.update(Sim::FRAME);
    instance.update(Sim::FRAME);
    assert_eq!(events(instance.world()), ["make", "make", "tick"]);
}

#[test]
fn on_start_runs_on_every_machine_before_any_join() {
    let game = game()
        .on_join(|world, _| note(world, "join"))
        .on_start(|world| note(world, format!("start {:?}", world.net_mode())));
    let mut sim = Sim::listen(game, 0);
    let client = sim.connect(Link::perfect());
    sim.settle();
    assert_eq!(events(sim.server()), ["start ListenServer", "join", "join"]);
    assert_eq!(events(sim.client(client)), ["start Client"]);
}

#[test]
fn a_resource_is_one_value_of_its_type_on_one_machine() {
    #[derive(Debug, PartialEq)]
    struct Score(u32);

    let (mut sim, [client]) = joined(game(), Link::perfect(), 0);
    let world = sim.server();
    world.insert_resource(Score(1));
    world.insert_resource(Score(2));
    world.resource_mut::<Score>().unwrap().0 += 1;
    let spawned = world.with_resource(|world, score: &mut Score| {
        score.0 += 1;
        world.spawn(Probe { value: score.0, ..probe("a") })
    });
    sim.settle();
    assert_eq!(sim.client(client).get(spawned.unwrap()).unwrap().value, 4);
    assert_eq!(sim.client(client).resource::<Score>(), None);
    assert_eq!(sim.server().remove_resource(), Some(Score(4)));
    assert_eq!(sim.server().with_resource(|_, _: &mut Score| ()), None);
}

#[test]
fn the_feed_tells_each_machine_what_happened_there() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game().change_feed(), link, seed);
        let controller = sim.controller(client).id();
        let expect = |sim: &mut Sim, changes: &[Change]| {
            sim.settle();
            assert_eq!(sim.server().drain_changes(), changes, "on the server");
            assert_eq!(sim.client(client).drain_changes(), changes, "on the client");
        };
        expect(&mut sim, &[Change::Spawned(controller), Change::Joined(controller)]);

        let actor = sim.server().spawn(probe("a"));
        expect(&mut sim, &[Change::Spawned(actor.id())]);
        sim.server().get_mut(actor).unwrap().value = 0;
        expect(&mut sim, &[]);
        sim.server().get_mut(actor).unwrap().value = 1;
        expect(&mut sim, &[Change::Changed(actor.id())]);
        sim.server().set_owner(actor, controller);
        expect(&mut sim, &[Change::Changed(actor.id())]);
        sim.server().destroy(actor);
        expect(&mut sim, &[Change::Removed(actor.id(), EndPlay::Destroyed)]);

        sim.disconnect(client);
        sim.settle();
        let left = DisconnectReason::Left;
        assert_eq!(
            sim.server().drain_changes(),
            [
                Change::Left(controller, left.clone()),
                Change::Removed(controller, EndPlay::Destroyed)
            ]
        );
        assert_eq!(
            sim.client(client).drain_changes(),
            [Change::Removed(controller, EndPlay::Disconnected), Change::Disconnected(left)]
        );
    });
}

#[test]
fn the_feed_reports_writes_to_local_actors() {
    let (mut sim, [client]) = joined(game().change_feed(), Link::perfect(), 0);
    let on_server = sim.server().spawn_local(probe("a"));
    let on_client = sim.client(client).spawn_local(probe("b"));
    sim.settle();
    sim.server().drain_changes();
    sim.client(client).drain_changes();
    sim.server().get_mut(on_server).unwrap().value = 1;
    sim.client(client).get_mut(on_client).unwrap().value = 1;
    sim.settle();
    assert_eq!(sim.server().drain_changes(), [Change::Changed(on_server.id())]);
    assert_eq!(sim.client(client).drain_changes(), [Change::Changed(on_client.id())]);
}

#[test]
fn a_feed_that_nobody_reads_stops_growing_and_says_so() {
    let mut instance = GameInstance::standalone(game().change_feed());
    for _ in 0..1100 {
        instance.world().spawn_local(probe(""));
    }
    for _ in 0..1000 {
        for (_, mut actor) in instance.world().iter_mut::<Probe>() {
            actor.value += 1;
        }
        instance.send();
    }
    let changes = instance.world().drain_changes();
    assert_eq!((changes.len(), changes.last()), ((1 << 20) + 1, Some(&Change::Overflowed)));
}

#[test]
#[should_panic(expected = "add `.change_feed()`")]
fn reading_a_feed_that_is_off_panics_with_the_cure() {
    GameInstance::standalone(game()).world().drain_changes();
}

#[test]
fn a_resource_that_is_inserted_while_it_is_lent_stays() {
    let mut instance = GameInstance::standalone(Game::new("resources"));
    let world = instance.world();
    world.insert_resource("old");
    world.with_resource(|world, _: &mut &str| world.insert_resource("new"));
    assert_eq!(world.resource::<&str>(), Some(&"new"));
}
