use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(client, validate)]
    fn hurt(&mut self) {}

    #[rpc(multicast, rate = 5, any_client)]
    fn flash(&mut self) {}
}

fn main() {}
