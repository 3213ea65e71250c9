use netcore::prelude::*;

#[derive(Replicate)]
struct Hero;

#[rpcs]
impl Hero {
    #[rpc(server, validate)]
    fn pay(&mut self, _gold: u32, _note: String) {}

    fn pay_validate(&self, _gold: &u16, _note: &[u8]) -> bool {
        true
    }
}

fn main() {}
