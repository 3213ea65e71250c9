//! What each machine knows about the players, and when.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::on_both_links;

use crate::cast::*;

#[test]
fn each_part_lives_where_it_should() {
    on_both_links(|link, seed| {
        let far_apart = game().level("plain", |level| {
            level.place(PlayerStart::at(Vec3::X * 1e6));
            level.place(PlayerStart::at(Vec3::X * -1e6));
        });
        let mut sim = Sim::dedicated(far_apart, seed);
        let [ann, bob] = ["name=Ann", "name=Bob"].map(|options| join(&mut sim, options, link));
        let own = player(&sim, bob);
        let world = sim.client_ref(bob);
        assert_eq!(names(world), ["Ann", "Bob"]);
        assert_eq!(world.get(world.game_state().unwrap()).unwrap().players().len(), 2);
        assert_eq!(world.refs::<PlayerController>(), [own]);
        assert_eq!(world.refs::<Hero>().len(), 1);
        assert_eq!(world.refs::<PlayerStart>(), []);
        assert!(world.mode::<Skirmish>().is_none() && world.game_session().is_none());
        assert_eq!(world.owner(world.player_state(own).unwrap()), Some(own.id()));
        assert_eq!([ann, bob].map(|client| state_of(&sim, client).id().get()), [1, 2]);
        sim.assert_converged();
    });
}

#[test]
fn a_client_finds_the_state_of_anothers_pawn() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let [ann, bob] = ["name=Ann", "name=Bob"].map(|options| join(&mut sim, options, link));
        let hero = sim.client(ann).local_pawn::<Hero>().unwrap();
        let pet = sim.server().spawn_with(Hero::default(), Spawn::new().owner(hero));
        let stray = sim.server().spawn(Hero::default());
        sim.settle();
        assert_eq!([hero, pet].map(|actor| state(sim.client_ref(bob), actor).name()), ["Ann"; 2]);
        assert_eq!(sim.client(bob).player_state(stray), None);
    });
}

#[test]
fn scores_go_once_a_second_but_joins_renames_and_leaves_at_once() {
    let mut sim = Sim::dedicated(game(), 1);
    let [ann, bob] =
        ["name=Ann", "name=Bob"].map(|options| join(&mut sim, options, Link::perfect()));
    let scorer = player(&sim, ann);
    let mut seen = Vec::new();
    for _ in 0..5 * 30 + 10 {
        award(&mut sim, ann, 1);
        sim.step();
        seen.push(state(sim.client_ref(bob), scorer).score);
    }
    seen.dedup();
    assert!((5..=7).contains(&seen.len()), "{seen:?}");

    sim.server().rename_player(scorer, "Anna");
    sim.step();
    assert_eq!(names(sim.client(bob)), ["Anna", "Bob"]);
    sim.server().add_bot("Cy");
    sim.step();
    assert_eq!(names(sim.client(bob)), ["Anna", "Bob", "Cy"]);
    sim.disconnect(ann);
    step_until(&mut sim, |sim| names(sim.server()).len() == 2);
    assert_eq!(names(sim.client(bob)), ["Bob", "Cy"]);
}

#[test]
fn the_ping_follows_the_link() {
    let mut sim = Sim::listen(game(), 1);
    let ann = join(&mut sim, "", Link::perfect());
    for one_way in [200, 50] {
        sim.set_link(ann, Link::perfect().latency(Duration::from_millis(one_way)).loss(0.1));
        sim.run_for(15 * SECOND);
        let pings: Vec<_> =
            sim.client(ann).player_states().map(|(_, state)| state.ping()).collect();
        assert_eq!(pings[0], Duration::ZERO);
        let expected = (one_way * 2 * 4 / 5)..(one_way * 2 * 6 / 5 + 70);
        assert!(expected.contains(&(pings[1].as_millis() as u64)), "{pings:?}");
    }
}

#[derive(Replicate, Default)]
struct Part {
    #[replicated]
    is_set: bool,
}

impl Subobject for Part {}

#[test]
fn each_of_the_frameworks_actors_takes_subobjects() {
    on_both_links(|link, seed| {
        let game = game().extend::<GameState, Part>().extend::<PlayerController, Part>();
        let mut sim = Sim::listen(game.extend::<GameState, Part>(), seed);
        let ann = join(&mut sim, "", link);
        for (_, mut part) in sim.server().iter_mut::<Part>() {
            part.is_set = true;
        }
        sim.settle();
        let world = sim.client_ref(ann);
        let mut holders: Vec<_> = world
            .iter::<Part>()
            .filter(|(_, part)| part.is_set)
            .map(|(id, _)| world.parent(id).unwrap())
            .collect();
        holders.sort();
        assert_eq!(holders, [world.game_state().unwrap().id(), player(&sim, ann).id()]);
    });
}

#[derive(Replicate, Default)]
struct Counter {
    #[replicated]
    count: u32,
}

impl Subobject for Counter {}

#[test]
fn the_game_state_goes_ten_times_a_second() {
    let mut sim = Sim::dedicated(game().extend::<GameState, Counter>(), 1);
    let ann = join(&mut sim, "", Link::perfect());
    let counter = sim.server().single::<Counter>().unwrap();
    let mut seen = Vec::new();
    for _ in 0..3 * 30 {
        sim.server().get_mut(counter).unwrap().count += 1;
        sim.step();
        seen.push(sim.client(ann).get(counter).unwrap().count);
    }
    seen.dedup();
    assert!((29..=31).contains(&seen.len()), "{seen:?}");
}

#[test]
fn the_frameworks_actors_have_their_rates_priorities_and_audiences() {
    let mut sim = Sim::dedicated(game(), 1);
    let ann = join(&mut sim, "", Link::perfect());
    let controller = player(&sim, ann);
    let world = sim.server_ref();
    let public = ActorSettings::new().always_relevant();
    let private = ActorSettings::new().only_relevant_to_owner();
    assert_eq!(world.settings(controller), Some(private.update_hz(100.0).priority(3.0)));
    assert_eq!(
        world.settings(world.player_state(controller).unwrap()),
        Some(public.update_hz(1.0))
    );
    assert_eq!(world.settings(world.game_state().unwrap()), Some(public.update_hz(10.0)));
}
