//! An inspector through travel, on a client, on a game that hangs, and at its end.

use std::net::TcpListener;
use std::time::Duration;

use netcore::inspector::Inspector;
use netcore::prelude::*;
use netcore_tests::village::{Village, game, get, inspector, while_running};

#[test]
fn it_follows_the_server_from_map_to_map() {
    let mut village = Village::new();
    for (travel, map) in [(Travel::to("/Mill").seamless(), "Mill"), (Travel::to("/Green"), "Green")]
    {
        village.plant(3);
        village.sim.server().server_travel(travel).unwrap();
        village.sim.settle();
        village.sim.run_for(Duration::from_secs(1));

        let status = village.json("status");
        assert_eq!(status["map"], map);
        let players = status["connections"].as_array().unwrap();
        assert!(players.len() == 2 && players.iter().any(|it| it["name"] == "Ada"), "{status}");
        let list = village.json("actors?search=tree");
        assert_eq!(list["found"], 0);
        assert_eq!(list["total"], village.sim.server().actors().count());
        assert_ne!(village.json("costs")["costs"][0]["bytes"], 0);
    }
}

#[test]
fn it_follows_a_game_from_its_menu_to_a_server() {
    let mut server = GameInstance::dedicated(game(), "127.0.0.1:0").unwrap();
    let mut player = GameInstance::standalone(game());
    player.set_inspector(inspector());
    let address = player.inspector().unwrap().local_addr();
    player.tick(Duration::ZERO);
    assert_eq!(get(address, "/api/v1/status").json()["mode"], "standalone");

    player.world().client_travel(server.join_url().unwrap().as_str()).unwrap();
    let frame = || {
        for it in [&mut server, &mut player] {
            it.tick(Duration::ZERO);
        }
    };
    while_running(frame, || {
        let ask = |path: &str| get(address, &format!("/api/v1/{path}")).json();
        let has_joined = |_| {
            std::thread::sleep(Duration::from_millis(50));
            ask("status")["connections"][0]["number"] == 0
                && ask("actors?search=autonomous+hero")["found"] == 1
        };
        assert!((0..200).any(has_joined));
        assert_eq!(ask("status")["mode"], "client");
        let hero = ask("map")["eyes"][0]["target"].clone();
        let actor = ask(&format!("actors/{}?connection=1", hero.as_str().unwrap()));
        assert_eq!([&actor["role"], &actor["fields"][2]["value"]], ["autonomous", "30"]);
        assert!(actor["explanation"].is_null() && actor["dormancy"].is_null());
    });
}

#[test]
fn a_game_that_hangs_still_has_figures() {
    let mut village = Village::new();
    let refused = get(village.address, "/api/v1/actors");
    assert_eq!((refused.status, &*refused.body), (503, "the game is not running its frames\n"));
    assert!(get(village.address, "/api/v1/status").json()["age"].as_f64().unwrap() > 2.0);
    assert!(get(village.address, "/metrics").body.contains("netcore_connections 2\n"));
    assert_eq!(village.json("actors")["total"], 4);
}

#[test]
fn taking_it_away_leaves_the_game_as_it_was_and_frees_the_port() {
    let mut village = Village::new();
    let error = Inspector::bind(village.address).unwrap_err();
    assert_eq!(error.kind(), std::io::ErrorKind::AddrInUse);
    assert!(!village.sim.stats().types.is_empty());

    let inspector = village.sim.take_inspector().unwrap();
    assert_eq!(inspector.url(), format!("http://{}/", village.address));
    assert!(village.sim.stats().types.is_empty() && village.sim.inspector().is_none());
    drop(inspector);
    TcpListener::bind(village.address).unwrap();
}

#[test]
fn by_default_each_has_its_own_port_on_loopback() {
    let inspectors = [(); 2].map(|()| Inspector::local().unwrap());
    let [first, second] = inspectors.each_ref().map(Inspector::local_addr);
    assert!(first.ip().is_loopback() && second.ip().is_loopback() && first != second);
}
