use netcore::prelude::*;

#[derive(Replicate, Default)]
struct Hero {
    #[replicated(cond = COND_OwnerOnly)]
    ammo: u8,
    #[replicated(cond = SkipOnwer)]
    aim: f32,
    #[replicated(cond = "InitialOnly")]
    name: String,
    #[replicated(cond = Teammates)]
    plan: u8,
}

impl Actor for Hero {}

fn main() {}
