use netcore::prelude::*;

#[derive(Replicate)]
struct Body {
    #[replicated(location)]
    feet: Vec3,
}

#[derive(Replicate)]
struct Hero {
    #[replicated(flatten)]
    body: Body,
    #[replicated(location)]
    head: Vec3,
}

fn main() {}
