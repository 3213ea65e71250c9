//! The smallest case of each fault that the swarm has found.

use std::time::Duration;

use netcore::prelude::*;
use netcore::replay::{Playback, Recording};
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::logs::Logs;

use crate::game::callback_log::{self, Callback, Ran};
use crate::game::fields::Value;
use crate::game::maps::{self, LoadingFrames, STREAMED};
use crate::game::memory_file::MemoryFile;
use crate::game::runner;
use crate::game::types::{self, Chest, Hero, Part};

/// A client that has a hero with a part.
struct Stage {
    sim: Sim,
    client: ClientId,
    controller: NetRef<PlayerController>,
    hero: NetRef<Hero>,
    part: NetRef<Part>,
}

fn stage(settings: ActorSettings) -> Stage {
    let mut sim = Sim::dedicated(types::game().relevancy_grace(Duration::ZERO), 0);
    let client = sim.connect(Link::perfect());
    let hero = sim.server().spawn_with(Hero::default(), Spawn::new().settings(settings));
    let part = sim.server().add_subobject(hero, Part::default());
    sim.settle();
    Stage { controller: sim.controller(client), sim, client, hero, part }
}

/// Runs a frame whose packets are all lost.
fn lose_a_frame(sim: &mut Sim, client: ClientId) {
    sim.set_link(client, Link::perfect().loss(1.0));
    sim.step();
    sim.set_link(client, Link::perfect());
}

/// The value of one field of its target that each call found on a client.
fn found_by_calls(sim: &mut Sim, client: ClientId, name: &str) -> Vec<Value> {
    let field = |entry| match entry {
        Callback::Ran(Ran { fields, .. }) => fields.into_iter().find(|field| field.name == name),
        _ => None,
    };
    callback_log::take(sim.client(client))
        .into_iter()
        .filter_map(field)
        .map(|it| it.value)
        .collect()
}

#[test]
fn a_frozen_copy_learns_of_a_change_of_owner_whose_update_was_lost() {
    let Stage { mut sim, client, controller, hero, .. } =
        stage(Hero::settings().keep_out_of_view());
    sim.server().possess(controller, hero);
    sim.settle();
    sim.server().unpossess(controller);
    lose_a_frame(&mut sim, client);
    sim.server().set_hidden(hero, true);
    sim.settle();
    assert_eq!(sim.client(client).role(hero), NetRole::SimulatedProxy);
}

#[test]
fn a_thawing_copy_gets_its_role_together_with_its_state() {
    let Stage { mut sim, client, controller, hero, .. } =
        stage(Hero::settings().keep_out_of_view());
    sim.server().set_hidden(hero, true);
    sim.settle();
    sim.set_link(client, Link::perfect().send_buffer(1));
    sim.server().get_mut(hero).unwrap().name = "x".repeat(5_000);
    sim.server().possess(controller, hero);
    while sim.client(client).role(hero) != NetRole::AutonomousProxy {
        assert!(sim.now() < Duration::from_secs(10), "the role never came");
        sim.step();
    }
    assert_eq!(sim.client(client).get(hero).unwrap().name.len(), 5_000);
}

#[test]
fn a_call_on_a_subobject_finds_its_state_though_the_client_loses_it_next() {
    for cond in [Cond::Never, Cond::InitialOnly] {
        let Stage { mut sim, client, part, .. } = stage(Hero::settings());
        sim.server().get_mut(part).unwrap().score = 7;
        sim.server().rpc(part).shout(0, String::new());
        lose_a_frame(&mut sim, client);
        sim.server().get_mut(part).unwrap().score = 8;
        sim.server().set_subobject_condition(part, cond);
        sim.settle();
        assert_eq!(found_by_calls(&mut sim, client, "score"), [Value::Number(7)]);
    }
}

#[test]
fn a_call_does_not_bring_the_last_state_of_a_subobject_that_was_removed_out_of_view() {
    let Stage { mut sim, client, hero, part, .. } = stage(Hero::settings());
    sim.set_stalled(client, true);
    sim.server().rpc(part).shout(0, String::new());
    sim.step();
    sim.server().set_hidden(hero, true);
    sim.server().get_mut(part).unwrap().score = 8;
    sim.server().destroy(part);
    sim.step();
    sim.server().set_hidden(hero, false);
    sim.step();
    sim.set_stalled(client, false);
    sim.settle();
    assert_eq!(found_by_calls(&mut sim, client, "score"), [Value::Number(0)]);
}

#[test]
fn a_last_call_on_a_subobject_reaches_its_group() {
    let Stage { mut sim, client, controller, hero, .. } = stage(Hero::settings());
    let world = sim.server();
    let team = Group::new(1);
    let part = world.add_subobject(hero, Part { score: 7, ..Part::default() });
    world.set_subobject_condition(part, Cond::NetGroup);
    world.join_group(part, team);
    world.join_group(controller, team);
    world.rpc(part).shout(0, String::new());
    world.destroy(part);
    sim.settle();
    assert_eq!(found_by_calls(&mut sim, client, "score"), [Value::Number(7)]);
}

#[test]
fn a_call_on_a_removed_subobject_finds_the_fields_of_its_group() {
    for is_still_in_group in [true, false] {
        let Stage { mut sim, client, controller, part, .. } = stage(Hero::settings());
        let world = sim.server();
        let team = Group::new(1);
        world.join_group(part, team);
        world.join_group(controller, team);
        world.get_mut(part).unwrap().plan = 7;
        world.rpc(part).shout(0, String::new());
        lose_a_frame(&mut sim, client);
        if !is_still_in_group {
            sim.server().leave_group(controller, team);
        }
        sim.server().get_mut(part).unwrap().plan = 8;
        sim.server().destroy(part);
        sim.settle();
        let found = found_by_calls(&mut sim, client, "plan");
        let allowed = if is_still_in_group { [7, 8] } else { [0, 7] };
        assert!(allowed.iter().any(|&plan| found == [Value::Number(plan)]), "{found:?}");
    }
}

#[test]
fn a_subobject_removed_after_a_tear_off_stays_on_the_copy() {
    let Stage { mut sim, client, hero, part, .. } = stage(Hero::settings());
    sim.server().tear_off(hero);
    lose_a_frame(&mut sim, client);
    sim.server().destroy(part);
    sim.settle();
    assert_eq!(sim.client(client).role(part), NetRole::Authority);
}

#[test]
fn a_level_actor_brings_the_first_state_of_its_subobjects() {
    let game = types::game().level("hall", |level| _ = level.place(Chest::default()));
    let mut sim = Sim::dedicated(game, 0);
    let [outer, inner] = sim.server().refs::<Part>()[..] else { panic!("a chest has two parts") };
    sim.server().set_subobject_condition(outer, Cond::InitialOnly);
    sim.server().get_mut(outer).unwrap().score = 7;
    sim.server().get_mut(inner).unwrap().born = 8;
    let client = sim.connect(Link::perfect());
    sim.settle();
    assert_eq!(sim.client(client).get(outer).unwrap().score, 7);

    sim.server().set_subobject_condition(inner, Cond::None);
    sim.settle();
    assert_eq!(sim.client(client).get(inner).unwrap().born, 8);
}

#[test]
fn a_call_that_keeps_its_target_for_one_send_brings_nothing_from_the_next() {
    let Stage { mut sim, client, controller, hero, .. } =
        stage(Hero::settings().only_relevant_to_owner());
    sim.server().set_owner(hero, controller);
    sim.server().get_mut(hero).unwrap().score = 7;
    sim.server().rpc(hero).tell(0, String::new());
    sim.server().clear_owner(hero);
    lose_a_frame(&mut sim, client);
    sim.server().get_mut(hero).unwrap().score = 8;
    sim.server().destroy(hero);
    sim.settle();
    assert_eq!(found_by_calls(&mut sim, client, "score"), [Value::Number(7)]);
}

#[test]
fn nothing_starves_when_packets_run_out_before_the_budget() {
    // Each record takes over half a packet. Three seem to fit in two packets, and six do not.
    for count in [3, 6] {
        let mut sim = Sim::dedicated(types::game().bandwidth(None), 0);
        let client = sim.connect(Link::perfect().send_buffer(2));
        let heroes: Vec<_> = (0..count).map(|_| sim.server().spawn(Hero::default())).collect();
        sim.settle();
        for frame in 0..60 {
            for (_, mut hero) in sim.server().iter_mut::<Hero>() {
                hero.score = frame;
                hero.name = format!("{frame:600}");
            }
            sim.step();
        }
        let scores = heroes.iter().map(|&hero| sim.client_ref(client).get(hero).unwrap().score);
        assert!(scores.clone().all(|score| score > 50), "{:?}", scores.collect::<Vec<_>>());
    }
}

#[test]
fn a_client_call_that_cannot_reach_its_target_warns() {
    let logs = Logs::capture();
    let mut sim = Sim::dedicated(types::game().streamed_level(STREAMED, |_| {}), 0);
    let client = sim.connect(Link::perfect());
    sim.settle();
    let owned = Spawn::new().owner(sim.controller(client));
    let far = sim.server().spawn_with(Hero::default(), owned.clone().level(STREAMED));
    let near = sim.server().spawn_with(Hero::default(), owned);
    let part = sim.server().add_subobject(near, Part::default());
    sim.server().set_subobject_condition(part, Cond::SkipOwner);
    sim.server().rpc(far).tell(0, String::new());
    sim.server().rpc(part).tell(1, String::new());
    sim.settle();
    logs.assert_once(&["Hero::tell", "load_level"]);
    logs.assert_once(&["Part::tell", "condition"]);
}

#[test]
fn a_last_state_is_kept_from_a_player_who_left_its_group_in_that_frame() {
    let Stage { mut sim, client, controller, hero, .. } = stage(Hero::settings());
    let team = Group::new(1);
    sim.server().join_group(hero, team);
    sim.server().join_group(controller, team);
    sim.settle();
    sim.server().get_mut(hero).unwrap().plan = 7;
    sim.server().rpc(hero).shout(0, String::new());
    sim.server().destroy(hero);
    sim.server().leave_group(controller, team);
    sim.settle();
    assert_eq!(found_by_calls(&mut sim, client, "plan"), [Value::Number(0)]);
}

/// A game with two maps, whose seamless travel carries every hero.
fn travel_order() -> Game {
    let game = types::game().map("Port", Map::new()).map("Reef", Map::new().load(maps::load));
    game.carry(|world, actors| actors.extend(world.iter::<Hero>().map(|(hero, _)| hero.id())))
}

#[test]
fn a_carried_actor_stays_torn_off_in_whichever_frame_of_the_travel_that_was_ordered() {
    for frames in 0..10 {
        let mut sim = Sim::dedicated(travel_order(), 0);
        let client = sim.connect(Link::perfect());
        let hero = sim.server().spawn(Hero::default());
        sim.server().insert_resource(LoadingFrames(2));
        sim.settle();
        sim.server().server_travel(Travel::to("/Reef").seamless()).unwrap();
        for _ in 0..frames {
            sim.step();
        }
        sim.server().tear_off(hero);
        sim.settle();
        sim.server().get_mut(hero).unwrap().score = 7;
        sim.settle();
        assert!(!sim.server().replicates(hero), "after {frames} frames");
        assert!(sim.client(client).get(hero).is_none_or(|copy| copy.score == 0));
    }
}

#[test]
fn a_carried_copy_is_told_of_a_target_that_arrives_before_its_own_state() {
    let mut sim = Sim::dedicated(travel_order(), 0);
    let client = sim.connect(Link::perfect().send_buffer(1));
    let target = sim.server().spawn(Hero::default());
    sim.server().set_hidden(target, true);
    let hero = Hero { target: Some(target.id()), name: "x".repeat(5_000), ..Hero::default() };
    let hero = sim.server().spawn(hero).id();
    sim.settle();
    sim.server().server_travel(Travel::to("/Reef").seamless()).unwrap();
    sim.run_until(|sim| sim.server().map_name() != Some("Port"));
    sim.server().set_hidden(target, false);
    callback_log::take(sim.client(client));
    sim.settle();
    let is_told = |entry: &Callback| matches!(*entry, Callback::Resolved { hero: who, target: Some(it) } if (who, it) == (hero, target.id()));
    assert!(callback_log::take(sim.client(client)).iter().any(is_told));
}

#[test]
fn a_client_without_players_keeps_its_copies_through_two_travels_in_a_row() {
    let mut sim = Sim::dedicated(travel_order(), 0);
    let client = sim.connect_replay(Link::perfect());
    sim.client(client).insert_resource(LoadingFrames(30));
    sim.server().spawn(Hero::default());
    sim.settle();
    for map in ["/Reef", "/Port"] {
        sim.server().server_travel(Travel::to(map).seamless()).unwrap();
        for _ in 0..10 {
            sim.step();
        }
    }
    sim.settle();
    sim.assert_converged();
    assert!(
        !callback_log::take(sim.client(client)).iter().any(|it| matches!(it, Callback::Ended(..)))
    );
}

#[test]
fn a_replay_catches_up_with_a_subobject_that_leaves_an_initial_condition() {
    let Stage { mut sim, hero, part, .. } = stage(Hero::settings());
    let below = sim.server().add_subobject(part, Part::default());
    sim.server().set_subobject_condition(part, Cond::InitialOnly);
    let file = MemoryFile::default();
    let recording = Recording::start_to(sim.server(), file.clone()).unwrap();
    sim.step();
    for (_, mut part) in sim.server().iter_mut::<Part>() {
        part.score = 7;
        part.born = 8;
    }
    sim.step();
    sim.server().set_subobject_condition(part, Cond::None);
    sim.step();
    recording.finish().unwrap();

    let mut playback = Playback::new(types::game(), file.open().unwrap()).unwrap();
    while playback.step().unwrap() {}
    assert!(playback.world().contains(hero));
    for id in [part, below] {
        assert_eq!(playback.world().get(id).map(|it| (it.score, it.born)), Some((7, 0)));
    }
}

#[test]
fn a_simulation_forgets_the_connections_that_have_ended() {
    let mut sim = Sim::dedicated(Game::new("empty"), 0);
    let client = sim.connect(Link::perfect().duplicate(0.5));
    let mut reconnect = |times| {
        for _ in 0..times {
            sim.settle();
            sim.client(client).reconnect().unwrap();
        }
    };
    reconnect(30);
    let growth = allocation_counter::measure(|| reconnect(200)).bytes_current;
    assert!(growth < 10_000, "it grew by {growth} bytes");
}

#[test]
fn a_login_that_finishes_late_does_not_replace_a_newer_connection() {
    let mut sim = Sim::dedicated(travel_order().default_map("Reef"), 0);
    let first = sim.connect(Link::perfect());
    sim.settle();
    let token = format!("token={}", sim.client(first).reconnect_token().unwrap());
    let [older, newer] = [(); 2].map(|()| sim.connect_with_options(&token, Link::perfect()));
    sim.client(older).insert_resource(LoadingFrames(30));
    sim.settle();
    let reasons = [older, newer].map(|client| sim.disconnect_reason(client));
    assert_eq!(reasons, [Some(DisconnectReason::Replaced), None]);
}

#[test]
fn a_list_that_was_long_gives_its_room_back() {
    let Stage { mut sim, hero, .. } = stage(Hero::settings());
    let mut fill = |len: usize| {
        for _ in 0..len / 100 {
            sim.server().get_mut(hero).unwrap().list.extend(0..100);
            sim.settle();
        }
        for left in (0..len).step_by(100).rev() {
            sim.server().get_mut(hero).unwrap().list.truncate(left);
            sim.settle();
        }
    };
    fill(200);
    let growth = allocation_counter::measure(|| fill(2_000)).bytes_current;
    // The game's own two lists keep their room, of four bytes an item.
    assert!(growth < 60_000, "it grew by {growth} bytes");
}

#[test]
fn a_torn_off_copy_keeps_its_links_when_the_other_end_goes() {
    let Stage { mut sim, client, hero, .. } = stage(ActorSettings::new());
    let owner = sim.server().spawn(Chest::default());
    sim.server().set_owner(hero, owner);
    sim.server().tear_off(hero);
    sim.settle();
    sim.server().destroy(owner);
    sim.settle();
    assert_eq!(sim.client(client).owner(hero), Some(owner.id()));
}

#[test]
fn a_dying_actor_s_last_call_is_recorded_if_its_leader_is_public_by_then() {
    for becomes_public in [true, false] {
        let Stage { mut sim, hero, .. } = stage(ActorSettings::new());
        let reach = |is_public: bool| {
            if is_public {
                ActorSettings::new()
            } else {
                ActorSettings::new().only_relevant_to_owner()
            }
        };
        let leader = Spawn::new().settings(reach(!becomes_public));
        let leader = sim.server().spawn_with(Chest::default(), leader);
        sim.server().attach(hero, leader);
        let file = MemoryFile::default();
        let recording = Recording::start_to(sim.server(), file.clone()).unwrap();
        sim.settle();

        sim.server().rpc(hero).shout(1, String::new());
        sim.server().configure(leader, |_| reach(becomes_public));
        sim.server().destroy(hero);
        sim.settle();
        recording.finish().unwrap();

        let mut playback = Playback::new(types::game(), file.open().unwrap()).unwrap();
        while playback.step().unwrap() {}
        let has_run =
            callback_log::take(playback.world()).iter().any(|it| matches!(it, Callback::Ran(_)));
        assert_eq!(has_run, becomes_public);
    }
}

#[test]
fn a_hitch_right_after_joining_does_not_have_the_servers_future_drawn() {
    for frames_before_hitch in 0..8 {
        let mut sim = Sim::dedicated(runner::add_runners(types::game()), 0);
        let client = sim.connect(Link::perfect().latency(Duration::from_millis(300)));
        sim.run_until(|sim| sim.client(client).local_controller().is_some());
        sim.run_for(Sim::FRAME * frames_before_hitch);
        sim.set_stalled(client, true);
        sim.run_for(Duration::from_secs(1));
        sim.set_stalled(client, false);
        for _ in 0..30 {
            sim.step();
            let shown = sim.client(client).shown_time();
            let present = sim.server().elapsed();
            assert!(shown <= present, "{shown:?} is drawn at {present:?}");
        }
    }
}
