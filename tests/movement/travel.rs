//! The clock, interpolation and prediction from one map and server to the next.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links;

use crate::ms;
use crate::runner::{Runner, at, game, head, join, shown};

fn two_maps() -> Game {
    let slow = Map::new().load(|world| {
        let polls = world.resource::<u32>().map_or(1, |polls| polls + 1);
        world.insert_resource(polls);
        if polls % 40 == 0 { Loading::Done } else { Loading::Pending }
    });
    game().map("Here", Map::new()).map("There", slow)
}

/// The client's pawn answers without corrections, and it sees a running bot a little late.
fn assert_playable(sim: &mut Sim, client: ClientId) {
    let pawn = sim.client(client).local_pawn::<Runner>().unwrap();
    let bot = sim.server().spawn(Runner::default());
    sim.server().set_input(bot, head(Vec2::X));
    sim.client(client).set_input(pawn, head(Vec2::X));
    sim.run_for(ms(3000));
    assert!(at(sim.server(), pawn).x > 15.0);
    assert_eq!(sim.client(client).corrections(pawn), 0);
    assert!((15.0..17.8).contains(&shown(sim.client(client), bot).x));
    assert!(sim.client(client).server_time().abs_diff(sim.server().server_time()) < ms(50));
}

#[test]
fn the_clock_runs_on_through_seamless_travel_and_play_goes_on() {
    links::on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(two_maps(), seed);
        let (client, _) = join::<Runner>(&mut sim, link);
        assert_playable(&mut sim, client);
        for map in ["/There", "/Here"] {
            sim.server().server_travel(Travel::to(map).seamless()).unwrap();
            for _ in 0..240 {
                let before = sim.client(client).server_time();
                sim.step();
                let passed = sim.client(client).server_time() - before;
                assert!(passed.abs_diff(Sim::FRAME) < ms(4), "{passed:?}");
            }
            assert_eq!(sim.client(client).map_name(), Some(&map[1..]));
            assert_playable(&mut sim, client);
        }
    });
}

#[test]
fn play_goes_on_after_hard_travel() {
    links::on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(two_maps(), seed);
        let (client, _) = join::<Runner>(&mut sim, link);
        assert_playable(&mut sim, client);
        sim.server().server_travel("/There").unwrap();
        sim.run_for(ms(12_000));
        assert_playable(&mut sim, client);
    });
}

#[test]
fn a_client_takes_up_the_clock_of_a_younger_server() {
    let mut sim = Sim::dedicated(two_maps(), 1);
    sim.step_by(Duration::from_secs(1000));
    let (client, _) = join::<Runner>(&mut sim, Link::perfect());
    assert_playable(&mut sim, client);

    let young = sim.add_server("young", "/Here");
    sim.client(client).client_travel("young").unwrap();
    sim.run_for(ms(2000));
    let bot = sim.client(young).spawn(Runner::default());
    sim.client(young).set_input(bot, head(Vec2::X));
    sim.run_for(ms(1000));
    assert!(sim.client(client).server_time().abs_diff(sim.client(young).server_time()) < ms(50));
    assert!((5.0..5.9).contains(&shown(sim.client(client), bot).x));
}

#[test]
fn a_carried_pawn_keeps_its_input() {
    links::on_both_links(|link, seed| {
        let game = Game::new("carried")
            .predict::<Runner>()
            .map("There", Map::new())
            .carry(|world, actors| actors.extend(world.refs::<Runner>().iter().map(|it| it.id())));
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        sim.settle();
        let [pawn, bot] = [(); 2].map(|()| sim.server().spawn(Runner::default()));
        let controller = sim.controller(client);
        sim.server().possess(controller, pawn);
        sim.settle();
        assert!(sim.client(client).set_input(pawn, head(Vec2::X)));
        assert!(sim.server().set_input(bot, head(Vec2::X)));
        sim.run_for(ms(1000));

        sim.server().server_travel(Travel::to("/There").seamless()).unwrap();
        sim.run_for(ms(4000));
        assert_eq!(sim.client(client).map_name(), Some("There"));
        let before = [pawn, bot].map(|it| at(sim.server(), it).x);
        sim.run_for(ms(1000));
        for (runner, before) in [pawn, bot].into_iter().zip(before) {
            assert!(at(sim.server(), runner).x - before > 4.0);
        }
    });
}

#[test]
fn an_input_does_not_pass_to_a_pawn_with_the_same_id_on_another_server() {
    let mut sim = Sim::dedicated(two_maps(), 1);
    let (client, pawn) = join::<Runner>(&mut sim, Link::perfect());
    sim.client(client).set_input(pawn, head(Vec2::X));
    sim.run_for(ms(500));

    let other = sim.add_server("other", "/Here");
    sim.client(client).client_travel("other").unwrap();
    sim.run_for(ms(3000));
    let pawn = sim.client(client).local_pawn::<Runner>().unwrap();
    assert_eq!(at(sim.client(other), pawn), Vec2::ZERO);
}
