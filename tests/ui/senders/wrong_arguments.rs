use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server)]
    fn fire(&mut self, _aim: Vec3, _power: u8) {}
}

fn play(world: &mut World, hero: NetRef<Hero>) {
    world.rpc(hero).fire(Vec3::X, "full");
    world.rpc(hero).fire(Vec3::X);
}

fn main() {}
