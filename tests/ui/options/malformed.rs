use netcore::prelude::*;

#[derive(Replicate)]
#[replicated(name = Champion, crate = "netcore")]
struct Hero {
    #[replicated(notify)]
    health: u16,
    #[replicated(notify = "on_rep_ammo")]
    ammo: u8,
    #[replicated(location = true)]
    position: Vec3,
    #[replicated(range(0..=9))]
    level: u8,
    #[replicated(serde max_len = 3)]
    name: String,
    #[replicated = "OwnerOnly"]
    gold: u32,
}

fn main() {}
