use netcore::prelude::*;

#[rpcs]
struct Hero;

#[derive(Replicate)]
struct Stat<T> {
    value: T,
}

#[rpcs]
impl<T> Stat<T> {
    #[rpc(server)]
    fn raise(&mut self) {}
}

fn main() {}
