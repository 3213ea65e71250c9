use netcore::prelude::*;

#[derive(Replicate)]
struct Sign<'a> {
    #[replicated]
    size: u8,
    text: &'a str,
}

fn main() {}
