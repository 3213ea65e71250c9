//! Actors, subobjects and fields, on clients of two builds.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::new::{Aura, Dragon, Hero, Item, Stats, Sword};
use crate::{Mixed, new, old, shipped, take_heard};

#[test]
fn fields_are_matched_by_name_and_a_removed_one_keeps_its_default() {
    on_both_links(|link, seed| {
        let mut game = Mixed::start(link, seed);
        let hero = game.spawn_hero(Hero {
            shield: 9,
            health: 100,
            gold: 7,
            born: 3,
            name: "Ann".into(),
            title: "the Bold".into(),
            held: Item::of(4, 2),
            ..Hero::default()
        });
        let copy = game.old_copy(hero);
        assert_eq!((copy.health, copy.gold, copy.born, &*copy.name), (100, 7, 3, "Ann"));
        assert_eq!((&copy.mana, &copy.held), (&old::Mana(50), &old::Item { kind: 4, count: 2 }));

        let mut written = game.sim.server().get_mut(hero).unwrap();
        written.health = 60;
        written.shield = 1;
        written.born = 4;
        written.stats = Stats { strength: 8, luck: -5, aim: Vec3::X, facing: Quat::IDENTITY };
        game.settle();
        let copy = game.old_copy(hero);
        assert_eq!((copy.health, copy.born, copy.stats.strength), (60, 3, 8));
        assert_eq!(copy.stats.aim, Vec3::X);
        let copy = game.sim.client_ref(game.new).get(hero).unwrap();
        assert_eq!((copy.shield, copy.stats.luck, copy.gold), (1, -5, 0));
    });
}

#[test]
fn an_old_client_gets_no_actor_or_subobject_of_a_new_type() {
    on_both_links(|link, seed| {
        let mut game = Mixed::start(link, seed);
        let hero = game.spawn_hero(Hero::default());
        let owner = game.sim.controller(game.old);
        let server = game.sim.server();
        let dragon = server.spawn_with(Dragon::default(), Spawn::new().owner(owner));
        server.force_relevant(dragon);
        let aura = server.add_subobject(hero, Aura::default());
        let below_aura = server.add_subobject(aura, Sword::default());
        let beside_aura = server.add_subobject(hero, Sword::default());
        game.settle();
        let ids = [dragon.id(), aura.id(), below_aura.id(), beside_aura.id()];
        let has = |client| ids.map(|id| game.sim.client_ref(client).contains(id));
        assert_eq!([has(game.old), has(game.new)], [[false, false, false, true], [true; 4]]);

        game.sim.server().destroy(aura);
        game.sim.server().destroy(dragon);
        game.settle();
    });
}

/// The bytes that the old client is sent for a second of changes.
fn bytes_for(hero: Hero, change: impl Fn(&mut Hero, u32)) -> u64 {
    let mut game = Mixed::start(Link::perfect(), 0);
    let hero = game.spawn_hero(hero);
    game.sim.run_for(Duration::from_secs(1));
    let before = game.sim.bytes_to(game.old);
    for frame in 0..60 {
        change(&mut game.sim.server().get_mut(hero).unwrap(), frame);
        game.sim.step();
    }
    let bytes = game.sim.bytes_to(game.old) - before;
    game.settle();
    bytes
}

#[test]
fn a_change_to_what_is_new_costs_an_old_client_nothing() {
    let at_rest = bytes_for(Hero::default(), |_, _| {});
    let busy = bytes_for(Hero::default(), |hero, frame| {
        hero.shield += 1;
        hero.stats.luck += 1;
        hero.held.engraving = frame.to_string();
        hero.badges.push(1);
    });
    assert_eq!(busy, at_rest);
}

#[test]
fn a_large_value_of_grown_structs_still_travels_as_edits() {
    let items = || (0..3000).map(|count| Item::of(1, 100_000 + count));
    let hero = || Hero {
        hoard: items().collect(),
        bag: items().collect(),
        slots: items().map(|item| (item.count.to_string(), item)).collect(),
        ..Hero::default()
    };
    let bytes = bytes_for(hero(), |hero, frame| {
        let place = 40 * frame as usize;
        hero.hoard[place].kind = 2;
        hero.bag[place].kind = 2;
        hero.slots.remove(&(100_000 + frame).to_string());
    });
    // Each of the three is over 10,000 bytes.
    assert!(bytes < 8000, "{bytes}");
}

#[test]
fn a_notify_does_not_run_for_a_new_member() {
    let mut game = Mixed::start(Link::perfect(), 0);
    let hero = game.spawn_hero(Hero::default());
    take_heard(game.sim.client(game.old));
    game.sim.server().get_mut(hero).unwrap().stats.luck = 1;
    game.settle();
    game.sim.server().get_mut(hero).unwrap().stats.strength = 2;
    game.settle();
    assert_eq!(take_heard(game.sim.client(game.old)), ["strength 2"]);
}

#[test]
fn a_grown_field_is_kept_from_a_client_until_it_owns_the_actor() {
    on_both_links(|link, seed| {
        let mut game = Mixed::start(link, seed);
        let hero = game.sim.server().spawn(Hero::default());
        game.settle();
        game.sim.server().get_mut(hero).unwrap().secret.strength = 77;
        game.settle();
        assert_eq!(game.old_copy(hero).secret.strength, 0);
        let owner = game.sim.controller(game.old);
        game.sim.server().set_owner(hero, owner);
        game.settle();
        assert_eq!(game.old_copy(hero).secret.strength, 77);
    });
}

#[test]
fn the_game_knows_each_players_build_and_others_are_still_refused() {
    struct Doorman;
    impl GameMode for Doorman {
        fn pre_login(&mut self, world: &mut World, applicant: &Applicant) -> Admission {
            crate::note(world, format!("{:?}", applicant.older_build));
            Admission::accept()
        }
    }
    let builds = ["0.9", "1.0", "0.8"].map(|version| old::game().version(version).mode(|| Doorman));
    let game = new::game().mode(|| Doorman);
    let own = shipped(&game);
    let game = game.accepts(shipped(&builds[0])).accepts(shipped(&builds[1])).accepts(own);
    let mut sim = Sim::dedicated(game, 0);
    let [first, second, stranger] = builds.map(|build| sim.connect_with(build, Link::perfect()));
    let current = sim.connect(Link::perfect());
    sim.server().spawn(Hero { held: Item::of(1, 2), ..Hero::default() });
    sim.settle();
    sim.assert_converged();

    let build_of = |client| sim.server_ref().older_build_of(sim.controller(client));
    assert_eq!([first, second, current].map(build_of), [Some("0.9"), Some("1.0"), None]);
    assert_eq!(take_heard(sim.server()), ["Some(\"0.9\")", "Some(\"1.0\")", "None"]);
    let reason = sim.disconnect_reason(stranger).unwrap();
    assert!(matches!(&reason, DisconnectReason::Mismatch(why) if why.contains("0.8")), "{reason}");
}
