//! A player hosts from a menu, a friend joins, and both go through seamless and hard travel.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Crane {}

impl Actor for Crane {}

fn with_cranes(count: u32) -> Map {
    Map::new().level("cranes", move |level| {
        for _ in 0..count {
            level.place(Crane {});
        }
    })
}

fn main() -> Result<(), TravelError> {
    let game = Game::new("docks")
        .actor::<Crane>()
        .map("Menu", Map::new())
        .map("Lobby", Map::new())
        .map("Harbour", with_cranes(3))
        .map("Shipyard", with_cranes(8));
    let mut sim = Sim::listen(game, 1);
    let friend = sim.open("/Menu", Link::perfect().loss(0.2));
    let show = |sim: &mut Sim, event: &str| {
        sim.settle();
        let world = sim.client_ref(friend);
        println!(
            "{event}: the friend is a {:?} in {}{} with {} cranes, as {:?}",
            world.net_mode(),
            world.map_name().unwrap_or("no map"),
            world.options(),
            world.iter::<Crane>().count(),
            world.local_controller().unwrap_or_default(),
        );
    };

    sim.server().browse("/Lobby?listen")?;
    show(&mut sim, "The host opens a lobby");

    let url = format!("{}?name=Bo", sim.join_url());
    sim.client(friend).client_travel(url)?;
    show(&mut sim, "The friend joins");

    sim.server().server_travel(Travel::to("/Harbour").seamless())?;
    show(&mut sim, "Seamless travel keeps the controller");

    sim.server().server_travel("/Shipyard")?;
    show(&mut sim, "Hard travel logs in afresh");

    if let Err(error) = sim.server().server_travel("/Atlantis") {
        println!("A wrong map changes nothing: {error}");
    }

    sim.server().browse("/Menu")?;
    show(&mut sim, "The host quits");
    Ok(())
}
