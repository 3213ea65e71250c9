use netcore::prelude::*;

#[derive(NetValue)]
struct Body {
    mass: f32,
}

#[derive(Replicate)]
struct Hero {
    #[replicated(flatten)]
    body: Body,
}

fn main() {}
