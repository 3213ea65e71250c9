//! `NetRef` and `NetId` in fields and arguments, and the ways to reach actors.

use std::collections::HashSet;

use netcore::prelude::*;
use netcore::sim::Link;
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::probe::*;

#[derive(Replicate, Default)]
struct Pointer {
    #[replicated]
    uses: u8,
    pointed_at: Vec<Option<String>>,
}

impl Actor for Pointer {}

#[rpcs]
impl Pointer {
    #[rpc(server, reliable, any_client)]
    fn point(&mut self, ctx: &mut Ctx<Self>, target: NetRef<Probe>) {
        self.pointed_at.push(ctx.get(target).map(|target| target.name.clone()));
    }
}

#[test]
fn two_new_actors_that_refer_to_each_other_both_resolve() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let a = sim.server().spawn(probe("a"));
        let b = sim.server().spawn(Probe { friend: Some(a), ..probe("b") });
        sim.server().get_mut(a).unwrap().friend = Some(b);
        sim.settle();
        let seen = events(sim.client(client));
        assert_eq!(seen, ["a sees b", "a begins", "b sees a", "b begins"]);
    });
}

#[test]
fn a_notify_runs_again_when_the_target_arrives() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game(), link, seed);
        let private = Spawn::new().settings(ActorSettings::new().only_relevant_to_owner());
        let shy = sim.server().spawn_with(probe("shy"), private);
        sim.server().spawn(Probe { friend: Some(shy), ..probe("fan") });
        sim.settle();
        assert_eq!(events(sim.client(client)), ["fan sees nobody", "fan begins"]);
        sim.server().configure(shy, ActorSettings::relevant_by_rules);
        sim.settle();
        assert_eq!(events(sim.client(client)), ["shy begins", "fan sees shy"]);
    });
}

#[test]
fn a_field_that_refers_to_a_local_actor_resolves_to_nothing_and_warns_once() {
    on_both_links(|link, seed| {
        let logs = Logs::capture();
        let (mut sim, [client]) = joined(game(), link, seed);
        for _ in 0..2 {
            let local = sim.server().spawn_local(probe("local"));
            sim.client(client).spawn_local(probe("decoy"));
            events(sim.client(client));
            sim.server().spawn(Probe { friend: Some(local), ..probe("fan") });
            sim.settle();
            assert_eq!(events(sim.client(client)), ["fan sees nobody", "fan begins"]);
        }
        logs.assert_once(&["friend", "Probe"]);
    });
}

#[test]
fn an_argument_means_the_same_actor_or_none() {
    on_both_links(|link, seed| {
        let (mut sim, [client]) = joined(game().actor::<Pointer>(), link, seed);
        let pointer = sim.server().spawn(Pointer::default());
        let [kept, gone] = ["kept", "gone"].map(|name| placed(&mut sim, &[], probe(name)));
        sim.server().destroy(gone);
        sim.settle();
        placed(&mut sim, &[], probe("heir"));
        let clients_own = sim.client(client).spawn_local(probe("client's"));
        for target in [kept, gone, clients_own, pointer.id().cast()] {
            sim.client(client).rpc(pointer).point(target);
        }
        sim.settle();
        let pointed_at = &sim.server().get(pointer).unwrap().pointed_at;
        assert_eq!(*pointed_at, [Some("kept".into()), None, None, None]);
    });
}

#[test]
fn a_reference_of_another_type_resolves_to_nothing() {
    let mut instance = GameInstance::standalone(game().actor::<Pointer>());
    let world = instance.world();
    let actor = world.spawn(probe("a"));
    let pointer = world.spawn(Pointer::default());
    let wrong = pointer.id().cast::<Probe>();
    assert!(world.get(wrong).is_none() && world.get_mut(wrong).is_none());
    assert!(world.get_pair_mut(actor, wrong).is_none());
    assert_eq!(world.rpc(wrong).ask(1), Dispatch::Dropped(DropReason::WrongType));
    assert_eq!(world.type_of(wrong).unwrap().name(), "Pointer");
    assert_eq!(HashSet::from([actor, actor.id().cast(), wrong]).len(), 2);

    world.destroy(pointer.id());
    assert!(!world.actors().any(|id| id == pointer.id()));
}

#[test]
fn writes_through_iter_mut_and_pairs_are_sent() {
    let (mut sim, [client]) = joined(game().actor::<Pointer>(), Link::perfect(), 0);
    let pointer = sim.server().spawn(Pointer::default());
    let [a, b] = ["a", "b"].map(|name| placed(&mut sim, &[client], probe(name)));
    for (_, mut actor) in sim.server().iter_mut::<Probe>() {
        actor.value = 1;
    }
    sim.settle();
    assert_eq!(events(sim.client(client)), ["a value 0 to 1", "b value 0 to 1"]);

    assert!(sim.server().get_pair_mut(a, a).is_none());
    let (mut first, mut second) = sim.server().get_pair_mut(a, b).unwrap();
    first.value = 2;
    second.value = 3;
    sim.settle();
    assert_eq!(events(sim.client(client)), ["a value 1 to 2", "b value 1 to 3"]);

    let (mut first, mut second) = sim.server().get_pair_mut(b, pointer).unwrap();
    *first.value_mut() += 1;
    second.set_uses(1);
    sim.settle();
    assert_eq!(events(sim.client(client)), ["b value 3 to 4"]);
    assert_eq!(sim.client(client).get(pointer).unwrap().uses, 1);
}
