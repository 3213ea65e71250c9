//! What a client holds after a walk through a forest, and what its server holds for it.

use std::sync::Arc;
use std::time::Duration;

use netcore::prelude::*;
use netcore_harness::FRAME;
use serde_json::json;

use crate::Result;
use crate::game::Network;
use crate::heap::bytes_in_use;
use crate::metronome::Metronome;
use crate::report::{Report, Table, count, megabytes};
use crate::settings::Settings;

/// In metres.
const WALKS: [usize; 3] = [2_000, 4_000, 16_000];
const TREES_PER_METRE: usize = 7;
const CULL_DISTANCE: f32 = 100.0;
const FORGET_DISTANCE: f32 = 150.0;
/// The frames take real time, so the walk is as fast as a flight.
const METRES_PER_FRAME: usize = 20;
/// Long enough for a join, and for the last removals.
const RESTING_FRAMES: usize = 30;
const TIMEOUT: Duration = Duration::from_secs(1);

#[derive(Replicate, Default)]
struct Tree {
    #[replicated(location)]
    at: Vec2,
    #[replicated]
    wood: u8,
}

impl Actor for Tree {}

#[derive(Replicate, Default)]
struct Walker {
    #[replicated(location)]
    at: Vec2,
}

impl Actor for Walker {}

struct Forest {
    server: GameInstance,
    clients: Vec<GameInstance>,
    metronome: Metronome,
}

impl Forest {
    fn tick(&mut self) {
        self.metronome.wait();
        self.server.tick(FRAME);
        for client in &mut self.clients {
            client.tick(FRAME);
        }
    }

    fn rest(&mut self) {
        for _ in 0..RESTING_FRAMES {
            self.tick();
        }
    }
}

/// What is held after one walk.
struct Held {
    trees: usize,
    client_bytes: f64,
    server_bytes: f64,
}

/// Has one client take each walk, in the same forest.
fn walk(walks: &[usize], forget_distance: f32) -> Result<Vec<Held>> {
    let game = Game::new("forest").actor::<Tree>().actor::<Walker>();
    let game = game.relevancy_grace(Duration::ZERO).timeout(TIMEOUT).bandwidth(None);
    let network = Arc::<Network>::default();
    let mut server = GameInstance::dedicated_over(game.clone(), network.add_machine())?;
    let longest = walks.iter().copied().max().unwrap_or(0);
    let settings = ActorSettings::new().dormancy(Dormancy::DormantAll);
    let settings = settings.cull_distance(CULL_DISTANCE).forget_distance(forget_distance);
    for index in 0..(longest + CULL_DISTANCE as usize) * TREES_PER_METRE {
        let at = Vec2::new((index / TREES_PER_METRE) as f32, (index % TREES_PER_METRE) as f32);
        server.world().spawn_with(Tree { at, wood: 10 }, Spawn::new().settings(settings));
    }
    server.tick(FRAME);
    let connect = |_| GameInstance::connect_over(game.clone(), network.add_machine());
    let clients = walks.iter().map(connect).collect();
    let mut forest = Forest { server, clients, metronome: Metronome::start() };
    forest.rest();

    let mut walkers = Vec::new();
    for client in &forest.clients {
        let controller = client.world_ref().local_controller().ok_or("a client has not joined")?;
        let walker = forest.server.world().spawn(Walker::default());
        forest.server.world().set_view_target(controller, walker);
        walkers.push(walker);
    }
    for metres in (0..longest + METRES_PER_FRAME).step_by(METRES_PER_FRAME) {
        for (&walker, &end) in walkers.iter().zip(walks) {
            let mut walker = forest.server.world().get_mut(walker).ok_or("a walker is gone")?;
            walker.at.x = metres.min(end) as f32;
        }
        forest.tick();
    }
    forest.rest();

    let mut held = Vec::new();
    while let Some(client) = forest.clients.pop() {
        if !client.is_connected() {
            return Err("a client has lost its server".into());
        }
        let trees = client.world_ref().iter::<Tree>().count();
        let with_client = bytes_in_use() as f64;
        drop(client);
        let with_connection = bytes_in_use() as f64;
        while forest.server.world_ref().controllers().len() > forest.clients.len() {
            forest.tick();
        }
        forest.rest();
        let server_bytes = with_connection - bytes_in_use() as f64;
        held.push(Held { trees, client_bytes: with_client - with_connection, server_bytes });
    }
    held.reverse();
    Ok(held)
}

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let walks = WALKS.map(|metres| settings.scaled(metres));
    let mut table = Table::new(["Forgotten beyond", "Walk", "Trees held", "Client", "Connection"]);
    let mut figures = Vec::new();
    for (label, forget_distance) in [("never", f32::INFINITY), ("150 m", FORGET_DISTANCE)] {
        for (held, metres) in walk(&walks, forget_distance)?.into_iter().zip(walks) {
            let Held { trees, client_bytes, server_bytes } = held;
            table.add([
                label.to_owned(),
                format!("{} m", count(metres as f64)),
                count(trees as f64),
                megabytes(client_bytes),
                megabytes(server_bytes),
            ]);
            figures.push(json!({
                "forgets": forget_distance.is_finite(),
                "metres": metres,
                "trees": trees,
                "client_bytes": client_bytes,
                "server_bytes": server_bytes,
            }));
        }
    }
    Ok(Report::new(figures, vec![table]))
}
