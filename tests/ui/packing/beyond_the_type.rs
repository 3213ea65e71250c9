use netcore::prelude::*;

#[derive(Replicate)]
struct Hero {
    #[replicated(range = 0..=300)]
    ammo: u8,
    #[replicated(range = -1..=9)]
    keys: Vec<u32>,
    #[replicated(range = 0..=2.5)]
    level: i32,
}

fn main() {}
