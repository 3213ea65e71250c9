use netcore::prelude::*;

struct Foreign;

#[derive(Replicate, Default)]
#[replicated(rename = "Champion")]
struct Hero {
    #[replicated(ReplicatedUsing = on_rep_health)]
    health: u16,
    #[replicated(percision = 0.1)]
    aim: f32,
    #[replicated(OwnerOnly)]
    ammo: u8,
    #[replicated(serd)]
    notes: Option<Foreign>,
    #[replicated(skip)]
    cache: u8,
    #[replicated(compressed)]
    map: Vec<u8>,
}

impl Actor for Hero {}

#[derive(NetValue)]
struct Item {
    #[net(skpi)]
    icon: Foreign,
}

fn main() {}
