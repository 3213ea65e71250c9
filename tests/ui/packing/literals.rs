use netcore::prelude::*;

#[derive(Replicate)]
struct Hero {
    #[replicated(range = 100..=0)]
    health: u16,
    #[replicated(range = 0..30)]
    ammo: u8,
    #[replicated(precision = 0.0)]
    aim: f32,
    #[replicated(precision = -1)]
    lean: f32,
    #[replicated(precision = "fine")]
    speed: f32,
    #[replicated(max_len = -1)]
    name: String,
}

fn main() {}
