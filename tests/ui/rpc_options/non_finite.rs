use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(client)]
    fn hurt(&mut self, #[net(non_finite)] _by: f32) {}

    #[rpc(server)]
    fn buy(&mut self, #[net(non_finite)] _items: Vec<u8>) {}
}

fn main() {}
