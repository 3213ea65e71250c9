//! A graph node of the game's own: a player sees their room and the rooms next to it.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore::{GraphActor, GraphNode, Placement, Zone};

#[derive(Replicate, Default)]
struct Guest {
    #[replicated]
    name: String,
    #[replicated]
    room: u8,
}

impl Actor for Guest {}

struct Rooms;

impl GraphNode for Rooms {
    fn place(&self, actor: &GraphActor<'_>) -> Option<Placement> {
        let room = actor.get::<Guest>()?.room;
        Some(Placement::Zone(Zone::new(room.into())))
    }

    fn view(&self, world: &World, controller: NetId, zones: &mut Vec<Zone>) {
        let guest = world.view_target(controller).and_then(|it| world.get(it.cast::<Guest>()));
        if let Some(guest) = guest {
            let room = u64::from(guest.room);
            zones.extend((room.saturating_sub(1)..=room + 1).map(Zone::new));
        }
    }
}

fn main() {
    let game = Game::new("manor").actor::<Guest>().graph_node(Rooms);
    let mut sim = Sim::dedicated(game.relevancy_grace(Duration::ZERO), 1);
    let client = sim.connect(Link::perfect());
    sim.settle();

    for (room, name) in (0..).zip(["porter", "cook", "maid", "butler", "ghost"]) {
        sim.server().spawn(Guest { name: name.into(), room });
    }
    let player = sim.server().spawn(Guest { name: "player".into(), room: 0 });
    let controller = sim.controller(client);
    sim.server().possess(controller, player);

    for room in 0..5 {
        sim.server().get_mut(player).unwrap().room = room;
        sim.settle();
        let others = sim.client(client).iter::<Guest>().filter(|&(guest, _)| guest != player);
        let mut names: Vec<_> = others.map(|(_, guest)| guest.name.as_str()).collect();
        names.sort_unstable();
        println!("in room {room}, the client has: {}", names.join(", "));
    }
}
