use netcore::prelude::*;

#[derive(Replicate)]
struct Hero {
    #[replicated(precision = 0.1)]
    health: u16,
    #[replicated(range = 0..=9)]
    name: String,
    #[replicated(max_len = 9)]
    position: Vec3,
}

fn main() {}
