use netcore::prelude::*;

#[derive(Replicate)]
struct Hero {
    #[replicated(location)]
    town: String,
}

fn main() {}
