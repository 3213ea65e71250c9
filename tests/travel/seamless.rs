//! Seamless travel keeps the connections and the controllers, and nothing else of the old map.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::{bad, on_both_links};

use crate::voyage::*;

fn sail(sim: &mut Sim, url: &str) {
    sim.server().server_travel(Travel::to(url).seamless()).unwrap();
}

#[test]
fn the_connection_and_the_controller_stay_and_the_rest_ends() {
    on_both_links(|link, seed| {
        let mut sim = Sim::listen(game(), seed);
        let client = sim.connect(link);
        sim.settle();
        let before =
            (sim.connection(client), sim.controller(client), sim.server().local_controller());

        sail(&mut sim, "/Reef");
        sim.settle();
        sim.assert_converged();
        assert_eq!(
            (sim.connection(client), sim.controller(client), sim.server().local_controller()),
            before
        );
        for world in [sim.server_ref(), sim.client_ref(client)] {
            assert_in(world, "Reef");
            assert_eq!(maps_seen(world), ["Port", "Reef"]);
        }
        assert_eq!(take_log(sim.server()), ["sailor ends: Travel"]);
        assert_eq!(take_log(sim.client(client)), ["sailor ends: Travel"]);
    });
}

#[test]
fn travel_converges_under_loss_with_a_late_joiner_a_slow_loader_and_two_travels_in_a_row() {
    for seed in 0..24 {
        let mut sim = Sim::listen(game(), seed);
        let steady = sim.connect(bad());
        let slow = sim.connect(bad());
        sim.settle();
        sim.client(slow).insert_resource(SlowDisk(150));
        set_busy(&mut sim, &[steady, slow], true);
        sim.run_for(ms(500));

        let travel = |url, is_seamless| {
            if is_seamless { Travel::to(url).seamless() } else { Travel::to(url) }
        };
        sim.server().server_travel(travel("/Reef", seed & 1 == 0)).unwrap();
        sim.run_for(ms(33 * (seed / 4)));
        let late = sim.connect(bad());
        step_until(&mut sim, |sim| sim.server().map_name() == Some("Reef"));
        sim.server().server_travel(travel("/Île", seed & 2 == 0)).unwrap();
        step_until(&mut sim, |sim| sim.client(steady).map_name() == Some("Île"));
        assert_eq!(sim.client(slow).map_name(), None, "nobody waits for the slow one");
        sim.run_for(ms(8000));

        set_busy(&mut sim, &[steady, slow], false);
        sim.settle();
        sim.assert_converged();
        assert_eq!(sim.server().controllers().len(), 4);
        for client in [steady, slow, late] {
            let world = sim.client_ref(client);
            assert_eq!(sim.disconnect_reason(client), None);
            assert_in(world, "Île");
            assert!(world.get(radio(world)).unwrap().heard > 0);
        }
    }
}

#[test]
fn a_loading_client_is_in_the_transition_map_and_the_server_knows() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    // Longer than the time-out for silence.
    sim.client(client).insert_resource(SlowDisk(900));
    sail(&mut sim, "/Reef");
    sim.run_for(ms(25_000));

    let controller = sim.controller(client);
    let world = sim.client_ref(client);
    assert_eq!((world.map_name(), world.destination()), (None, Some("Reef")));
    assert_eq!((world.iter::<Spinner>().count(), world.iter::<Rock>().count()), (1, 0));
    assert_eq!(world.local_controller(), Some(controller));
    assert_in(sim.server(), "Reef");
    assert!(sim.server().is_travelling(controller) && sim.server().pawn_of(controller).is_none());

    sim.settle();
    assert_in(sim.client(client), "Reef");
    assert!(!sim.server().is_travelling(controller));
}

#[test]
fn reliable_calls_run_in_the_map_that_they_were_made_for() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let client = sim.connect(link);
        sim.settle();
        sim.client(client).insert_resource(SlowDisk(90));
        let radio = radio(sim.client(client));

        sim.server().rpc(radio).tell("goodbye".into());
        sim.client(client).rpc(radio).ask("why".into());
        sail(&mut sim, "/Reef");
        step_until(&mut sim, |sim| {
            sim.server().map_name() == Some("Reef") && sim.client(client).map_name().is_none()
        });
        sim.server().rpc(radio).tell("one".into());
        sim.client(client).rpc(radio).ask("when".into());
        sim.step();
        sim.server().rpc(radio).tell("two".into());
        sim.settle();

        let told =
            ["told goodbye in Port", "sailor ends: Travel", "told one in Reef", "told two in Reef"];
        assert_eq!(take_log(sim.client(client)), told);
        assert_eq!(
            take_log(sim.server()),
            ["seat 0 asked why in Port", "seat 0 asked when in Reef"]
        );
    });
}

#[test]
fn calls_that_wait_for_a_loading_client_are_bounded() {
    let mut sim = Sim::dedicated(game().limits(Limits::new().reliable_queue_bytes(4096)), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    sim.client(client).insert_resource(SlowDisk(900));
    let radio = radio(sim.client(client));
    sail(&mut sim, "/Reef");
    sim.run_for(ms(1000));
    for _ in 0..100 {
        sim.server().rpc(radio).tell("x".repeat(100));
    }
    sim.settle();
    assert_eq!(
        sim.disconnect_reason(client),
        Some(DisconnectReason::ReliableOverflow("Radio::tell".into()))
    );
}

#[test]
fn a_stalled_client_holds_the_server_up_for_four_seconds_and_then_catches_up() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect(bad());
    sim.settle();
    set_busy(&mut sim, &[client], true);
    sim.run_for(ms(300));
    sim.set_stalled(client, true);
    sail(&mut sim, "/Reef");
    sim.run_for(ms(3900));
    assert_eq!(
        (sim.server_ref().map_name(), sim.server_ref().destination()),
        (Some("Port"), Some("Reef"))
    );
    sim.run_for(ms(400));
    assert_eq!(sim.server().map_name(), Some("Reef"));
    sail(&mut sim, "/Cove");
    sim.run_for(ms(6000));

    sim.set_stalled(client, false);
    set_busy(&mut sim, &[client], false);
    sim.settle();
    sim.assert_converged();
    assert_in(sim.client(client), "Cove");
    assert_eq!(maps_seen(sim.client(client)), ["Port", "Cove"]);
}

#[test]
fn no_reference_ever_resolves_in_a_later_map_and_ids_stay_small() {
    let mut sim = Sim::listen(game(), 1);
    let client = sim.connect(bad());
    let mut old: Vec<NetId> = Vec::new();
    // More travels than there are epochs, and often to the same map.
    for round in 0..40 {
        sim.settle();
        sim.assert_converged();
        for world in [sim.server_ref(), sim.client_ref(client)] {
            assert_eq!(old.iter().find(|&&id| world.contains(id)), None);
        }
        let world = sim.server();
        old.extend(world.iter::<Rock>().map(|(rock, _)| rock.id()));
        old.extend(world.iter::<Sailor>().map(|(sailor, _)| sailor.id()));
        match round % 10 {
            8 => world.server_travel("/Reef"),
            _ => world.server_travel(Travel::to(["/Reef", "/Reef", "/Île"][round % 3]).seamless()),
        }
        .unwrap();
    }
    let slot = |id: &NetId| id.to_string()[1..].split('.').next().unwrap().parse::<u32>().unwrap();
    assert!(old.iter().map(slot).max() < Some(24), "the slots of old maps are used again");
}

#[test]
fn a_server_that_cannot_load_takes_its_players_to_the_default_map() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect(bad());
    sim.settle();
    sim.server().insert_resource(Broken("Reef"));
    sail(&mut sim, "/Reef");
    sim.settle();
    sim.assert_converged();
    let error = TravelError::LoadFailed { map: "Reef".into(), cause: "a file is missing".into() };
    assert_eq!(sim.server().travel_error(), Some(&error));
    assert!(sim.server().options().contains("closed"));
    assert_in(sim.client(client), "Port");
}

#[test]
fn a_game_without_maps_can_restart() {
    #[derive(Replicate, Default)]
    struct Door {
        #[replicated]
        open: bool,
    }
    impl Actor for Door {}
    let game =
        Game::new("doors").actor::<Door>().level("hall", |level| _ = level.place(Door::default()));
    for travel in [Travel::to("?again"), Travel::to("?again").seamless()] {
        let mut sim = Sim::dedicated(game.clone().on_start(|world| log(world, "start")), 1);
        let client = sim.connect(bad());
        for (_, mut door) in sim.server().iter_mut::<Door>() {
            door.open = true;
        }
        sim.settle();
        sim.server().server_travel(travel).unwrap();
        sim.settle();
        sim.assert_converged();
        let doors: Vec<bool> =
            sim.client(client).iter::<Door>().map(|(_, door)| door.open).collect();
        assert_eq!(doors, [false]);
        assert_eq!(take_log(sim.client(client)), ["start", "start"]);
    }
}

#[test]
fn a_replay_follows_both_kinds_of_travel() {
    let mut sim = Sim::dedicated(game(), 1);
    let replay = sim.connect_replay(bad());
    for (travel, map) in [(Travel::to("/Reef").seamless(), "Reef"), (Travel::to("/Île"), "Île")] {
        sim.settle();
        sim.server().server_travel(travel).unwrap();
        sim.settle();
        sim.assert_converged();
        assert_eq!(
            (sim.client_ref(replay).map_name(), sim.connection(replay).get()),
            (Some(map), 1)
        );
    }
}
