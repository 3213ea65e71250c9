use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server)]
    fn look(&self) {}

    #[rpc(server)]
    fn quit(self) {}

    #[rpc(server)]
    fn reset(_score: u32) {}
}

fn main() {}
