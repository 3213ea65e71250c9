use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(reliable)]
    fn fire(&mut self) {}

    #[rpc]
    fn jump(&mut self) {}

    #[rpc(server, multicast)]
    fn wave(&mut self) {}
}

fn play(world: &mut World, hero: NetRef<Hero>) {
    world.rpc(hero).fire();
    world.rpc(hero).wave();
}

fn main() {}
