use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server, validate)]
    fn fire(&mut self, _aim: Vec3) {}

    fn fire_validate(&mut self, _aim: Vec3) {}

    #[rpc(server, validate)]
    fn jump(&mut self, _height: f32) {}

    fn jump_validate(&self) -> Option<()> {
        None
    }
}

fn main() {}
