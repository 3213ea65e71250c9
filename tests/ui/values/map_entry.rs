use netcore::prelude::*;

#[derive(NetValue)]
struct Cell(u8, u8);

struct Sword;

#[derive(Replicate)]
struct Board {
    #[replicated]
    heights: NetMap<Cell, u8>,
    #[replicated]
    racks: NetMap<u8, Sword>,
    #[replicated]
    spots: NetMap<Cell, Vec2>,
}

// With the cures, there is no error.
#[derive(NetValue, Clone, PartialEq, Eq, PartialOrd, Ord)]
struct CuredCell(u8, u8);

#[derive(NetValue)]
struct CuredSword;

#[derive(Replicate)]
struct CuredBoard {
    #[replicated]
    heights: NetMap<CuredCell, u8>,
    #[replicated]
    racks: NetMap<u8, CuredSword>,
    #[replicated]
    spots: NetMap<CuredCell, Vec2>,
}

fn main() {}
