//! Reliable calls on a subobject that moves.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::Link;
use netcore_test_support::links::{bad, on_both_links};
use netcore_test_support::logs::Logs;
use netcore_test_support::seeds::seeds;

use crate::cast::{NOTHING, Stage, chest, item, without_levels};
use crate::moves::{Room, private};

/// Makes a call whose packets are lost for as long as `meanwhile` runs. It waits behind a long call, so
/// that later updates come before it.
fn with_a_late_call(room: &mut Room, meanwhile: impl FnOnce(&mut Room)) -> Vec<String> {
    let gem = room.gem;
    room.stage.sim.set_link(room.stage.client, Link::perfect().loss(1.0));
    room.stage.server().get_mut(gem).unwrap().wear = 1;
    let bell = room.stage.server().spawn(chest("bell"));
    room.stage.server().rpc(bell).ring(vec![7; 200_000]);
    room.stage.server().rpc(gem).glow(1);
    room.stage.sim.step();
    meanwhile(room);
    room.stage.sim.step();
    room.stage.sim.set_link(room.stage.client, bad());
    let mut log = room.stage.settle();
    log.retain(|line| line.starts_with("gem") && line != "gem moves");
    log
}

#[test]
fn a_call_runs_although_its_target_moves_out_of_sight_and_shows_no_later_state() {
    for seed in seeds(6) {
        let mut room = Room::with([ActorSettings::new(), private()], Link::perfect(), seed);
        let gem = room.gem;
        let log = with_a_late_call(&mut room, |room| {
            room.stage.server().move_subobject(room.bag, room.elm).unwrap();
            room.stage.server().get_mut(gem).unwrap().name = "hidden".into();
        });
        assert_eq!(log, ["gem glows 1", "gem ends"]);
    }
}

#[test]
fn a_call_runs_although_its_target_moves_and_then_ends_there() {
    type End = fn(&mut World, [NetId; 3]);
    let ends: [End; 4] = [
        |world, [elm, ..]| world.destroy(elm),
        |world, [_, bag, _]| world.destroy(bag),
        |world, [.., gem]| world.set_subobject_condition(gem, Cond::OwnerOnly),
        |world, [elm, ..]| world.configure(elm, |_| private()),
    ];
    for (seed, end) in seeds(6).flat_map(|seed| ends.map(|end| (seed, end))) {
        let mut room = Room::new(Link::perfect(), seed);
        let log = with_a_late_call(&mut room, |room| {
            room.stage.server().move_subobject(room.bag, room.elm).unwrap();
            room.stage.sim.step();
            end(room.stage.server(), [room.elm.id(), room.bag.id(), room.gem.id()]);
        });
        assert_eq!(log, ["gem glows 1", "gem ends"], "seed {seed}");
    }
}

#[test]
fn a_call_on_a_destroyed_subobject_follows_its_parent() {
    on_both_links(|link, seed| {
        let Room { mut stage, elm, bag, gem, .. } = Room::new(link, seed);
        stage.server().get_mut(gem).unwrap().wear = 1;
        stage.server().rpc(gem).glow(1);
        stage.server().destroy(gem);
        stage.server().move_subobject(bag, elm).unwrap();
        assert_eq!(stage.settle(), ["bag moves", "gem glows 1", "gem ends"]);
    });
}

#[test]
fn a_call_in_the_frame_of_a_move_does_not_reveal_the_new_actor() {
    let logs = Logs::capture();
    let Room { mut stage, oak, elm, gem, .. } =
        Room::with([ActorSettings::new(), private()], Link::perfect(), 0);
    let controller = stage.sim.controller(stage.client);
    stage.server().set_owner(oak, controller);
    assert_eq!(stage.settle(), NOTHING);
    stage.server().rpc(gem).whisper();
    stage.server().move_subobject(gem, elm).unwrap();
    assert_eq!(stage.settle(), ["gem ends"]);
    logs.assert_once(&["Item::whisper", "has moved to an actor that is not relevant"]);
}

#[test]
fn every_call_runs_in_order_while_its_target_goes_from_chest_to_chest() {
    for seed in seeds(12) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut stage = Stage::of(without_levels().relevancy_grace(Duration::ZERO), bad(), seed);
        let hidden = stage.spawn_with(chest("ash"), private());
        let mut chests = [(); 3].map(|()| stage.server().spawn(chest("oak")));
        let gem = stage.server().add_subobject(chests[0], item("gem"));
        let mut expected = Vec::new();
        for wear in 1..300 {
            let world = stage.server();
            world.get_mut(gem).unwrap().wear = wear;
            let at = rng.usize(..chests.len());
            match rng.u8(..16) {
                0 => world.move_subobject(gem, hidden).unwrap(),
                1..4 => world.move_subobject(gem, chests[at]).unwrap(),
                4 => {
                    let bag = world.add_subobject(chests[at], item("bag"));
                    world.move_subobject(gem, bag).unwrap();
                }
                5 | 6 if world.actor_of(gem) != Some(chests[at].id()) => {
                    world.destroy(chests[at]);
                    chests[at] = world.spawn(chest("oak"));
                }
                _ => {}
            }
            if rng.u8(..4) == 0 && world.actor_of(gem) != Some(hidden.id()) {
                world.rpc(gem).glow(wear);
                expected.push(format!("gem glows {wear}"));
            }
            stage.sim.step();
        }
        let mut log = stage.settle();
        log.retain(|line| line.contains("glows"));
        assert_eq!(log, expected, "seed {seed}");
    }
}

#[test]
fn a_call_runs_although_its_target_goes_out_of_sight_and_its_old_parent_elsewhere() {
    for seed in seeds(6) {
        let mut room = Room::new(Link::perfect(), seed);
        let safe = room.stage.spawn_with(chest("safe"), private());
        let log = with_a_late_call(&mut room, |room| {
            room.stage.server().move_subobject(room.gem, safe).unwrap();
            room.stage.sim.step();
            room.stage.server().move_subobject(room.bag, room.elm).unwrap();
        });
        assert_eq!(log, ["gem glows 1", "gem ends"], "seed {seed}");
    }
}
