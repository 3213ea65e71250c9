use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server, validate)]
    fn say(&mut self, _text: &str, _to: &[u8], _at: &Vec3, _title: Option<&str>) {}
}

fn play(world: &mut World, hero: NetRef<Hero>) {
    world.rpc(hero).say("hello", &[1], &Vec3::X, None);
}

fn main() {}
