//! The ways to write a map's name.

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore_test_support::links::on_both_links;

#[test]
fn slashes_around_a_name_do_not_count_and_a_path_may_be_left_out() {
    on_both_links(|link, seed| {
        let game = Game::new("maps").map("Menu", Map::new()).map("/Game/Maps/Lobby", Map::new());
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        for url in ["/Game/Maps/Lobby", "/Game/Maps/Lobby/?mode=duel", "/Lobby/", "/Lobby"] {
            for (url, name) in [(url, "Lobby"), ("/Menu/", "Menu")] {
                sim.server().server_travel(Travel::to(url).seamless()).unwrap();
                sim.settle();
                let reached = sim.client(client).map_name().unwrap();
                assert!(reached.ends_with(name), "{url} led to {reached}");
            }
        }
        assert!(sim.server().server_travel("/Other/Lobby").is_err());
    });
}
