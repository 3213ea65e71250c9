use netcore::prelude::*;

#[derive(Replicate)]
struct Hero {
    #[replicated(authority = Owner, validate = check_at)]
    at: Interpolated<Vec2>,
    #[replicated(authority = Owner, validate = check_hat)]
    hat: u8,
}

impl Hero {
    fn check_at(&mut self, _new: Vec2) {}
}

fn main() {}
