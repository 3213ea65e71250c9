use netcore::prelude::*;

#[derive(Replicate, Default)]
enum Door {
    #[default]
    Shut,
}

impl Actor for Door {}

#[derive(Replicate, Default)]
struct Score(#[replicated] u32);

impl Actor for Score {}

#[derive(Replicate)]
union Bits {
    float: f32,
}

fn main() {}
