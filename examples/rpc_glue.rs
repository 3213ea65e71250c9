//! What the macros generate for a type, and where each kind of RPC runs.

use std::any::{type_name, type_name_of_val};

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

#[derive(Replicate, Default)]
struct Turret {
    #[replicated(location, precision = 0.1)]
    position: Vec2,
    #[replicated(cond = OwnerOnly, range = 0..=50)]
    shells: u8,
    /// How many RPC bodies have run on this machine's copy.
    runs: u32,
}

impl Actor for Turret {}

#[rpcs]
impl Turret {
    #[rpc(server, reliable, validate)]
    fn fire(&mut self, shells: u8) {
        self.shells = self.shells.saturating_sub(shells);
        self.runs += 1;
    }

    fn fire_validate(&self, shells: &u8) -> bool {
        (1..=3).contains(shells)
    }

    #[rpc(client, reliable)]
    fn warn(&mut self) {
        self.runs += 1;
    }

    #[rpc(multicast)]
    fn flash(&mut self) {
        self.runs += 1;
    }
}

fn game() -> Game {
    Game::new("rpc_glue").actor::<Turret>()
}

fn main() {
    println!("== Descriptors ==\n{}", game().schema().get::<Turret>().expect("the game lists it"));
    show_generated_names();
    show_rpc_table();
}

fn show_generated_names() {
    println!("== The parts of `fire` ==");
    let params = TurretFireParams { shells: 2 };
    println!("{} holds the arguments: shells = {}", type_name::<TurretFireParams>(), params.shells);

    let mut turret = Turret { shells: 10, ..Turret::default() };
    println!(
        "{} is asked first: 2 gives {}, 9 gives {}",
        type_name_of_val(&Turret::fire_validate),
        turret.fire_validate(&params.shells),
        turret.fire_validate(&9),
    );

    turret.fire_implementation(params.shells);
    let body = type_name_of_val(&Turret::fire_implementation);
    println!("{body} is the body: 10 shells became {}", turret.shells);
    println!("world.rpc(turret).fire(2) is the sender, and returns a Dispatch");
}

fn show_rpc_table() {
    println!("\n== Where a call runs, with a listen server and the clients Ann and Bob ==");
    let mut sim = Sim::listen(game(), 1);
    let [ann, bob, leaver] = [(); 3].map(|()| sim.connect(Link::perfect()));
    sim.settle();

    let host = sim.server().local_controller().expect("a listen server has a player");
    let owners = [host, sim.controller(ann), sim.controller(bob), sim.controller(leaver)];
    let [hosts, anns, bobs, orphan] =
        owners.map(|owner| sim.server().spawn_with(Turret::default(), Spawn::new().owner(owner)));
    let unowned = sim.server().spawn(Turret::default());
    sim.disconnect(leaver);
    sim.settle();

    let machines = [("server", None), ("Ann", Some(ann)), ("Bob", Some(bob))];
    let rows = [
        ("the server, owned by Ann", None, anns),
        ("the server, owned by its own player", None, hosts),
        ("the server, owned by nobody", None, unowned),
        ("the server, owned by a player who has left", None, orphan),
        ("Ann's client, owned by Ann", Some(ann), anns),
        ("Ann's client, owned by Bob", Some(ann), bobs),
        ("Ann's client, owned by nobody", Some(ann), unowned),
    ];
    for (title, caller, turret) in rows {
        println!("\nCalled on {title}");
        for (kind, call) in CALLS {
            let dispatch = call(world_of(&mut sim, caller), turret);
            sim.settle();

            let mut places = Vec::new();
            for (name, machine) in machines {
                let mut copy = world_of(&mut sim, machine).get_mut(turret).expect("it is relevant");
                places.extend((0..std::mem::take(&mut copy.runs)).map(|_| name));
            }
            let places = if places.is_empty() { "nowhere".into() } else { places.join(", ") };
            println!("  {kind:<10} {:<26} ran: {places}", format!("{dispatch:?}"));
        }
    }
}

type Call = fn(&mut World, NetRef<Turret>) -> Dispatch;

const CALLS: [(&str, Call); 3] = [
    ("server", |world, turret| world.rpc(turret).fire(1)),
    ("client", |world, turret| world.rpc(turret).warn()),
    ("multicast", |world, turret| world.rpc(turret).flash()),
];

/// A client's world, or the server's for `None`.
fn world_of(sim: &mut Sim, machine: Option<ClientId>) -> &mut World {
    match machine {
        Some(client) => sim.client(client),
        None => sim.server(),
    }
}
