//! Three players look at one spy, and each sees other fields.

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

const AGENCY: Group = Group::new(1);

#[derive(Replicate, Default, Debug)]
struct Spy {
    #[replicated(cond = OwnerOnly)]
    bullets: u8,
    #[replicated(cond = NetGroup)]
    mission: String,
    #[replicated(cond = Custom)]
    room: u8,
}

impl Actor for Spy {}

fn main() {
    let mut sim = Sim::dedicated(Game::new("conditions").actor::<Spy>(), 1);
    let players = ["owner", "ally", "enemy"].map(|name| (name, sim.connect(Link::perfect())));
    sim.settle();
    let [owner, ally, enemy] = players.map(|(_, client)| sim.controller(client));

    let world = sim.server();
    let spy = world.spawn(Spy { bullets: 6, mission: "steal the plans".into(), room: 1 });
    world.possess(owner, spy);
    for member in [spy.id(), owner.id(), ally.id()] {
        world.join_group(member, AGENCY);
    }
    let show = |sim: &mut Sim, event: &str| {
        sim.settle();
        println!("{event}");
        for (name, client) in players {
            println!("  {name:<5} sees {:?}", sim.client(client).get(spy).unwrap());
        }
    };
    show(&mut sim, "The spy arrives.");

    sim.server().set_field_active(spy, Spy::ROOM_FIELD, false);
    sim.server().get_mut(spy).unwrap().room = 2;
    show(&mut sim, "The spy sneaks into room 2, with `room` switched off.");

    sim.server().set_field_active(spy, Spy::ROOM_FIELD, true);
    sim.server().join_group(enemy, AGENCY);
    show(&mut sim, "`room` is switched on, and the enemy joins the agency.");
}
