use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server, validate)]
    fn fire(&mut self, _aim: Vec3) {}

    fn fire_validate(&self, _aim: &f32) -> bool {
        true
    }
}

fn main() {}
