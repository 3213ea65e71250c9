use netcore::prelude::*;

#[derive(Replicate, Default)]
struct Hero {
    #[replicated(predicted)]
    bag: NetVec<u8>,
}

// With the cure, there is no error.
#[derive(Replicate, Default)]
struct CuredHero {
    #[replicated(predicted)]
    bag: Vec<u8>,
}

fn main() {}
