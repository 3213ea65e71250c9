use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(Server, Reliable, WithValidation)]
    fn fire(&mut self) {}

    #[rpc(NetMulticast, Unreliable)]
    fn flash(&mut self) {}
}

fn main() {}
