use netcore::prelude::*;

#[derive(Clone)]
struct Rank(u16);

#[derive(Replicate)]
struct Hero {
    #[replicated(via = u16)]
    rank: Rank,
    #[replicated(via = u16)]
    pay: NetMap<CuredRank, u8>,
}

#[derive(NetValue)]
struct Orders {
    #[net(via = u16)]
    ranks: Vec<CuredRank>,
    #[net(via = u16, precision = 0.1)]
    rounded: CuredRank,
    #[net(via = u16, serde)]
    both: u8,
}

// With the cures, there is no error.
#[derive(Clone, PartialEq, Eq, PartialOrd, Ord)]
struct CuredRank(u16);

impl From<u16> for CuredRank {
    fn from(number: u16) -> Self {
        Self(number)
    }
}

impl From<CuredRank> for u16 {
    fn from(rank: CuredRank) -> Self {
        rank.0
    }
}

#[derive(Replicate)]
struct CuredHero {
    #[replicated(via = u16)]
    rank: CuredRank,
    #[replicated(via = NetMap<u16, _>)]
    pay: NetMap<CuredRank, u8>,
}

#[derive(NetValue)]
struct CuredOrders {
    #[net(via = Vec<u16>)]
    ranks: Vec<CuredRank>,
}

fn main() {}
