use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server, validate)]
    fn fire(&mut self, _aim: Vec3) {}
}

impl Hero {
    fn fire_validate(&self, _aim: Vec3) -> bool {
        true
    }
}

fn main() {}
