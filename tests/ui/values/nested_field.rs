use netcore::prelude::*;

struct Sword;

#[derive(NetValue)]
struct Kit {
    sword: Sword,
}

#[derive(NetValue)]
enum Hand {
    Empty,
    Holding(Option<Sword>),
}

fn main() {}
