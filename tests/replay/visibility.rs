//! What a replay is shown, and what stays out of the file.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

use crate::cast::{Gem, Hero, drain_log, types};
use crate::tape::{Taping, dump, open, play};

const SECRET: u32 = 777_777;

#[derive(Replicate, Default)]
struct Safe {
    #[replicated(cond = OwnerOnly)]
    owner_only: u32,
    #[replicated(cond = SkipReplay)]
    skip_replay: u32,
    #[replicated(cond = NetGroup)]
    group: u32,
    #[replicated(cond = ReplayOnly)]
    replay_only: u32,
    #[replicated(cond = ReplayOrOwner)]
    replay_or_owner: u32,
    #[replicated(cond = InitialOnly)]
    initial: u32,
    #[replicated(cond = Custom)]
    custom: u32,
}

impl Actor for Safe {}

fn game() -> Game {
    types().actor::<Safe>()
}

fn has_secret(file: &[u8]) -> bool {
    dump(file).unwrap().iter().any(|line| line.contains(&SECRET.to_string()))
}

fn spy() -> Hero {
    Hero { name: SECRET.to_string(), ..Hero::default() }
}

#[test]
fn the_conditions_of_a_replay_hold() {
    let mut sim = Sim::dedicated(game(), 1);
    let taping = Taping::start(sim.server());
    let owner_only = SECRET;
    let skip_replay = SECRET;
    let group = SECRET;
    let custom = SECRET;
    let safe = Safe {
        owner_only,
        skip_replay,
        group,
        replay_only: 1,
        replay_or_owner: 2,
        initial: 3,
        custom,
    };
    let safe = sim.server().spawn(safe);
    sim.server().set_field_active(safe, Safe::CUSTOM_FIELD, false);
    let hidden = sim.server().add_subobject(safe, Gem { carats: SECRET });
    sim.server().set_subobject_condition(hidden, Cond::OwnerOnly);
    sim.server().add_subobject(hidden, Gem { carats: SECRET });
    sim.server().rpc(hidden).sparkle();
    sim.step();
    let mut it = sim.server().get_mut(safe).unwrap();
    it.initial = SECRET;
    it.replay_only = 4;
    it.custom = 5;
    sim.step();
    sim.server().set_field_active(safe, Safe::CUSTOM_FIELD, true);
    sim.step();

    let file = taping.finish();
    assert!(!has_secret(&file));
    let mut playback = play(game(), &file);
    for (time, expected) in [(Duration::MAX, [4, 2, 3, 5]), (Duration::ZERO, [1, 2, 3, 0])] {
        playback.seek(time).unwrap();
        let it = playback.world_ref().get(safe).unwrap();
        assert_eq!([it.replay_only, it.replay_or_owner, it.initial, it.custom], expected);
        assert_eq!(playback.world().refs::<Gem>(), []);
    }
}

#[test]
fn what_is_for_some_players_only_stays_out() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    let taping = Taping::start(sim.server());
    let controller = sim.controller(client);
    let world = sim.server();
    let with = |settings| Spawn::new().owner(controller).settings(settings);
    let private = world.spawn_with(spy(), with(ActorSettings::new().only_relevant_to_owner()));
    let follower = world.spawn_with(spy(), with(ActorSettings::new().use_owner_relevancy()));
    let attached = world.spawn(spy());
    let local = world.spawn_local(spy());
    world.attach(attached, private);
    let public = world.spawn_with(Hero::default(), Spawn::new().owner(controller));
    Hero::tell(world, public, &SECRET.to_string());
    for hero in [private, follower, attached, local] {
        world.rpc(hero).shout(SECRET.to_string());
    }
    sim.settle();

    let file = taping.finish();
    assert!(!has_secret(&file));
    let mut playback = play(game(), &file);
    assert_eq!(playback.world().actors().collect::<Vec<_>>(), [public.id()]);
    assert_eq!(playback.world().owner(public), Some(controller.id()));
    assert_eq!(playback.world().local_controller(), None);
}

#[test]
fn an_actor_and_its_followers_leave_while_it_is_private() {
    let mut sim = Sim::dedicated(game(), 1);
    let taping = Taping::start(sim.server());
    let leader = sim.server().spawn(Hero::default());
    let follower = sim.server().spawn(Hero::default());
    sim.server().attach(follower, leader);
    for (is_private, name) in [(false, "a".into()), (true, SECRET.to_string()), (false, "b".into())]
    {
        let slow = ActorSettings::new().update_hz(1.0);
        let settings = if is_private { slow.only_relevant_to_owner() } else { slow };
        sim.server().configure(leader, |_| settings);
        for hero in [leader, follower] {
            sim.server().get_mut(hero).unwrap().name = String::clone(&name);
        }
        sim.server().force_update(follower);
        if is_private {
            sim.server().force_update(leader);
        }
        sim.step();
    }
    let file = taping.finish();
    assert!(!has_secret(&file));
    let mut playback = play(game(), &file);
    for expected in ["aa", "", "bb"] {
        let names: String = playback.world().iter::<Hero>().map(|(_, it)| &*it.name).collect();
        assert_eq!(names, expected);
        playback.step().unwrap();
    }
}

#[test]
fn an_actor_that_stops_replicating_freezes_and_one_that_is_torn_off_stays() {
    let mut sim = Sim::dedicated(game(), 1);
    let taping = Taping::start(sim.server());
    let frozen = sim.server().spawn(Hero::default());
    let torn = sim.server().spawn(Hero::default());
    sim.step();
    sim.server().set_replicates(frozen, false);
    sim.server().get_mut(frozen).unwrap().name = SECRET.to_string();
    sim.server().get_mut(torn).unwrap().health = 7;
    sim.server().tear_off(torn);
    sim.step();
    sim.server().get_mut(frozen).unwrap().name = "back".into();
    sim.server().set_replicates(frozen, true);
    sim.server().destroy(torn);
    sim.step();

    let file = taping.finish();
    assert!(!has_secret(&file));
    let mut playback = play(game(), &file);
    playback.tick(Duration::from_secs(1)).unwrap();
    let world = playback.world();
    assert_eq!(world.get(frozen).unwrap().name, "back");
    assert_eq!((world.role(torn), world.get(torn).unwrap().health), (NetRole::Authority, 7));
    assert!(drain_log(world).iter().all(|line| !line.starts_with("end")));
    playback.seek(Duration::ZERO).unwrap();
    let world = playback.world();
    assert_eq!((world.role(torn), world.get(torn).unwrap().health), (NetRole::SimulatedProxy, 0));
}

#[test]
fn tools_find_the_place_of_any_common_location() {
    #[derive(Replicate, Default)]
    struct Ship {
        #[replicated(location)]
        movement: Interpolated<Movement>,
    }
    #[derive(Replicate, Default)]
    struct Walker {
        #[replicated(location)]
        body: Character,
    }
    #[derive(Replicate, Default)]
    struct Token {
        #[replicated(location)]
        at: [f32; 2],
    }
    impl Actor for Ship {}
    impl Actor for Walker {}
    impl Actor for Token {}

    let mut sim = Sim::dedicated(game().actor::<Ship>().actor::<Walker>().actor::<Token>(), 1);
    let taping = Taping::start(sim.server());
    let world = sim.server();
    let at = Vec3::new(1.5, -2.0, 0.0);
    world.spawn(Hero { position: at, ..Hero::default() });
    world.spawn(Ship { movement: Movement::at(at).into() });
    world.spawn(Walker { body: Character::at(at) });
    world.spawn(Token { at: [at.x, at.y] });
    world.spawn(Safe::default());
    sim.step();
    let mut replay = open(&taping.finish()).unwrap();
    replay.seek(Duration::ZERO).unwrap();
    let places: Vec<_> = replay.actors().map(|actor| actor.location()).collect();
    assert_eq!(places, [Some(at), Some(at), Some(at), Some(at), None]);
}

#[test]
fn a_held_write_that_the_first_frame_takes_still_reaches_clients() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect(Link::perfect());
    let held = ActorSettings::new().dormancy(Dormancy::DormantAll).manual_flush();
    let hero = sim.server().spawn_with(Hero::default(), Spawn::new().settings(held));
    sim.settle();
    sim.server().get_mut(hero).unwrap().health = 5;
    sim.run_for(Duration::from_secs(2));
    let taping = Taping::start(sim.server());
    sim.run_for(Duration::from_secs(2));
    assert_eq!(sim.client(client).get(hero).unwrap().health, 0);
    sim.server().flush_dormancy(hero);
    sim.settle();
    assert_eq!(sim.client(client).get(hero).unwrap().health, 5);
    assert_eq!(play(game(), &taping.finish()).world().get(hero).unwrap().health, 5);
}
