//! Levels and travel, with a client of an older build.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::new::{Dragon, Hero, Item};
use crate::{Mixed, new, old, shipped};

fn old_camp(level: &mut LevelBuilder<'_>) {
    let held = old::Item { kind: 3, count: 4 };
    level.place(old::Hero { health: 10, mana: old::Mana(1), held, ..Default::default() });
}

fn new_camp(level: &mut LevelBuilder<'_>) {
    level.place(Hero { health: 10, shield: 2, held: Item::of(3, 4), ..Hero::default() });
    level.place(Dragon::default());
}

#[test]
fn a_level_may_gain_actors_at_its_end_and_a_map_may_gain_levels() {
    on_both_links(|link, seed| {
        let new = new::game().level("annex", new_camp).level("camp", new_camp);
        let mut game = Mixed::of(old::game().level("camp", old_camp), new, link, seed);
        assert_eq!(game.sim.client_ref(game.old).refs::<old::Hero>().len(), 1);

        let server = game.sim.server();
        for hero in server.refs::<Hero>() {
            server.get_mut(hero).unwrap().held.count += 1;
        }
        for dragon in server.refs::<Dragon>() {
            server.destroy(dragon);
        }
        let late = game.sim.connect_with(old::game().level("camp", old_camp), Link::perfect());
        game.settle();
        for client in [game.old, late] {
            let heroes = game.sim.client_ref(client).iter::<old::Hero>();
            let found: Vec<_> = heroes.map(|(_, hero)| (hero.held.count, hero.mana.0)).collect();
            assert_eq!(found, [(5, 1)]);
        }
    });
}

#[test]
fn a_level_with_other_values_refuses_the_old_client_and_says_why() {
    let old = old::game().level("camp", old_camp);
    let new = new::game().level("camp", |level| _ = level.place(Hero::default()));
    let mut sim = Sim::dedicated(new.accepts(shipped(&old)), 0);
    let client = sim.connect_with(old, Link::perfect());
    sim.settle();
    let reason = sim.disconnect_reason(client).unwrap().to_string();
    assert!(reason.contains("level `camp`") && reason.contains("a later build"), "{reason}");
}

#[test]
fn an_old_client_travels_along_until_a_map_that_it_lacks() {
    for is_seamless in [false, true] {
        on_both_links(|link, seed| {
            let travel =
                |url| if is_seamless { Travel::to(url).seamless() } else { Travel::to(url) };
            let old = old::game().map("Town", Map::new());
            let old = old.map("Wood", Map::new().level("camp", old_camp));
            let new = new::game().map("Town", Map::new()).map("Moon", Map::new());
            let new = new.map("Wood", Map::new().level("camp", new_camp));
            let mut game = Mixed::of(old.clone(), new, link, seed);

            game.sim.server().server_travel(travel("/Wood")).unwrap();
            game.settle();
            assert_eq!(game.sim.client_ref(game.old).map_name(), Some("Wood"));
            let controller = game.sim.controller(game.old);
            assert_eq!(game.sim.server_ref().older_build_of(controller), Some("1.0"));

            game.sim.server().server_travel(travel("/Moon")).unwrap();
            game.sim.settle();
            let late = game.sim.connect_with(old, Link::perfect());
            game.sim.settle();
            assert_eq!(game.sim.client_ref(game.new).map_name(), Some("Moon"));
            for client in [game.old, late] {
                let error = game.sim.client_ref(client).travel_error().unwrap().to_string();
                assert!(error.contains("map `Moon` is not in the client's build"), "{error}");
            }
        });
    }
}
