use netcore::prelude::*;

#[derive(Replicate, Default)]
struct Hero {
    #[replicated(notify = on_rep_health)]
    health: u16,
}

impl Actor for Hero {}

fn main() {}
