use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server)]
    fn fire(&mut self, _aim: Vec3, _ctx: &mut Ctx<Self>) {}

    #[rpc(server)]
    fn jump(&mut self, _ctx: Ctx<Self>) {}
}

fn main() {}
