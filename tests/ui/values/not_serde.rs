use netcore::prelude::*;

struct Sword;

#[derive(Replicate)]
struct Hero {
    #[replicated(serde)]
    sword: Sword,
}

#[derive(NetValue)]
struct Kit(#[net(serde)] Sword);

fn main() {}
