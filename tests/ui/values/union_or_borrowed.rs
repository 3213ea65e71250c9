use netcore::prelude::*;

#[derive(NetValue)]
union Bits {
    float: f32,
    integer: u32,
}

#[derive(NetValue)]
struct Label<'a> {
    text: &'a str,
}

#[derive(Replicate)]
struct Sign {
    #[replicated]
    bits: Bits,
    #[replicated]
    label: Label<'static>,
}

fn main() {}
