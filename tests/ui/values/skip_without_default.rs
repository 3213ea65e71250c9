use netcore::prelude::*;

struct Texture;

#[derive(NetValue)]
struct Item {
    #[net(skip)]
    icon: Texture,
}

fn main() {}
