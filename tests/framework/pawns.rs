//! Start points, restarts and possession.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::cast::*;

fn pawn(sim: &mut Sim, client: ClientId) -> Option<NetRef<Hero>> {
    sim.client(client).local_pawn()
}

#[test]
fn pawns_come_when_the_match_starts_and_to_those_who_join_it() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        skirmish(&mut sim).is_held = true;
        let early = join(&mut sim, "", link);
        assert_eq!(pawn(&mut sim, early), None);
        skirmish(&mut sim).is_held = false;
        let late = join(&mut sim, "", link);
        assert!(pawn(&mut sim, early).is_some() && pawn(&mut sim, late).is_some());
        assert_eq!(sim.server().refs::<Hero>().len(), 2);
    });
}

#[test]
fn starts_are_used_in_turn_and_by_team() {
    let game = game().level("field", |level| {
        level.place(PlayerStart::at(Vec3::X * 1.0).for_team(1));
        level.place(PlayerStart::at(Vec3::X * 2.0));
        level.place(PlayerStart::at(Vec3::X * 3.0));
    });
    let mut sim = Sim::dedicated(game, 1);
    let places = ["", "team=1", "team=1", "team=2", ""].map(|options| {
        let client = join(&mut sim, options, Link::perfect());
        let hero = pawn(&mut sim, client).unwrap();
        sim.client(client).get(hero).unwrap().at.x
    });
    assert_eq!(places, [2.0, 1.0, 1.0, 3.0, 2.0]);
}

#[test]
fn a_delayed_restart_comes_on_time_and_no_request_hurries_it() {
    let mut sim = Sim::dedicated(game(), 1);
    skirmish(&mut sim).is_lenient = true;
    let ann = join(&mut sim, "", Link::perfect());
    let player = player(&sim, ann);
    let first = pawn(&mut sim, ann).unwrap();
    sim.server().destroy(first);
    sim.server().restart_player_after(player, 3 * SECOND);
    sim.client(ann).request(player, PlayerRequest::Restart);
    sim.run_for(SECOND * 29 / 10);
    assert_eq!(pawn(&mut sim, ann), None);
    sim.run_for(SECOND / 5);
    let second = pawn(&mut sim, ann).unwrap();

    sim.server().destroy(second);
    sim.server().restart_player_after(player, SECOND);
    sim.server().end_match();
    sim.run_for(2 * SECOND);
    assert_eq!(pawn(&mut sim, ann), None, "the match is over");
}

#[test]
fn a_request_brings_a_pawn_only_to_one_who_has_none() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        skirmish(&mut sim).is_lenient = true;
        let ann = join(&mut sim, "", link);
        let player = player(&sim, ann);
        let first = pawn(&mut sim, ann).unwrap();
        sim.client(ann).request(player, PlayerRequest::Restart);
        sim.settle();
        assert_eq!(pawn(&mut sim, ann), Some(first));
        sim.server().destroy(first);
        sim.client(ann).request(player, PlayerRequest::Restart);
        sim.settle();
        assert!(pawn(&mut sim, ann).is_some());
    });
}

#[test]
fn by_default_a_players_requests_are_not_granted() {
    let mut sim = Sim::dedicated(with_places(2, 2).mode(|| Plain), 1);
    let ann = join(&mut sim, "name=Ann", Link::perfect());
    join(&mut sim, "", Link::perfect());
    let player = player(&sim, ann);
    let hero = pawn(&mut sim, ann).unwrap();
    sim.server().destroy(hero);
    use PlayerRequest::{Rename, Restart, Spectate, WatchNext};
    for request in [Restart, Rename("Admin".into()), Spectate, WatchNext] {
        assert_eq!(sim.client(ann).request(player, request), Dispatch::ToServer);
    }
    sim.settle();
    assert_eq!(sim.server().view_target(player), None);
    assert_eq!((state_of(&sim, ann).name(), state_of(&sim, ann).is_spectator()), ("Ann", false));
}

#[test]
fn a_pawn_is_locally_controlled_on_one_machine() {
    on_both_links(|link, seed| {
        let mut sim = Sim::listen(game(), seed);
        let bot = sim.server().add_bot("Bot");
        let ann = join(&mut sim, "", link);
        let controllers = [sim.server().local_controller().unwrap(), bot, player(&sim, ann)];
        let [own, bots, anns] = controllers.map(|player| sim.server().pawn_of(player).unwrap());
        let nobodys = sim.server().spawn(Hero::default()).id();
        sim.settle();
        let ask = |world: &World| {
            [own, bots, anns, nobodys].map(|pawn| world.is_locally_controlled(pawn))
        };
        assert_eq!(ask(sim.server()), [true, true, false, false]);
        assert_eq!(ask(sim.client(ann)), [false, false, true, false]);
    });
}

#[derive(Replicate, Default)]
struct Car {}

impl Actor for Car {
    fn possessed(&mut self, ctx: &mut Ctx<Self>, controller: NetId) {
        let line = format!("in {controller} {}", ctx.is_locally_controlled(ctx.this()));
        note(ctx, line);
    }

    fn unpossessed(&mut self, ctx: &mut Ctx<Self>, controller: NetId) {
        note(ctx, format!("out {controller}"));
    }
}

#[test]
fn a_pawn_hears_of_each_driver_on_every_machine() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(Game::new("cars").actor::<Car>(), seed);
        let [ann, bob] = [(); 2].map(|()| join(&mut sim, "", link));
        let [first, second] = [ann, bob].map(|client| player(&sim, client).id());
        let car = sim.server().spawn_with(Car {}, Spawn::new().owner(first));
        for driver in [first, second] {
            sim.server().possess(driver, car);
            sim.settle();
        }
        sim.server().unpossess(second);
        sim.settle();
        let expected = |local: Option<NetId>| {
            let turn = |driver| {
                [format!("in {driver} {}", local == Some(driver)), format!("out {driver}")]
            };
            [turn(first), turn(second)].concat()
        };
        assert_eq!(notes(sim.server()), expected(None));
        assert_eq!(notes(sim.client(ann)), expected(Some(first)));
        assert_eq!(notes(sim.client(bob)), expected(Some(second)));
    });
}

#[test]
fn a_pawn_is_found_only_as_its_own_type() {
    let mut sim = Sim::dedicated(game(), 1);
    let ann = join(&mut sim, "", Link::perfect());
    let ann = player(&sim, ann);
    let world = sim.server();
    assert_eq!(world.pawn::<Hero>(ann), Some(world.refs::<Hero>()[0]));
    assert_eq!(world.pawn::<PlayerState>(ann), None);
}
