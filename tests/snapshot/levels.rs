//! What has happened to the actors of levels.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore::snapshot::SnapshotError;
use netcore_test_support::links::on_both_links;
use netcore_test_support::logs::Logs;

use crate::island::{
    self, Chest, Ended, Item, both_forms, golds, item, items, skipped, through_bytes, with_gold,
};

fn game(chests: u32) -> Game {
    let asleep = ActorSettings::new().dormancy(Dormancy::Initial).manual_flush();
    let game = island::game().level("cave", move |level| {
        for gold in 1..=chests {
            level.place_with(Chest::with(gold), asleep);
        }
    });
    game.on_start(|world| world.insert_resource(Ended::default()))
}

/// Leaves chests with 1, 4, 20 and 50.
fn play(world: &mut World) {
    let [second, third] = [2, 3].map(|gold| with_gold(world, gold));
    world.get_mut(second).unwrap().gold = 20;
    world.flush_dormancy(second);
    world.add_subobject(second, item("map"));
    world.destroy(third);
    world.spawn_with(Chest { next: second, ..Chest::with(50) }, Spawn::new().level("cave"));
}

#[test]
fn a_restart_finds_a_level_as_it_was_left_and_so_do_clients() {
    let mut first = GameInstance::standalone(game(4));
    let world = first.world();
    play(world);
    let snapshots = [
        world.snapshot_world().unwrap(),
        through_bytes(&world.snapshot_level("cave").unwrap()),
        through_bytes(&world.snapshot(world.actors()).unwrap()),
    ];
    for snapshot in snapshots {
        on_both_links(|link, seed| {
            let mut sim = Sim::dedicated(game(4), seed);
            let early = sim.connect(link);
            sim.settle();
            let second = with_gold(sim.server(), 2);
            assert_eq!(sim.server().restore(&snapshot).unwrap().skipped(), []);
            assert_eq!(sim.server().resource::<Ended>().unwrap().0, [(3, EndPlay::Reverted)]);
            let late = sim.connect(link);
            sim.settle();
            for world in [sim.server_ref(), sim.client_ref(early), sim.client_ref(late)] {
                assert_eq!(golds(world), [1, 4, 20, 50]);
                assert_eq!(items(world, second), ["map"]);
                assert_eq!(world.get(with_gold(world, 50)).unwrap().next, second);
            }
            sim.assert_converged();
        });
    }
}

#[test]
fn restoring_an_untouched_level_wakes_and_sends_nothing() {
    let mut sim = Sim::dedicated(game(1_000), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    let snapshot = through_bytes(&sim.server().snapshot_world().unwrap());
    let before = sim.bytes_to(client);
    sim.server().restore(&snapshot).unwrap();
    sim.settle();
    assert!(sim.bytes_to(client) - before < 100, "{}", sim.bytes_to(client) - before);
    let world = sim.server();
    assert!(world.iter::<Chest>().all(|(it, _)| world.dormancy(it) == Some(Dormancy::Initial)));
}

#[test]
fn some_of_a_levels_actors_leave_the_others_alone() {
    let mut first = GameInstance::standalone(game(4));
    play(first.world());
    let world = first.world();
    for snapshot in both_forms(world.snapshot([with_gold(world, 50).id()]).unwrap()) {
        let mut second = GameInstance::standalone(game(4));
        let world = second.world();
        world.restore(&snapshot).unwrap();
        assert_eq!(golds(world), [1, 2, 3, 4, 50]);
        assert_eq!(world.get(with_gold(world, 50)).unwrap().next, with_gold(world, 2));
    }
}

#[test]
fn a_running_world_goes_back_to_a_save_and_that_survives_a_restart() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(4), seed);
        let client = sim.connect(link);
        let world = sim.server();
        let [first, second, third] = [1, 2, 3].map(|gold| with_gold(world, gold));
        let lasting = world.lasting_ref(third);
        let rope = world.add_subobject(first, item("rope"));
        world.set_owner(first, second);
        let spawned = world.spawn(Chest::with(9));
        let lasting_spawned = world.lasting_ref(spawned);
        let snapshot = world.snapshot_world().unwrap();

        play(world);
        world.get_mut(rope).unwrap().name = "thread".into();
        world.clear_owner(first);
        world.set_owner(second, first);
        world.join_group(first, Group::new(1));
        world.tear_off(with_gold(world, 4));
        sim.settle();
        assert_eq!(sim.server().revert_to(&snapshot).unwrap().skipped(), []);
        sim.settle();
        let world = sim.server();
        assert_eq!(golds(world), [1, 2, 3, 4, 9]);
        assert_eq!((world.owner(first), world.owner(second)), (Some(second.id()), None));
        assert_eq!(world.groups(first), []);
        assert!(world.replicates(with_gold(world, 4)));
        assert_eq!(world.find_lasting(lasting), Some(with_gold(world, 3)));
        assert_eq!(world.find_lasting(lasting_spawned), Some(with_gold(world, 9)));
        assert_eq!(sim.client(client).refs::<Item>(), [rope]);
        assert_eq!(sim.client(client).get(rope).unwrap().name, "rope");
        sim.assert_converged();

        let mut next = GameInstance::standalone(game(4));
        next.world().restore(&sim.server().snapshot_world().unwrap()).unwrap();
        assert_eq!(golds(next.world()), [1, 2, 3, 4, 9]);
    });
}

#[test]
fn an_actor_that_waits_for_an_unloaded_level_goes_on_waiting_after_a_revert() {
    let mut sim = Sim::dedicated(game(2), 1);
    let client = sim.connect(Link::perfect());
    let world = sim.server();
    world.unload_level("cave");
    world.spawn_with(Chest::with(50), Spawn::new().level("cave"));
    let snapshot = through_bytes(&world.snapshot_world().unwrap());
    world.revert_to(&snapshot).unwrap();
    sim.settle();
    assert!(golds(sim.client(client)).is_empty());

    sim.server().load_level("cave");
    sim.run_until(|sim| sim.server().is_level_loaded("cave"));
    sim.settle();
    assert_eq!(golds(sim.client(client)), [1, 2, 50]);
}

#[test]
fn a_level_is_saved_unloaded_loaded_and_restored() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(4), seed);
        let client = sim.connect(link);
        let world = sim.server();
        play(world);
        let lasting = world.lasting_ref(with_gold(world, 20));
        let snapshot = through_bytes(&world.snapshot_level("cave").unwrap());
        world.unload_level("cave");
        assert_eq!(world.find_lasting(lasting), None);
        assert!(matches!(world.restore(&snapshot), Err(SnapshotError::LevelNotLoaded(_))));
        sim.settle();
        assert!(golds(sim.server()).is_empty());

        sim.server().load_level("cave");
        sim.run_until(|sim| sim.server().is_level_loaded("cave"));
        assert_eq!(sim.server().restore(&snapshot).unwrap().skipped(), []);
        sim.settle();
        assert_eq!(golds(sim.client(client)), [1, 4, 20, 50]);
        assert_eq!(sim.server().find_lasting(lasting), Some(with_gold(sim.server(), 20)));
        sim.assert_converged();
    });
}

#[test]
fn a_level_that_has_changed_or_gone_is_listed() {
    let mut first = GameInstance::standalone(game(4));
    play(first.world());
    let snapshot = first.world().snapshot_world().unwrap();
    let changed =
        "`cave` is a level that now has other actors, which are matched by type and order";
    let gone = "`cave` is not a level of this map, and its actors are spawned";
    for (game, expected, note) in [
        (game(5), &[1, 4, 5, 20, 50][..], changed),
        (game(2), &[1, 4, 20, 50], changed),
        (island::game(), &[1, 4, 20, 50], gone),
    ] {
        let mut later = GameInstance::standalone(game);
        assert_eq!(skipped(&later.world().restore(&snapshot).unwrap()), [note]);
        assert_eq!(golds(later.world()), expected);
    }
}

#[derive(Replicate, Default)]
struct Weather {
    #[replicated]
    day: u32,
}

impl Subobject for Weather {}

#[test]
fn the_game_state_keeps_its_extensions_and_those_of_a_later_build() {
    let game = island::game().extend::<GameState, Weather>();
    let mut first = GameInstance::standalone(game.clone());
    let world = first.world();
    let weather = world.single::<Weather>().unwrap();
    world.get_mut(weather).unwrap().day = 12;
    let snapshot = through_bytes(&world.snapshot_world().unwrap());

    let mut second = GameInstance::standalone(game.extend::<GameState, Season>());
    let world = second.world();
    world.revert_to(&snapshot).unwrap();
    assert_eq!(world.get(world.single::<Weather>().unwrap()).unwrap().day, 12);
    assert!(world.single::<Season>().is_some());
    assert_eq!(world.get(world.single::<GameState>().unwrap()).unwrap().players().len(), 1);
}

#[derive(Replicate, Default)]
struct Season;

impl Subobject for Season {}

#[test]
fn what_a_level_spawns_as_it_begins_is_not_doubled_by_a_restore() {
    let mut instance = GameInstance::standalone(game(1));
    let world = instance.world();
    let outside = world.spawn(Chest::with(9));
    world.spawn_with(Chest::with(50), Spawn::new().level("cave"));
    let snapshot = through_bytes(&world.snapshot_level("cave").unwrap());
    for _ in 0..2 {
        world.restore(&snapshot).unwrap();
        assert_eq!(golds(world), [1, 9, 50]);
    }
    assert!(world.contains(outside));
}

#[test]
fn a_revert_leaves_a_level_alone_that_was_unloaded_when_it_was_saved() {
    let mut sim = Sim::dedicated(game(4), 1);
    sim.server().unload_level("cave");
    let snapshot = sim.server().snapshot_world().unwrap();
    sim.server().load_level("cave");
    sim.run_until(|sim| sim.server().is_level_loaded("cave"));
    let world = sim.server();
    play(world);
    world.spawn(Chest::with(9));
    world.revert_to(&snapshot).unwrap();
    assert_eq!(golds(world), [1, 4, 20, 50]);
}

/// Gives a bot a pawn with 7, which owns the level's chest with 1.
fn carry_a_placed_chest(world: &mut World) -> NetRef<PlayerController> {
    let bot = world.spawn(PlayerController::default());
    let pawn = world.spawn(Chest::with(7));
    world.possess(bot, pawn);
    world.set_owner(with_gold(world, 1), pawn);
    bot
}

#[test]
fn a_players_snapshot_does_not_depend_on_the_level_that_an_item_came_from() {
    let mut first = GameInstance::standalone(game(2));
    let bot = carry_a_placed_chest(first.world());
    for profile in both_forms(first.world().snapshot_player(bot).unwrap()) {
        let mut second = GameInstance::standalone(game(2));
        let world = second.world();
        let placed = with_gold(world, 1);
        world.restore(&profile).unwrap();
        assert_eq!((golds(world), world.owner(placed)), (vec![1, 1, 2, 7], None));

        let mut third = GameInstance::standalone(game(2));
        third.world().unload_level("cave");
        third.world().restore(&profile).unwrap();
        assert_eq!(golds(third.world()), [1, 7]);
    }
}

#[test]
fn unloading_a_level_warns_of_what_a_player_has_of_it() {
    let logs = Logs::capture();
    let mut instance = GameInstance::standalone(game(2));
    carry_a_placed_chest(instance.world());
    instance.world().unload_level("cave");
    logs.assert_once(&["destroy it and spawn one that is in no level"]);
}
