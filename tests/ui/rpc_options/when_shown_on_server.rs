use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server, when_shown)]
    fn fire(&mut self) {}
}

fn main() {}
