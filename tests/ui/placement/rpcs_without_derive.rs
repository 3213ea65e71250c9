use netcore::prelude::*;

struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server)]
    fn fire(&mut self) {}

    #[rpc(server)]
    fn jump(&mut self) {}
}

fn main() {}
