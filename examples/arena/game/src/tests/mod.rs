//! The rules on the simulated network, with lag and loss: `cargo test -p arena-game`.

mod combat;
mod flow;
mod replay;

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

use crate::fighter::Fighter;
use crate::movement::Body;
use crate::{Input, Standings, game, pilot};

const FIRE_EAST: Input = Input { heading: Vec2::ZERO, aim: Vec2::X, firing: true };
/// Two places in the Yard with nothing between them.
const DUEL: [Vec2; 2] = [Vec2::new(3.0, 8.0), Vec2::new(9.0, 8.0)];

fn link() -> Link {
    Link::perfect().latency(Duration::from_millis(75)).loss(0.1)
}

fn wait(sim: &mut Sim, seconds: u64) {
    sim.run_for(Duration::from_secs(seconds));
}

/// A 30-second match in the Yard, with a fighter at each of the places, past its shield.
fn yard<const N: usize>(places: [Vec2; N]) -> (Sim, [ClientId; N]) {
    let mut sim = Sim::dedicated(game(), 1);
    sim.server().server_travel("/Yard?seconds=30").unwrap();
    sim.step();
    let mut names = ["name=Ada", "name=Bob", "name=Cy"].into_iter();
    let clients = places.map(|_| sim.connect_with_options(names.next().unwrap(), link()));
    wait(&mut sim, 4);
    for (client, position) in clients.into_iter().zip(places) {
        let pawn = pawn(&sim, client);
        sim.server().get_mut(pawn).unwrap().body.teleport(Body { position, ..Body::default() });
    }
    wait(&mut sim, 2);
    (sim, clients)
}

fn pawn(sim: &Sim, client: ClientId) -> NetRef<Fighter> {
    sim.client_ref(client).local_pawn().unwrap()
}

/// The server's copy of a client's fighter.
fn fighter(sim: &Sim, client: ClientId) -> &Fighter {
    sim.server_ref().get(pawn(sim, client)).unwrap()
}

fn standings(sim: &Sim, client: ClientId) -> Standings {
    Standings::of(sim.client_ref(client)).unwrap()
}

fn hold(sim: &mut Sim, client: ClientId, input: Input, frames: u32) {
    for _ in 0..frames {
        pilot::steer(sim.client(client), input);
        sim.step();
    }
    pilot::steer(sim.client(client), Input::default());
}
