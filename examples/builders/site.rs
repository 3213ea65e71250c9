//! The game on a bad simulated network, and the steps that the demonstration and the tests share.

use std::path::Path;
use std::time::Duration;

use netcore::glam::IVec3;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore::snapshot::{FileTask, SnapshotError};

use crate::builder::Builder;
use crate::cart::{self, Cart};
use crate::chest::{Chest, Contents};
use crate::storage::{self, Storage};
use crate::terrain::{self, Block, Chunk, Chunks};

pub(crate) const BLOCKS: i32 = 100_000;

fn game() -> Game {
    Game::new("builders")
        .actor::<Chunk>()
        .actor::<Chest>()
        .subobject::<Contents>()
        .predict::<Builder>()
        .predict::<Cart>()
        .detailed_stats()
        .on_start(|world| world.insert_map_resource(Chunks::default()))
        .system(Phase::PostTick, storage::stream)
        .on_join(|world, player| {
            let builder = world.spawn(Builder::default());
            world.possess(player, builder);
        })
}

/// A server with blocks of random kinds, in layers of 160 by 160 around the origin.
pub(crate) fn with_blocks(blocks: i32, seed: u64) -> Sim {
    let mut sim = Sim::dedicated(game(), seed);
    let mut rng = fastrand::Rng::with_seed(seed);
    for index in 0..blocks {
        let at = IVec3::new(index % 160 - 80, index / 160 % 160 - 80, index / (160 * 160));
        let block = rng.choice([Block::Stone, Block::Earth, Block::Wood, Block::Glass]);
        terrain::set(sim.server(), at, block);
    }
    sim
}

/// Returns once the new player has a builder and every block.
pub(crate) fn join(sim: &mut Sim) -> ClientId {
    let client = sim.connect(Link::perfect().latency(Duration::from_millis(50)).loss(0.1));
    sim.run_until(|sim| {
        sim.client(client).local_pawn::<Builder>().is_some()
            && terrain::count(sim.client(client)) == terrain::count(sim.server())
    });
    client
}

pub(crate) fn builder(sim: &Sim, client: ClientId) -> NetRef<Builder> {
    sim.client_ref(client).local_pawn().expect("the player has joined")
}

/// Returns how many bytes of chunks the server sent for the edit, to all players together.
pub(crate) fn build(sim: &mut Sim, client: ClientId, at: IVec3, block: Option<Block>) -> u64 {
    let sent = |sim: &Sim| sim.stats().of_type("Chunk").map_or(0, |chunks| chunks.bytes);
    sim.settle();
    let before = sent(sim);
    let builder = builder(sim, client);
    sim.client(client).rpc(builder).build(at, block);
    sim.settle();
    sent(sim) - before
}

/// Holds a player's stick for some seconds, and lets go.
pub(crate) fn steer(sim: &mut Sim, client: ClientId, heading: Vec2, seconds: u64) {
    cart::steer(sim.client(client), heading);
    sim.run_for(Duration::from_secs(seconds));
    cart::steer(sim.client(client), Vec2::ZERO);
    sim.settle();
}

/// Starts a server on the world in `folder`.
pub(crate) fn restart(folder: &Path, seed: u64) -> Result<Sim, SnapshotError> {
    let mut sim = Sim::dedicated(game(), seed);
    storage::open(sim.server(), folder)?;
    Ok(sim)
}

/// Saves the world, and waits for the files.
pub(crate) fn save(sim: &Sim) -> Result<(), SnapshotError> {
    let world = sim.server_ref();
    let storage = world.resource::<Storage>().expect("the world has a folder");
    storage.save(world)?.into_iter().try_for_each(FileTask::wait)
}

/// Runs until no chunk is on its way to or from the disk. That takes real time, and `Sim` does not.
pub(crate) fn await_disk(sim: &mut Sim) {
    loop {
        sim.step();
        let is_busy = |sim: &Sim| sim.server_ref().resource().is_some_and(Storage::is_busy);
        if !is_busy(sim) {
            // A chunk whose save has just ended may be wanted back.
            sim.step();
            if !is_busy(sim) {
                return sim.settle();
            }
        }
        std::thread::sleep(Duration::from_millis(5));
    }
}

/// Moves a player far away at once, and waits for the chunks there.
pub(crate) fn teleport(sim: &mut Sim, client: ClientId, to: Vec2) {
    let builder = builder(sim, client);
    sim.server().get_mut(builder).expect("the player has joined").at.teleport(to);
    await_disk(sim);
}
