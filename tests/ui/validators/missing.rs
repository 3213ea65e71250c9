use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server, validate)]
    fn fire(&mut self, _aim: Vec3, _victim: NetRef<Self>) {}
}

fn main() {}
