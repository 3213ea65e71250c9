use netcore::prelude::*;

#[derive(Replicate)]
struct Body {}

#[derive(Replicate)]
struct Hero {
    #[replicated(flatten, cond = OwnerOnly)]
    body: Body,
    #[replicated(notify_always, notify_server)]
    health: u16,
    #[replicated(serde, range = 0..=9)]
    level: u8,
}

#[derive(NetValue)]
enum Stance {
    #[net(range = 0..=9)]
    Leaning(u8),
    Lying(#[net(skip, max_len = 9)] String),
}

fn main() {}
