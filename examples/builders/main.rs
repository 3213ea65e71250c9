//! A co-op building world with 100,000 blocks, chests, and carts that change drivers. This plays a
//! visit on a bad simulated network, and prints what it costs.

mod builder;
mod cart;
mod chest;
mod site;
mod terrain;
#[cfg(test)]
mod tests;

use netcore::glam::IVec3;
use netcore::prelude::*;
use netcore::sim::{ClientId, Sim};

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

fn main() {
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
}
