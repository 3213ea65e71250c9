//! The smallest case of each fault that the random games have found.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

use super::cast::{self, Entry, Hero, Part, Value};

/// A client that has a hero with a part.
struct Stage {
    sim: Sim,
    client: ClientId,
    controller: NetRef<PlayerController>,
    hero: NetRef<Hero>,
    part: NetRef<Part>,
}

fn stage(settings: ActorSettings) -> Stage {
    let mut sim = Sim::dedicated(cast::game().relevancy_grace(Duration::ZERO), 0);
    let client = sim.connect(Link::perfect());
    let hero = sim.server().spawn_with(Hero::default(), Spawn::new().settings(settings));
    let part = sim.server().add_subobject(hero, Part::default());
    sim.settle();
    Stage { controller: sim.controller(client), sim, client, hero, part }
}

/// Runs a frame whose packets are all lost.
fn lose_a_frame(sim: &mut Sim, client: ClientId) {
    sim.set_link(client, Link::perfect().loss(1.0));
    sim.step();
    sim.set_link(client, Link::perfect());
}

/// The `score` of its target that each call found on a client.
fn scores_at_calls(sim: &mut Sim, client: ClientId) -> Vec<Value> {
    let score = |entry| match entry {
        Entry::Ran { fields, .. } => fields.into_iter().find(|field| field.name == "score"),
        _ => None,
    };
    cast::take_diary(sim.client(client)).into_iter().filter_map(score).map(|it| it.value).collect()
}

#[test]
fn a_frozen_copy_learns_of_a_change_of_owner_whose_update_was_lost() {
    let Stage { mut sim, client, controller, hero, .. } =
        stage(Hero::settings().keep_out_of_view());
    sim.server().possess(controller, hero);
    sim.settle();
    sim.server().unpossess(controller);
    lose_a_frame(&mut sim, client);
    sim.server().set_hidden(hero, true);
    sim.settle();
    assert_eq!(sim.client(client).role(hero), NetRole::SimulatedProxy);
}

#[test]
fn a_thawing_copy_gets_its_role_together_with_its_state() {
    let Stage { mut sim, client, controller, hero, .. } =
        stage(Hero::settings().keep_out_of_view());
    sim.server().set_hidden(hero, true);
    sim.settle();
    sim.set_link(client, Link::perfect().send_buffer(1));
    sim.server().get_mut(hero).unwrap().name = "x".repeat(5_000);
    sim.server().possess(controller, hero);
    while sim.client(client).role(hero) != NetRole::AutonomousProxy {
        assert!(sim.now() < Duration::from_secs(10), "the role never came");
        sim.step();
    }
    assert_eq!(sim.client(client).get(hero).unwrap().name.len(), 5_000);
}

#[test]
fn a_call_on_a_subobject_finds_its_state_though_the_client_loses_it_next() {
    for cond in [Cond::Never, Cond::InitialOnly] {
        let Stage { mut sim, client, part, .. } = stage(Hero::settings());
        sim.server().get_mut(part).unwrap().score = 7;
        sim.server().rpc(part).shout(0, String::new());
        lose_a_frame(&mut sim, client);
        sim.server().get_mut(part).unwrap().score = 8;
        sim.server().set_subobject_condition(part, cond);
        sim.settle();
        assert_eq!(scores_at_calls(&mut sim, client), [Value::Number(7)]);
    }
}

#[test]
fn a_call_does_not_bring_the_last_state_of_a_subobject_that_was_removed_out_of_view() {
    let Stage { mut sim, client, hero, part, .. } = stage(Hero::settings());
    sim.set_stalled(client, true);
    sim.server().rpc(part).shout(0, String::new());
    sim.step();
    sim.server().set_hidden(hero, true);
    sim.server().get_mut(part).unwrap().score = 8;
    sim.server().destroy(part);
    sim.step();
    sim.server().set_hidden(hero, false);
    sim.step();
    sim.set_stalled(client, false);
    sim.settle();
    assert_eq!(scores_at_calls(&mut sim, client), [Value::Number(0)]);
}

#[test]
fn a_last_call_on_a_subobject_reaches_its_group() {
    let Stage { mut sim, client, controller, hero, .. } = stage(Hero::settings());
    let (world, team) = (sim.server(), Group::new(1));
    let part = world.add_subobject(hero, Part { score: 7, ..Part::default() });
    world.set_subobject_condition(part, Cond::NetGroup);
    world.join_group(part, team);
    world.join_group(controller, team);
    world.rpc(part).shout(0, String::new());
    world.destroy(part);
    sim.settle();
    assert_eq!(scores_at_calls(&mut sim, client), [Value::Number(7)]);
}

#[test]
fn a_subobject_removed_after_a_tear_off_stays_on_the_copy() {
    let Stage { mut sim, client, hero, part, .. } = stage(Hero::settings());
    sim.server().tear_off(hero);
    lose_a_frame(&mut sim, client);
    sim.server().destroy(part);
    sim.settle();
    assert_eq!(sim.client(client).role(part), NetRole::Authority);
}
