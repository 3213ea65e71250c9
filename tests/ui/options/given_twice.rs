use netcore::prelude::*;

#[derive(Replicate)]
struct Hero {
    #[replicated(cond = OwnerOnly, cond = SkipOwner)]
    ammo: u8,
    #[replicated(location)]
    #[replicated(location)]
    position: Vec3,
}

#[rpcs]
impl Hero {
    #[rpc(server, reliable, reliable)]
    fn say(&mut self, #[net(max_len = 8, max_len = 9)] _text: String) {}
}

fn main() {}
