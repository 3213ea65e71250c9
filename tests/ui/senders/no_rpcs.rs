use netcore::prelude::*;

#[derive(Replicate)]
struct Rock;

fn play(world: &mut World, rock: NetRef<Rock>) {
    world.rpc(rock);
}

fn main() {}
