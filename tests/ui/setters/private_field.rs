use netcore::prelude::*;

mod hero {
    #[derive(super::Replicate)]
    pub struct Hero {
        #[replicated]
        health: u16,
    }
}

fn heal(world: &mut World, hero: NetRef<hero::Hero>) {
    world.get_mut(hero).unwrap().set_health(100);
}

fn main() {}
