use netcore::prelude::*;

#[derive(Replicate)]
struct Body {}

#[derive(Replicate)]
struct Hero {
    #[replicated(authority = Owner, predicted)]
    at: Interpolated<Vec2>,
    #[replicated(authority = Client)]
    aim: f32,
    #[replicated(validate = check_hat)]
    hat: u8,
    #[replicated(authority = Server, non_finite)]
    reach: f32,
    #[replicated(flatten, authority = Owner)]
    body: Body,
}

#[derive(Replicate)]
struct Bag {
    #[replicated(authority = Owner)]
    items: NetVec<u8>,
}

fn main() {}
