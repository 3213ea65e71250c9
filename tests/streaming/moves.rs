//! A subobject moves to another parent.

use std::time::Duration;

use netcore::MoveSubobjectError;
use netcore::prelude::*;
use netcore::sim::Link;
use netcore_test_support::links::{bad, on_both_links};
use netcore_test_support::seeds::seeds;

use crate::cast::{Chest, FAR, Item, Lid, NOTHING, Stage, chest, item, take_log, without_levels};

/// Two chests, and a bag with a gem in the first. The client has heard of them.
pub(crate) struct Room {
    pub(crate) stage: Stage,
    pub(crate) oak: NetRef<Chest>,
    pub(crate) elm: NetRef<Chest>,
    pub(crate) bag: NetRef<Item>,
    pub(crate) gem: NetRef<Item>,
}

impl Room {
    pub(crate) fn new(link: Link, seed: u64) -> Self {
        Self::with([ActorSettings::new(); 2], link, seed)
    }

    pub(crate) fn with(settings: [ActorSettings; 2], link: Link, seed: u64) -> Self {
        let game = without_levels().relevancy_grace(Duration::ZERO);
        let mut stage = Stage::of(game, link, seed);
        let oak = stage.spawn_with(chest("oak"), settings[0]);
        let elm = stage.spawn_with(chest("elm"), settings[1]);
        let bag = stage.server().add_subobject(oak, item("bag"));
        let gem = stage.server().add_subobject(bag, item("gem"));
        stage.settle();
        take_log(stage.server());
        Self { stage, oak, elm, bag, gem }
    }
}

pub(crate) fn private() -> ActorSettings {
    ActorSettings::new().only_relevant_to_owner()
}

#[test]
fn a_client_with_both_actors_keeps_its_copies() {
    on_both_links(|link, seed| {
        let Room { mut stage, oak, elm, bag, gem } = Room::new(link, seed);
        stage.copy().get_mut(gem).unwrap().scratch = 7;
        let own = stage.copy().add_subobject(gem, item("shine"));
        take_log(stage.copy());
        stage.server().get_mut(gem).unwrap().runes.push(1);
        stage.server().move_subobject(bag, elm).unwrap();
        assert_eq!(take_log(stage.server()), ["bag moves"]);
        assert_eq!(stage.settle(), ["bag moves"]);

        let world = stage.copy();
        assert_eq!(world.get(gem).unwrap().scratch, 7);
        assert_eq!(world.subobjects::<Item>(elm).collect::<Vec<_>>(), [bag, gem, own]);
        assert_eq!(world.subobject::<Item>(oak), None);
        stage.server().get_mut(gem).unwrap().runes.push(2);
        stage.server().destroy(oak);
        assert_eq!(stage.settle(), ["oak ends Destroyed"]);
    });
}

#[test]
fn a_client_with_one_actor_sees_it_go_or_come() {
    on_both_links(|link, seed| {
        let Room { mut stage, oak, elm, bag, gem } =
            Room::with([ActorSettings::new(), private()], link, seed);
        stage.server().move_subobject(bag, elm).unwrap();
        assert_eq!(stage.settle(), ["bag ends", "gem ends"]);
        stage.server().get_mut(gem).unwrap().wear = 4;
        stage.server().move_subobject(bag, oak).unwrap();
        assert_eq!(stage.settle(), ["bag begins", "gem begins"]);
    });
}

#[test]
fn it_survives_an_old_actor_that_ends_and_a_new_one_that_begins_in_that_frame() {
    let shown = ActorSettings::new().lives_in_shown_time();
    for settings in [ActorSettings::new(), shown] {
        on_both_links(|link, seed| {
            let Room { mut stage, oak, bag, .. } = Room::with([settings; 2], link, seed);
            let heap = stage.spawn_with(chest("heap"), settings);
            stage.server().move_subobject(bag, heap).unwrap();
            stage.server().destroy(oak);
            assert_eq!(stage.settle_sorted(), ["bag moves", "heap begins", "oak ends Destroyed"]);
        });
    }
}

#[test]
fn it_moves_within_its_actor_and_can_swap_places_with_its_parent() {
    on_both_links(|link, seed| {
        let Room { mut stage, oak, bag, gem, .. } = Room::new(link, seed);
        let lid = stage.server().subobject::<Lid>(oak).unwrap();
        stage.server().move_subobject(gem, lid).unwrap();
        stage.server().move_subobject(bag, gem).unwrap();
        assert_eq!(stage.settle_sorted(), ["bag moves", "gem moves"]);
        stage.server().move_subobject(bag, oak).unwrap();
        stage.server().destroy(gem);
        assert_eq!(stage.settle(), ["gem ends", "bag moves"]);
    });
}

#[test]
fn what_was_destroyed_below_it_does_not_come_along() {
    on_both_links(|link, seed| {
        let Room { mut stage, elm, bag, gem, .. } = Room::new(link, seed);
        stage.server().destroy(gem);
        stage.server().move_subobject(bag, elm).unwrap();
        assert_eq!(stage.settle(), ["gem ends", "bag moves"]);
    });
}

#[test]
fn conditions_go_by_the_new_place() {
    on_both_links(|link, seed| {
        let Room { mut stage, oak, elm, bag, gem } = Room::new(link, seed);
        let controller = stage.sim.controller(stage.client);
        stage.server().set_owner(elm, controller);
        stage.server().get_mut(gem).unwrap().secret = 1;
        stage.settle();
        stage.server().move_subobject(gem, elm).unwrap();
        stage.settle();
        assert_eq!(stage.copy().get(gem).unwrap().secret, 1);

        stage.server().get_mut(gem).unwrap().secret = 2;
        stage.server().move_subobject(gem, oak).unwrap();
        stage.server().set_subobject_condition(bag, Cond::OwnerOnly);
        assert_eq!(stage.settle(), ["bag ends", "gem moves"]);
        assert_eq!(stage.copy().get(gem).unwrap().secret, 1);

        stage.server().move_subobject(gem, bag).unwrap();
        assert_eq!(stage.settle(), ["gem ends"]);
        stage.server().move_subobject(bag, elm).unwrap();
        assert_eq!(stage.settle(), ["bag begins", "gem begins"]);
    });
}

#[test]
fn a_move_between_dormant_actors_flushes_both() {
    on_both_links(|link, seed| {
        let held = ActorSettings::new().dormancy(Dormancy::DormantAll).manual_flush();
        let Room { mut stage, oak, elm, bag, .. } = Room::with([held; 2], link, seed);
        stage.server().get_mut(oak).unwrap().gold = 1;
        stage.server().move_subobject(bag, elm).unwrap();
        assert_eq!(stage.settle(), ["bag moves"]);
        stage.server().get_mut(oak).unwrap().gold = 2;
        stage.settle();
        assert_eq!(stage.copy().get(oak).unwrap().gold, 1);
    });
}

#[test]
fn it_is_taken_from_a_frozen_or_torn_off_copy() {
    for is_torn_off in [false, true] {
        on_both_links(|link, seed| {
            let dormant = ActorSettings::new().dormancy(Dormancy::DormantAll);
            let Room { mut stage, oak, elm, bag, gem } = Room::with([dormant; 2], link, seed);
            match is_torn_off {
                true => stage.server().tear_off(oak),
                false => stage.server().get_mut(oak).unwrap().at = FAR,
            }
            stage.settle();
            stage.server().get_mut(gem).unwrap().runes.push(3);
            stage.server().move_subobject(bag, elm).unwrap();
            assert_eq!(stage.settle(), ["bag moves"]);
            assert_eq!(stage.copy().role(gem), NetRole::SimulatedProxy);
            stage.server().get_mut(oak).unwrap().at = Vec2::ZERO;
            assert_eq!(stage.settle(), NOTHING);
        });
    }
}

#[test]
fn it_stays_when_its_old_parent_leaves_a_frozen_copy_after_it() {
    let kept = ActorSettings::new().keep_out_of_view();
    let Room { mut stage, oak, elm, bag, gem } = Room::with([kept; 2], Link::perfect(), 1);
    let ash = stage.server().spawn(chest("ash"));
    stage.server().get_mut(oak).unwrap().at = FAR;
    stage.settle();

    stage.server().move_subobject(gem, elm).unwrap();
    stage.sim.set_link(stage.client, Link::perfect().loss(1.0));
    stage.sim.step();
    stage.sim.set_link(stage.client, Link::perfect());
    stage.server().move_subobject(bag, ash).unwrap();
    assert_eq!(stage.settle_sorted(), ["bag moves", "gem moves"]);
}

/// Each chest's `gold` is the number of its items, so half of a move would show.
#[test]
fn every_chest_is_always_a_state_of_the_servers_and_no_item_ever_ends() {
    for seed in seeds(10) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut stage = Stage::of(without_levels(), bad(), seed);
        let chests = [(); 4].map(|()| stage.server().spawn(chest("oak")));
        // In some games the chests together are larger than a packet.
        let runes = || (0..seed as u32 % 3 * 100).map(|rune| rune * 1_000_003).collect();
        let mut add =
            || stage.server().add_subobject(chests[0], Item { runes: runes(), ..item("gem") });
        let items = [(); 8].map(|()| add());
        stage.server().get_mut(chests[0]).unwrap().gold = 8;
        stage.settle();

        for frame in 0..400 {
            let world = stage.server();
            let moved = rng.choice(items).unwrap();
            let parents = [rng.choice(chests).unwrap().id(), rng.choice(items).unwrap().id()];
            if frame < 300 && rng.u8(..4) == 0 {
                _ = world.move_subobject(moved, rng.choice(parents).unwrap());
            }
            world.get_mut(rng.choice(items).unwrap()).unwrap().runes.push(frame);
            for chest in chests {
                let count = world.subobjects::<Item>(chest).count();
                world.get_mut(chest).unwrap().gold = count as u32;
            }
            stage.sim.step();
            let world = stage.copy();
            for (id, chest) in world.iter::<Chest>() {
                assert_eq!(
                    world.subobjects::<Item>(id).count(),
                    chest.gold as usize,
                    "seed {seed}"
                );
            }
        }
        let log = stage.settle();
        assert!(!log.is_empty() && log.iter().all(|line| line == "gem moves"), "{seed}: {log:?}");
    }
}

#[test]
fn both_actors_go_on_being_updated_while_the_move_is_unconfirmed() {
    let link = Link::perfect().latency(Duration::from_millis(100));
    let Room { mut stage, elm, bag, .. } = Room::new(link, 0);
    stage.server().move_subobject(bag, elm).unwrap();
    let mut seen = Vec::new();
    for gold in 1..=40 {
        stage.server().get_mut(elm).unwrap().gold = gold;
        stage.sim.step();
        seen.push(stage.copy().get(elm).unwrap().gold);
    }
    seen.dedup();
    assert!(seen.len() > 30 && seen.iter().copied().eq(0..seen.len() as u32), "{seen:?}");
}

#[test]
fn what_cannot_work_is_refused_and_changes_nothing() {
    use MoveSubobjectError::*;
    let Room { mut stage, oak, elm, bag, gem } = Room::new(Link::perfect(), 0);
    let world = stage.server();
    let lid = world.subobject::<Lid>(oak).unwrap();
    assert_eq!(world.move_subobject(bag, bag), Err(Cycle));
    assert_eq!(world.move_subobject(bag, gem), Err(Cycle));
    assert_eq!(world.move_subobject(lid, elm), Err(IsStatic));
    assert_eq!(world.move_subobject(oak, elm), Err(IsActor));
    assert_eq!(world.move_subobject(NetId::default(), elm), Err(Gone));
    assert_eq!(world.move_subobject(bag, NetId::default()), Err(ParentGone));
    assert_eq!(world.move_subobject(bag, oak), Ok(()));
    assert_eq!(stage.copy().move_subobject(bag, elm), Err(NoAuthority));
    assert_eq!(stage.settle(), NOTHING);

    let world = stage.server();
    let deepest = (0..31).fold(elm.id(), |above, _| world.add_subobject(above, item("box")).id());
    assert_eq!(world.move_subobject(bag, deepest), Err(NoRoom));
    assert_eq!(world.move_subobject(gem, deepest), Ok(()));
    // With the lid, the boxes and the gem, these make 4,096.
    for _ in 33..4_096 {
        world.add_subobject(elm, item("box"));
    }
    assert_eq!(world.move_subobject(bag, elm), Err(NoRoom));
    assert_eq!(world.move_subobject(gem, elm), Ok(()));
    stage.settle();
}

#[test]
fn a_client_moves_its_own_subobjects() {
    let Room { mut stage, elm, gem, .. } = Room::new(Link::perfect(), 0);
    let own = stage.copy().add_subobject(gem, item("shine"));
    stage.copy().move_subobject(own, elm).unwrap();
    stage.server().destroy(gem);
    assert_eq!(stage.settle(), ["shine begins", "shine moves", "gem ends"]);
}

#[test]
fn a_move_after_a_tear_off_is_no_part_of_the_last_state() {
    let Room { mut stage, oak, elm, bag, gem } = Room::new(Link::perfect(), 0);
    let key = stage.server().add_subobject(elm, item("key"));
    stage.server().set_subobject_condition(bag, Cond::OwnerOnly);
    stage.settle();
    stage.sim.set_link(stage.client, Link::perfect().loss(1.0));
    stage.server().tear_off(oak);
    stage.sim.step();
    stage.server().move_subobject(gem, oak).unwrap();
    stage.sim.step();
    stage.server().rpc(key).glow(0);
    stage.server().move_subobject(key, oak).unwrap();
    stage.sim.step();
    stage.sim.set_link(stage.client, Link::perfect());
    assert_eq!(stage.settle(), ["key ends"]);
    assert!(stage.copy().has_authority(oak));
}

/// The client could not read the transfer past the record of an actor that it no longer has.
#[test]
fn a_removal_does_not_overtake_a_transfer_that_has_both_actors() {
    for seed in seeds(4) {
        let dormant = ActorSettings::new().dormancy(Dormancy::DormantAll);
        let Room { mut stage, oak, elm, bag, gem } = Room::with([dormant; 2], bad(), seed);
        stage.server().move_subobject(bag, elm).unwrap();
        stage.settle();
        stage.server().get_mut(gem).unwrap().runes = (0..5_000).map(|it| it * 100_003).collect();
        stage.server().get_mut(elm).unwrap().gold = 7;
        stage.server().move_subobject(bag, oak).unwrap();
        stage.sim.step();
        stage.server().destroy(oak);
        stage.server().get_mut(elm).unwrap().at = FAR;
        stage.sim.step();
        stage.settle();
        stage.server().get_mut(elm).unwrap().at = Vec2::ZERO;
        stage.settle();
    }
}
