use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server)]
    fn jump(&mut self) {}
}

#[rpcs]
impl Hero {
    #[rpc(server)]
    fn duck(&mut self) {}
}

fn main() {}
