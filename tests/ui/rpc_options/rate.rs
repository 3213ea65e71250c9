use netcore::prelude::*;

const NEVER: u32 = 0;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server, rate = 0)]
    fn fire(&mut self) {}

    #[rpc(server, rate = NEVER)]
    fn jump(&mut self) {}
}

fn main() {}
