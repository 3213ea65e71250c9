//! Ownership moves.

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::camp::{Camp, Camper, FRAME, SPEED, game, jittery, ms, spawn_for};

#[test]
fn a_moving_crate_changes_hands_without_a_jump_for_anyone() {
    for seed in 0..4 {
        let logs = Logs::capture();
        let mut camp = Camp::new(jittery(), seed);
        camp.write(|it| it.velocity = Vec2::X * SPEED);
        camp.overwrite(|it| it.velocity = Vec2::X * SPEED);
        camp.sim.client(camp.other).get_mut(camp.camper).unwrap().velocity = Vec2::X * SPEED;
        camp.watch(120);
        let first = camp.sim.controller(camp.owner);
        let second = camp.sim.controller(camp.other);
        for owner in [None, Some(second), Some(first), None, Some(first)] {
            match owner {
                Some(owner) => camp.sim.server().set_owner(camp.camper, owner),
                None => camp.sim.server().clear_owner(camp.camper),
            }
            let step = SPEED * FRAME.as_secs_f32();
            for (machine, moves) in camp.watch(70).iter().enumerate() {
                let steps: Vec<f32> = moves.iter().map(|moved| moved.x / step).collect();
                let is_even = steps.iter().all(|step| (-0.7..2.2).contains(step));
                assert!(is_even, "seed {seed}, to {owner:?}, machine {machine}: {steps:.1?}");
                assert!((steps[69] - 1.0).abs() < 0.25, "it has not gone on: {steps:.1?}");
            }
        }
        logs.assert_silent();
    }
}

#[test]
fn a_former_owners_late_values_are_dropped_and_it_gets_the_servers() {
    on_both_links(|link, seed| {
        let mut camp = Camp::new(link.latency(ms(100)), seed);
        camp.write(|it| (it.emote, it.at.x, it.note) = (1, 1.0, "late".into()));
        camp.sim.step();
        let next = camp.sim.controller(camp.other);
        camp.sim.server().set_owner(camp.camper, next);
        camp.settle();
        camp.sim.run_for(ms(1000));
        assert_eq!(camp.read(|it| (it.emote, it.at.shown().x, it.note.len())), [(0, 0.0, 0); 3]);

        camp.sim.client(camp.other).get_mut(camp.camper).unwrap().emote = 2;
        camp.settle();
        assert_eq!(camp.read(|it| it.emote), [2; 3]);
    });
}

#[test]
fn values_from_an_earlier_spell_of_ownership_are_dropped() {
    on_both_links(|link, seed| {
        let mut camp = Camp::new(link.latency(ms(200)), seed);
        let owner = camp.sim.controller(camp.owner);
        camp.write(|it| it.emote = 1);
        camp.sim.server().clear_owner(camp.camper);
        camp.sim.step();
        camp.sim.server().set_owner(camp.camper, owner);
        camp.settle();
        assert_eq!(camp.read(|it| it.emote), [0; 3]);
    });
}

#[test]
fn the_actor_of_a_player_who_left_keeps_its_values_for_the_next() {
    on_both_links(|link, seed| {
        let mut camp = Camp::on(Sim::dedicated(game(), seed), link);
        camp.write(|it| it.emote = 3);
        camp.settle();
        camp.sim.disconnect(camp.owner);
        camp.owner = camp.sim.connect(link);
        camp.sim.settle();
        let owner = camp.sim.controller(camp.owner);
        camp.sim.server().set_owner(camp.camper, owner);
        camp.settle();
        camp.write(|it| it.emote += 1);
        camp.settle();
        assert_eq!(camp.read(|it| it.emote), [4; 3]);
    });
}

#[test]
fn a_torn_off_copy_goes_on_from_its_owners_value() {
    let logs = Logs::capture();
    let mut camp = Camp::new(jittery(), 1);
    camp.write(|it| it.velocity = Vec2::X * SPEED);
    camp.watch(30);
    camp.write(|it| it.velocity = Vec2::ZERO);
    let [walked, ..] = camp.read(|it| *it.at);
    camp.sim.server().tear_off(camp.camper);
    camp.sim.settle();
    camp.write(|it| it.at.y = 1.0);
    camp.sim.settle();
    let [own, server, _] = camp.read(|it| *it.at.shown());
    assert_eq!((own, server.y), (walked + Vec2::Y, 0.0));
    logs.assert_silent();
}

#[test]
fn nobody_glides_between_the_owners_teleport_and_the_servers() {
    for loses_it in [false, true] {
        let mut camp = Camp::new(jittery(), 1);
        camp.write(|it| it.at.teleport(Vec2::Y * 10.0));
        camp.overwrite(|it| it.at.teleport(Vec2::Y * 20.0));
        if loses_it {
            camp.sim.server().clear_owner(camp.camper);
        }
        let [own, ..] = camp.watch(60);
        assert!(own.iter().all(|moved| [0.0, 10.0].contains(&moved.y)), "{own:?}");
        assert_eq!(camp.read(|it| it.at.shown().y), [20.0; 3]);
    }
}

#[derive(Replicate, Default)]
struct Torch {
    #[replicated(authority = Owner)]
    aim: Interpolated<f32>,
}

impl Subobject for Torch {}

#[test]
fn a_subobject_that_moves_is_decided_by_the_owner_of_its_new_actor() {
    on_both_links(|link, seed| {
        let Camp { mut sim, owner, other, camper } =
            Camp::on(Sim::dedicated(game().subobject::<Torch>(), seed), link);
        let torch = sim.server().add_subobject(camper, Torch::default());
        let stops = [(owner, 1.0), (other, 2.0), (other, 3.0), (owner, 4.0)];
        for (holder, aim) in stops {
            let next = spawn_for(&mut sim, holder, Camper::default());
            sim.server().move_subobject(torch, next).unwrap();
            sim.settle();
            *sim.client(holder).get_mut(torch).unwrap().aim += 1.0;
            sim.settle();
            sim.assert_converged();
            assert_eq!(*sim.server().get(torch).unwrap().aim, aim);
        }
    });
}
