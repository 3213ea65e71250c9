use netcore::prelude::*;

const FULL: u16 = 100;
const EXACT: f32 = 0.0;

#[derive(NetValue)]
struct Vitals {
    #[net(range = FULL..=0)]
    health: u16,
    #[net(precision = EXACT)]
    pulse: f32,
}

fn main() {}
