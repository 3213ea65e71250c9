use netcore::prelude::*;

#[derive(Replicate)]
struct Hero {
    #[replicated(location)]
    feet: Vec3,
    #[replicated(location)]
    head: Vec3,
}

fn main() {}
