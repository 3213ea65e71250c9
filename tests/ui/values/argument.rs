use netcore::prelude::*;

struct Sword;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server)]
    fn equip(&mut self, _sword: Sword) {}
}

fn equip(world: &mut World, hero: NetRef<Hero>) {
    world.rpc(hero).equip(Sword);
}

fn main() {}
