use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server)]
    fn ammo(&mut self) -> u8 {
        0
    }

    #[rpc(server)]
    async fn load(&mut self) {}

    #[rpc(server)]
    fn give<T: NetValue>(&mut self, _item: T) {}

    #[rpc(server)]
    fn name(&mut self, _name: impl Into<String>) {}
}

fn play(world: &mut World, hero: NetRef<Hero>) {
    world.rpc(hero).ammo();
    world.rpc(hero).load();
    world.rpc(hero).give(1_u8);
    world.rpc(hero).name("red");
}

fn main() {}
