use netcore::prelude::*;

trait Armed {
    fn fire(&mut self);
}

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Armed for Hero {
    #[rpc(server)]
    fn fire(&mut self) {}
}

fn main() {}
