use netcore::prelude::*;

#[derive(Default)]
struct Sword;

#[derive(Replicate, Default)]
struct Hero {
    #[replicated]
    sword: Sword,
    #[replicated(notify = on_rep_spares)]
    spares: Vec<Sword>,
}

impl Hero {
    fn on_rep_spares(&mut self, _old: Vec<Sword>) {}
}

impl Actor for Hero {}

fn main() {}
