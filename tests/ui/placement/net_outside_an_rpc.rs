use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    fn say(&mut self, #[net(max_len = 9)] _text: String) {}
}

fn main() {}
