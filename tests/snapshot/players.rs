//! Players are not part of a world's snapshot. Their pawns have snapshots of their own.

use std::sync::{Arc, Mutex};

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore::snapshot::Snapshot;
use netcore_test_support::links::on_both_links;

use crate::island::{Chest, game, golds, item, items, through_bytes, with_gold};

/// Gives a controller a pawn with 1, which owns 2, and gives the controller itself 3.
fn equip(world: &mut World, player: NetId) {
    let [pawn, sword, cart] = [1, 2, 3].map(|gold| world.spawn(Chest::with(gold)));
    world.possess(player, pawn);
    world.set_owner(sword, pawn);
    world.set_owner(cart, player);
}

#[test]
fn a_world_has_what_stays_when_its_players_and_bots_leave() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    let player = sim.controller(client).id();
    let world = sim.server();
    let bot = world.spawn(PlayerController::default()).id();
    equip(world, player);
    equip(world, bot);
    let snapshot = through_bytes(&world.snapshot_world().unwrap());

    let mut second = Sim::dedicated(game(), 2);
    let restarted = second.server();
    restarted.restore(&snapshot).unwrap();
    assert_eq!(golds(restarted), [3, 3]);
    assert_eq!(restarted.owner(with_gold(restarted, 3)), None);
    assert_eq!(restarted.actors().count(), 2);

    world.revert_to(&snapshot).unwrap();
    assert_eq!(golds(world), [1, 1, 2, 2, 3, 3]);
    assert!(world.pawn_of(player).is_some());

    let all = world.snapshot(world.actors()).unwrap();
    assert!(all.left_out().contains(&player) && all.actors().all(|actor| actor != player));
}

#[test]
fn a_player_who_comes_back_has_their_pawn_and_what_it_owned() {
    on_both_links(|link, seed| {
        let profile = Arc::new(Mutex::new(None::<Snapshot>));
        let saved = profile.clone();
        let game = game()
            .on_join(move |world, player| match profile.lock().unwrap().take() {
                None => equip(world, player.id()),
                Some(snapshot) => {
                    let pawn = world.restore(&snapshot).unwrap().actors()[0];
                    world.possess(player, pawn);
                }
            })
            .on_leave(move |world, player, _| {
                let snapshot = world.snapshot_player(player).unwrap();
                for actor in snapshot.actors().skip(1) {
                    world.destroy(actor);
                }
                *saved.lock().unwrap() = Some(through_bytes(&snapshot));
            });
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        sim.settle();
        let sword = with_gold(sim.server(), 2);
        sim.server().add_subobject(sword, item("rune"));
        sim.disconnect(client);
        sim.run_until(|sim| golds(sim.server()) == [3]);

        let client = sim.connect(link);
        sim.settle();
        let world = sim.client(client);
        assert_eq!(world.local_pawn::<Chest>(), Some(with_gold(world, 1)));
        assert!(world.is_locally_owned(with_gold(world, 2)));
        assert_eq!(items(world, with_gold(world, 2)), ["rune"]);
    });
}
