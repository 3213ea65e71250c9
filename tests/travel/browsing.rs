//! Machines that host, join, change servers and lose them.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_test_support::links::{bad, on_both_links};

use crate::voyage::*;

#[test]
fn a_menu_hosts_closes_and_hosts_again_on_the_same_port() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let host = sim.open("/Port", link);
        let guest = sim.open("/Port", link);
        for map in ["Reef", "Île"] {
            sim.client(host).browse(format!("/{map}?listen")).unwrap();
            sim.step();
            let url = sim.client(host).join_url().unwrap().clone();
            assert_eq!((url.port(), sim.client(host).net_mode()), (7777, NetMode::ListenServer));
            sim.client(guest).client_travel(&url).unwrap();
            sim.settle();
            sim.assert_converged();
            assert_eq!(sim.disconnect_reason(guest), None);
            assert_in(sim.client(guest), map);

            sim.client(host).browse("/Port").unwrap();
            sim.settle();
            assert_eq!(
                (sim.client_ref(host).net_mode(), sim.client_ref(host).join_url()),
                (NetMode::Standalone, None)
            );
            let world = sim.client_ref(guest);
            assert_in(world, "Port");
            assert!(world.net_mode() == NetMode::Standalone && world.options().contains("closed"));
            assert_eq!(
                world.travel_error(),
                Some(&TravelError::Disconnected(DisconnectReason::ServerShutdown(String::new())))
            );
            assert_eq!(
                sim.disconnect_reason(guest),
                Some(DisconnectReason::ServerShutdown(String::new()))
            );
        }
    });
}

#[test]
fn a_dedicated_server_that_browses_drops_its_players_and_listens_on() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect(bad());
    sim.settle();
    sim.server().browse("/Reef").unwrap();
    sim.settle();
    assert_eq!(
        sim.disconnect_reason(client),
        Some(DisconnectReason::ServerShutdown(String::new()))
    );
    sim.client(client).reconnect().unwrap();
    sim.settle();
    assert_in(sim.client(client), "Reef");
    assert_eq!(sim.server().browse("elsewhere"), Err(TravelError::Dedicated));
}

#[test]
fn a_server_sends_a_player_to_another_which_never_sees_its_token() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        let east = sim.add_server("east", "/Reef");
        let client = sim.connect_with_options("name=Al", link);
        sim.settle();
        let controller = sim.controller(client);
        let token = sim.client(client).reconnect_token();
        let radio = radio(sim.client(client));

        sim.server().rpc(radio).tell("goodbye".into());
        sim.server().send_player(controller, Travel::to("east?door=2").relative()).unwrap();
        sim.settle();
        sim.assert_converged();
        assert_in(sim.client(client), "Reef");
        assert_eq!(take_log(sim.client(client)), ["told goodbye in Port", "sailor ends: Travel"]);
        assert_eq!(take_log(sim.server()), ["Al left: Travelling"]);
        let options = sim.client_ref(east).login_options(sim.controller(client)).unwrap();
        assert_eq!(options.to_string(), "?name=Al?door=2");
        assert_ne!(sim.client(client).reconnect_token(), token);
    });
}

#[test]
fn a_player_who_is_sent_away_and_kicked_at_once_still_goes_there() {
    on_both_links(|link, seed| {
        let mut sim = Sim::dedicated(game(), seed);
        sim.add_server("east", "/Reef");
        let client = sim.connect(link);
        sim.settle();
        let controller = sim.controller(client);
        sim.server().send_player(controller, "east").unwrap();
        sim.server().kick(controller, "go");
        sim.settle();
        assert_eq!(sim.disconnect_reason(client), None);
        assert_in(sim.client(client), "Reef");
    });
}

#[test]
fn each_failed_travel_has_its_error_and_leaves_an_instance_that_can_travel() {
    let mut sim = Sim::dedicated(game(), 1);
    sim.add_server("east", "/Reef");
    let client = sim.open("nobody.example", Link::perfect());
    sim.settle();
    let error = sim.client(client).travel_error().unwrap();
    assert!(
        matches!(error, TravelError::Disconnected(DisconnectReason::Unreachable(text)) if text.contains("nobody.example:7777"))
    );
    assert_in(sim.client(client), "Port");

    sim.client(client).insert_resource(Broken("Reef"));
    sim.client(client).client_travel("east").unwrap();
    sim.settle();
    assert_eq!(
        sim.disconnect_reason(client),
        Some(DisconnectReason::LoadFailed("a file is missing".into()))
    );
    assert_in(sim.client(client), "Port");

    let pawn = sim.client(client).local_pawn::<Sailor>();
    sim.client(client).browse("/Cove?listen=host:port").unwrap();
    sim.settle();
    assert!(matches!(sim.client(client).travel_error(), Some(TravelError::CannotListen(_))));
    assert_eq!(sim.client(client).local_pawn(), pawn, "it never left");

    let url = sim.join_url();
    sim.client(client).client_travel(url).unwrap();
    sim.settle();
    assert_eq!((sim.disconnect_reason(client), sim.client(client).travel_error()), (None, None));
    assert_eq!(sim.client(client).server_travel("/Reef"), Err(TravelError::NotServer));
    assert_eq!(sim.server().reconnect(), Err(TravelError::NoServer));
    let controller = sim.controller(client);
    assert!(matches!(
        sim.server().send_player(controller, "/Port?listen"),
        Err(TravelError::Refused(_))
    ));
    sim.assert_converged();
}

#[test]
fn a_reference_from_a_server_resolves_to_nothing_in_a_later_map_of_the_clients_own() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    let mut old: Vec<NetId> = Vec::new();
    for url in ["/Port", "/Reef?listen", "/Reef?listen", "/Port"] {
        old.extend(sim.client(client).actors());
        sim.client(client).browse(url).unwrap();
        sim.settle();
        assert!(old.len() >= 3 && old.iter().all(|&id| !sim.client_ref(client).contains(id)));
    }
}

#[test]
fn a_client_that_leaves_stays_where_it_is() {
    let mut sim = Sim::dedicated(game(), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();
    sim.disconnect(client);
    sim.settle();
    assert_eq!(
        (sim.client_ref(client).net_mode(), sim.client_ref(client).travel_error()),
        (NetMode::Client, None)
    );
}

#[test]
fn a_server_that_has_shut_down_starts_again_only_by_browsing() {
    let mut sim = Sim::listen(game(), 1);
    sim.server().server_travel("/Reef").unwrap();
    sim.shut_down("");
    sim.server().add_local_player("").unwrap();
    sim.settle();
    assert_eq!(sim.server().server_travel("/Reef"), Err(TravelError::ShutDown));

    sim.server().browse("/Cove?listen").unwrap();
    sim.step();
    let client = sim.connect(Link::perfect());
    sim.settle();
    assert_in(sim.client(client), "Cove");
    assert_eq!(sim.server().controllers().len(), 3);
}
