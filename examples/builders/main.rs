//! A co-op building world with 100,000 blocks, chests, and carts that change drivers. This plays a
//! visit on a bad simulated network, and prints what it costs. Then it saves the world, starts the server
//! again, and takes a player far enough for the chunks to be unloaded.

mod builder;
mod cart;
mod chest;
mod site;
mod storage;
mod terrain;
#[cfg(test)]
mod tests;

use netcore::glam::IVec3;
use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};
use netcore::snapshot::SnapshotError;

use crate::cart::Cart;
use crate::terrain::Block;

fn arrive(sim: &mut Sim, name: &str) -> ClientId {
    let start = sim.now();
    let client = site::join(sim);
    let blocks = terrain::count(sim.client(client));
    let time = sim.now() - start;
    println!("{name} has {blocks} blocks after {time:.1?} and {} bytes", sim.bytes_to(client));
    client
}

fn main() -> Result<(), SnapshotError> {
    let mut sim = site::with_blocks(site::BLOCKS, 1);
    let ann = arrive(&mut sim, "Ann");
    let roof = IVec3::new(1, 1, 9);
    let bytes = site::build(&mut sim, ann, roof, Some(Block::Glass));
    println!("she places one, which takes {bytes} bytes");
    let bob = arrive(&mut sim, "Bob");
    println!("he finds her {:?}", terrain::get(sim.client(bob), roof));

    let chest = chest::spawn(sim.server(), Vec2::X, &["axe", "rope"]);
    let cart = sim.server().spawn(Cart::default());
    sim.settle();
    for (name, client) in [("Ann", ann), ("Bob", bob)] {
        println!("\n{name} sees in the shut chest: {:?}", chest::items(sim.client(client), chest));
        sim.client(client).rpc(chest).set_open(true);
        sim.client(client).rpc(chest).take(0);
        sim.settle();
        println!("opens it, grabs for the axe: {:?}", chest::items(sim.client(client), chest));
        sim.client(client).rpc(cart).get_in();
        sim.settle();
    }

    println!();
    for (name, driver, heading) in [("Ann", ann, Vec2::X), ("Bob", bob, Vec2::Y)] {
        site::steer(&mut sim, driver, heading, 2);
        let at = cart::drawn_at(sim.client_ref(ann), site::builder(&sim, bob)).unwrap_or_default();
        let corrections = sim.client(driver).corrections(cart);
        println!("{name} drives with {corrections} corrections; Ann sees Bob at {at:.1}");
        sim.client(driver).rpc(cart).get_out();
        sim.settle();
    }
    println!("\n{}", sim.stats());
    come_back_another_day(sim)
}

fn come_back_another_day(mut sim: Sim) -> Result<(), SnapshotError> {
    let folder = tempfile::tempdir()?;
    storage::open(sim.server(), folder.path())?;
    site::save(&sim)?;
    println!("the world is saved in {} files", std::fs::read_dir(&folder)?.count());

    let mut sim = site::restart(folder.path(), 2)?;
    let ann = site::join(&mut sim);
    for (place, at) in [("at home", Vec2::ZERO), ("far away", Vec2::X * 1e3), ("back", Vec2::ZERO)]
    {
        site::teleport(&mut sim, ann, at);
        let world = sim.server_ref();
        let chests: Vec<_> = world.iter().filter_map(|(it, _)| chest::items(world, it)).collect();
        println!(
            "with Ann {place}, the server has {} blocks and {chests:?}",
            terrain::count(world)
        );
    }
    Ok(())
}
