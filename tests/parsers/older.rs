//! An earlier build of [`game`](mod@crate::game), which that accepts. Its `Ship` has other fields and
//! RPCs, and its `Cargo` lacks members, so the server converts what this client sends and gets.

use std::sync::LazyLock;
use std::time::Duration;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::replay::ExportedSchema;
use netcore::sim::{Link, Sim};

use crate::game::{Hero, Rules};
use crate::play::random_server_move;

#[derive(NetValue, Default, Clone)]
enum Cargo {
    #[default]
    Empty,
    Fuel(#[net(range = 0.0..=1.0, precision = 0.01)] f32),
    Boxes(Vec<Cargo>),
    Guarded {
        inner: Box<Cargo>,
    },
}

#[derive(Replicate, Default)]
struct Ship {
    #[replicated]
    cargo: Cargo,
    #[replicated]
    sails: u8,
    #[replicated]
    log: NetMap<u8, String>,
    #[replicated(location, precision = 0.1)]
    position: Interpolated<Vec3>,
}

impl Actor for Ship {
    fn subobjects(subobjects: &mut StaticSubobjects) {
        subobjects.add(Gun::default()).add(Gun::default());
    }
}

#[rpcs]
impl Ship {
    #[rpc(multicast, reliable)]
    fn hail(&mut self, _cargo: Cargo) {}

    #[rpc(server, reliable, any_client)]
    fn hoist(&mut self, _sails: u8) {}

    #[rpc(server, any_client)]
    fn row(&mut self) {}

    #[rpc(server, reliable, any_client)]
    fn load(&mut self, cargo: Cargo) {
        self.cargo = cargo;
    }
}

#[derive(Replicate, Default)]
struct Gun {
    #[replicated]
    heat: u16,
}

impl Subobject for Gun {}

#[rpcs]
impl Gun {
    #[rpc(multicast, reliable, when_shown)]
    fn bang(&mut self) {}
}

pub(crate) fn game() -> Game {
    let moor = |level: &mut LevelBuilder<'_>| _ = level.place(Ship::default());
    Game::new("ships")
        .version("older")
        .actor::<Ship>()
        .subobject::<Gun>()
        .predict::<Hero>()
        .mode(|| Rules)
        .map("Port", Map::new().level("quay", moor))
        .map("Sea", Map::new().streamed_level("dock", moor))
        .timeout(Duration::from_secs(2))
}

pub(crate) fn accepted_by(game: Game) -> Game {
    static SCHEMA: LazyLock<ExportedSchema> = LazyLock::new(|| self::game().export_schema());
    game.accepts(SCHEMA.clone())
}

fn cargo(rng: &mut Rng) -> Cargo {
    match rng.u8(..5) {
        0 => Cargo::Boxes(vec![cargo(rng), cargo(rng)]),
        1 => Cargo::Guarded { inner: Box::new(cargo(rng)) },
        2 => Cargo::Empty,
        _ => Cargo::Fuel(rng.f32()),
    }
}

pub(crate) fn random_client_move(world: &mut World, rng: &mut Rng) {
    let ship = rng.choice(world.refs::<Ship>()).unwrap_or_default();
    let hero = world.local_pawn::<Hero>().unwrap_or_default();
    match rng.u8(..8) {
        0 if world.map_name() == Some("Sea") => world.load_level("dock"),
        1 => _ = world.rpc(ship).hoist(3),
        2 => _ = world.rpc(ship).row(),
        3 => _ = world.rpc(hero).pay(1),
        _ => _ = world.rpc(ship).load(cargo(rng)),
    }
}

/// Plays a short match with an undamaged client of this build, and returns the server's name for the
/// build of that client if it is still there. The targets would test little if it were refused.
pub fn play_older_client() -> Option<String> {
    let rng = &mut Rng::with_seed(0);
    let mut sim = Sim::dedicated(accepted_by(crate::game::game()), 0);
    let client = sim.connect_with(game(), Link::perfect());
    for _ in 0..100 {
        random_server_move(sim.server(), rng);
        random_client_move(sim.client(client), rng);
        sim.step();
    }
    sim.server_ref().older_build_of(sim.controller(client)).map(Into::into)
}
