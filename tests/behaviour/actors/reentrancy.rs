//! Callbacks that spawn, destroy and call, on other actors and on their own.

use netcore::prelude::*;
use netcore_test_support::links::on_both_links;

use crate::probe::*;

#[test]
fn an_actor_in_a_callback_is_self_alone() {
    let mut instance = GameInstance::standalone(game());
    let world = instance.world();
    let [a, b] = ["a", "b"].map(|name| world.spawn(probe(name)));
    react(world, "a ask 1", move |ctx| {
        assert!(ctx.get(a).is_none() && ctx.get_mut(a).is_none());
        assert!(ctx.get_pair_mut(a, b).is_none());
        assert_eq!(ctx.refs::<Probe>(), [b]);
        assert_eq!(ctx.iter_mut::<Probe>().count(), 1);
        assert!(ctx.contains(a) && ctx.is_server());
        assert_eq!((ctx.this(), ctx.role()), (a, NetRole::Authority));
        note(ctx, "looked");
    });
    world.rpc(a).ask(1);
    assert_eq!(events(world).last().unwrap(), "looked");
    assert!(world.get(a).is_some());
}

#[test]
fn calls_on_a_busy_actor_run_after_its_callback_and_its_destruction_after_them() {
    let mut instance = GameInstance::standalone(game());
    let world = instance.world();
    let [a, b] = ["a", "b"].map(|name| world.spawn(probe(name)));
    events(world);
    react(world, "a ask 1", move |ctx| {
        ctx.rpc().ask(2);
        ctx.destroy(ctx.this());
        ctx.world().rpc(b).ask(3);
        ctx.world().rpc(a).ask(4);
        ctx.set_owner(ctx.this(), b);
        note(ctx, "returns");
    });
    world.rpc(a).ask(1);
    assert_eq!(
        events(world),
        [
            "a ask 1",
            "b ask 3",
            "returns",
            "a ask 2",
            "a ask 4",
            "a gains owner",
            "a ends Destroyed"
        ]
    );
}

#[test]
fn a_call_back_to_the_caller_waits_for_it() {
    let mut instance = GameInstance::standalone(game());
    let world = instance.world();
    let a = world.spawn(probe("a"));
    events(world);
    react(world, "a ask 1", move |ctx| {
        react(ctx, "b begins", move |ctx| {
            assert_eq!(ctx.world().rpc(a).ask(2), Dispatch::Local);
            ctx.destroy(a);
        });
        ctx.spawn(probe("b"));
        note(ctx, "returns");
    });
    world.rpc(a).ask(1);
    assert_eq!(events(world), ["a ask 1", "b begins", "returns", "a ask 2", "a ends Destroyed"]);
}

#[derive(Replicate, Default)]
struct Countdown {
    runs: u32,
}

impl Actor for Countdown {}

#[rpcs]
impl Countdown {
    #[rpc(server)]
    fn count(&mut self, ctx: &mut Ctx<Self>, left: u32) {
        self.runs += 1;
        if left > 1 {
            ctx.rpc().count(left - 1);
        }
    }
}

#[test]
fn a_long_chain_of_calls_on_self_needs_no_stack() {
    let mut instance = GameInstance::standalone(game().actor::<Countdown>());
    let countdown = instance.world().spawn(Countdown::default());
    instance.world().rpc(countdown).count(100_000);
    assert_eq!(instance.world().get(countdown).unwrap().runs, 100_000);
}

#[test]
fn every_callback_on_a_server_may_spawn_call_and_destroy_its_own_actor() {
    for event in ["a begins", "a gains owner", "a ask 1", "a announce 2", "a ends Destroyed"] {
        on_both_links(|link, seed| {
            let (mut sim, [client]) = joined(game(), link, seed);
            react(sim.server(), event, |ctx| {
                ctx.spawn(probe("child"));
                ctx.rpc().announce(9);
                ctx.destroy(ctx.this());
                ctx.destroy(ctx.this());
            });
            let actor = sim.server().spawn(probe("a"));
            let controller = sim.controller(client);
            sim.server().possess(controller, actor);
            sim.settle();
            sim.client(client).rpc(actor).ask(1);
            sim.settle();
            sim.server().rpc(actor).announce(2);
            sim.server().destroy(actor);
            sim.settle();

            for events in [events(sim.server()), events(sim.client(client))] {
                let place = |wanted: &str| {
                    assert_eq!(events.iter().filter(|e| *e == wanted).count(), 1, "{events:?}");
                    events.iter().position(|event| event == wanted)
                };
                assert!(place("a begins") < place("a announce 9"));
                assert!(place("a begins") < place("a ends Destroyed"));
                place("child begins");
            }
            assert_eq!(sim.server().pawn_of(controller), None);
            sim.assert_converged();
        });
    }
}

#[test]
fn every_callback_on_a_client_may_spawn_destroy_and_call() {
    let callbacks =
        ["a value 0 to 1", "a begins", "a was SimulatedProxy", "a tell 1", "a ends Destroyed"];
    for event in callbacks {
        on_both_links(|link, seed| {
            let (mut sim, [client]) = joined(game(), link, seed);
            let mailbox = owned(&mut sim, &[client], probe("mailbox"));
            let old = sim.client(client).spawn_local(probe("old"));
            react(sim.client(client), event, move |ctx| {
                ctx.destroy(old);
                for _ in 0..20 {
                    ctx.spawn_local(probe("spark"));
                }
                ctx.destroy(ctx.this());
                ctx.rpc().flash(5);
                ctx.world().rpc(mailbox).ask(7);
            });
            let actor = sim.server().spawn(Probe { value: 1, ..probe("a") });
            sim.settle();
            let controller = sim.controller(client);
            sim.server().possess(controller, actor);
            sim.server().rpc(actor).tell(1);
            sim.settle();
            assert!(sim.client(client).contains(actor));
            sim.server().destroy(actor);
            sim.settle();

            assert_eq!(numbers(sim.server(), mailbox), [7], "in {event}");
            assert_eq!(sim.client(client).iter::<Probe>().count(), 21);
            assert!(events(sim.client(client)).contains(&"a flash 5".into()));
            sim.assert_converged();
        });
    }
}

#[derive(Replicate, Default)]
struct Part {
    name: &'static str,
}

impl Subobject for Part {
    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        note(ctx, format!("{} begins", self.name));
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, _: EndPlay) {
        note(ctx, format!("{} ends", self.name));
        if self.name == "fuse" {
            ctx.destroy(ctx.actor_of(ctx.this()).unwrap());
        }
    }
}

#[test]
fn whatever_began_play_ends_it_once_even_if_an_end_play_interferes() {
    let mut instance = GameInstance::standalone(game().subobject::<Part>());
    let world = instance.world();
    let bomb = world.spawn(probe("bomb"));
    let fuse = world.add_subobject(bomb, Part { name: "fuse" });
    world.add_subobject(fuse, Part { name: "spark" });
    react(world, "bomb ends Destroyed", |ctx| {
        ctx.add_subobject(ctx.this(), Part { name: "smoke" });
    });
    world.destroy(fuse);

    let events = events(world);
    for name in ["bomb", "fuse", "spark", "smoke"] {
        let count =
            |what| events.iter().filter(|e| e.starts_with(&format!("{name} {what}"))).count();
        assert_eq!(count("ends"), count("begins"), "{events:?}");
    }
    assert!(!world.contains(bomb));
}
