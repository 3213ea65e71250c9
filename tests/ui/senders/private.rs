use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

mod moves {
    use super::*;

    #[rpcs]
    impl Hero {
        #[rpc(server)]
        fn cheat(&mut self) {}
    }
}

fn play(world: &mut World, hero: NetRef<Hero>) {
    world.rpc(hero).cheat();
}

fn main() {}
