//! Hard travel drops each client, which joins again by itself.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::{bad, on_both_links};

use crate::voyage::*;

#[test]
fn clients_come_back_as_new_players_with_their_options_and_token() {
    on_both_links(|link, seed| {
        let mut sim = Sim::listen(game(), seed);
        let client = sim.connect_with_options("name=Al", link);
        sim.settle();
        let old = sim.controller(client);
        let token = sim.client(client).reconnect_token();
        let radio = radio(sim.client(client));

        sim.server().rpc(radio).tell("goodbye".into());
        sim.server().server_travel("/reef?tide=low").unwrap();
        sim.settle();
        sim.assert_converged();

        let new = sim.controller(client);
        assert!(new != old && !sim.server().contains(old));
        assert_eq!(sim.server().login_options(new).unwrap().get("name"), Some("Al"));
        assert!(token.is_some() && sim.client(client).reconnect_token() == token);
        assert_eq!(
            (sim.disconnect_reason(client), sim.client(client).travel_error()),
            (None, None)
        );
        assert_in(sim.client(client), "Reef");
        assert_eq!(maps_seen(sim.client(client)), ["Reef"]);
        assert_eq!(take_log(sim.client(client)), ["told goodbye in Port", "sailor ends: Travel"]);
        assert_eq!(take_log(sim.server()), ["Al left: Travelling", "sailor ends: Travel"]);
        assert_eq!(sim.server().options().get("tide"), Some("low"));
        assert_eq!(
            sim.client(client).options().get("tide"),
            None,
            "a server's options are its secret"
        );
    });
}

#[test]
fn plain_resources_and_the_clock_outlive_maps_and_map_resources_do_not() {
    for travel in [Travel::to("/Reef"), Travel::to("/Reef").seamless()] {
        let mut sim = Sim::dedicated(game(), 1);
        let client = sim.connect(Link::perfect());
        sim.run_for(ms(5000));
        let fill = |world: &mut World| {
            world.insert_resource(7_u8);
            world.insert_map_resource(7_u16);
        };
        fill(sim.server());
        fill(sim.client(client));
        sim.server().server_travel(travel).unwrap();
        sim.settle();
        for world in [sim.server_ref(), sim.client_ref(client)] {
            assert_eq!((world.resource::<u8>(), world.resource::<u16>()), (Some(&7), None));
            assert_eq!(world.elapsed(), sim.now());
        }
    }
}

#[test]
fn hooks_and_systems_run_in_their_maps_alone() {
    let note = |text: &'static str| move |world: &mut World| log(world, text);
    let system = |text: &'static str| move |world: &mut World, _| log(world, text);
    let slow = |world: &mut World| {
        if world.elapsed() < ms(150) { Loading::Pending } else { Loading::Done }
    };
    let game = Game::new("hooks")
        .on_start(note("game starts"))
        .on_frame(note("frame"))
        .system(Phase::PreTick, system("game"))
        .map(
            "B",
            Map::new().load(slow).on_start(note("B starts")).system(Phase::PreTick, system("B")),
        )
        .map("A", Map::new().on_start(note("A starts")).system(Phase::PreTick, system("A")))
        .default_map("a")
        .transition_map(
            Map::new().on_start(note("wait")).system(Phase::PreTick, system("waiting")),
        );
    let mut instance = GameInstance::standalone(game);
    instance.server_travel(Travel::to("B").seamless()).unwrap();
    let frames = (0..4).map(|_| {
        instance.tick(ms(50));
        take_log(instance.world()).join(", ")
    });
    let expected = [
        "game starts, A starts, frame, game, A",
        "wait, frame, waiting",
        "frame, waiting",
        "game starts, B starts, frame, game, B",
    ];
    assert_eq!(frames.collect::<Vec<_>>(), expected);
}

#[test]
fn an_order_that_is_repeated_in_every_frame_makes_one_travel() {
    let map = Map::new().system(Phase::PostTick, |world, _| {
        if world.is_server() && !world.controllers().is_empty() {
            world.server_travel("/Cove").unwrap();
        }
    });
    let game = game().map("Gate", map).default_map("Gate").change_feed();
    let mut sim = Sim::dedicated(game, 1);
    sim.connect(bad());
    sim.settle();
    let changes = sim.server().drain_changes().into_iter();
    let maps: Vec<_> = changes.filter(|change| matches!(change, Change::MapStarted(_))).collect();
    assert_eq!(maps, ["Gate", "Cove"].map(|map| Change::MapStarted(map.into())));
}

#[test]
fn a_client_waits_for_a_server_that_loads_for_longer_than_any_time_out() {
    let mut sim = Sim::dedicated(game().timeout(ms(1000)), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    sim.server().insert_resource(SlowDisk(300));
    sim.server().server_travel("/Reef").unwrap();
    sim.settle();
    assert!(sim.now() > ms(10_000));
    assert_eq!(sim.disconnect_reason(client), None);
    assert_in(sim.client(client), "Reef");
}

#[test]
fn a_streamed_level_is_asked_for_in_each_map() {
    let cave = Map::new()
        .streamed_level("cave", |level| _ = level.place(Rock { map: "Cliff".into(), wear: 0 }))
        .on_start(|world| world.load_level("cave"));
    let mut sim = Sim::dedicated(game().map("Cliff", cave), 1);
    let client = sim.connect(bad());
    for travel in [Travel::to("/Cliff"), Travel::to("/Cliff").seamless()] {
        sim.settle();
        sim.server().server_travel(travel).unwrap();
        sim.settle();
        for (_, mut rock) in sim.server().iter_mut::<Rock>() {
            rock.wear += 1;
        }
        sim.settle();
        let wear: Vec<u32> = sim.client(client).iter::<Rock>().map(|(_, rock)| rock.wear).collect();
        assert_eq!(wear, [1]);
    }
}

#[test]
fn a_client_with_other_maps_is_told_which() {
    let mut sim = Sim::dedicated(game().map("Cliff", Map::new()), 1);
    let client = sim.connect_with(game(), Link::perfect());
    sim.settle();
    let reason = sim.disconnect_reason(client).unwrap();
    assert!(
        matches!(&reason, DisconnectReason::Mismatch(text) if text.contains("Cliff")),
        "{reason}"
    );
}

#[test]
fn a_silent_client_holds_a_hard_travel_up_for_four_seconds() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    sim.set_stalled(client, true);
    sim.server().server_travel("/Reef").unwrap();
    sim.run_for(ms(3900));
    assert_eq!(sim.server().map_name(), Some("Port"));
    sim.run_for(ms(400));
    assert_eq!(sim.server().map_name(), Some("Reef"));
    sim.set_stalled(client, false);
    sim.settle();
    assert_in(sim.client(client), "Reef");
}
