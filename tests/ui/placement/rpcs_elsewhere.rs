use netcore::prelude::*;

#[rpcs]
struct Hero;

#[derive(Replicate)]
struct Stat<T> {
    value: T,
}

#[rpcs]
impl Stat<u8> {
    #[rpc(server)]
    fn raise(&mut self) {}
}

fn main() {}
