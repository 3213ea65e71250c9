use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

impl Hero {
    #[rpc(server)]
    fn say(&mut self, #[net(max_len = 9)] _text: String) {}
}

fn main() {}
