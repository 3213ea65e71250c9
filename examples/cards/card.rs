//! The 52 cards.

use std::fmt;

use netcore::prelude::*;

#[derive(NetValue, Debug, Clone, Copy, PartialEq, Eq, Default)]
pub(crate) struct Card(#[net(range = 0..=51)] u8);

impl Card {
    /// Whether it may be played on `top`: it has the same rank or the same suit.
    pub(crate) fn fits(self, top: Card) -> bool {
        self.0 % 13 == top.0 % 13 || self.0 / 13 == top.0 / 13
    }
}

impl fmt::Display for Card {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        let rank = char::from(b"23456789TJQKA"[usize::from(self.0 % 13)]);
        write!(f, "{rank}{}", ['♣', '♦', '♥', '♠'][usize::from(self.0 / 13)])
    }
}

/// Whoever knows the seed knows every hand, so a real server takes a secret, random one.
pub(crate) fn shuffled(seed: u64) -> Vec<Card> {
    let mut deck: Vec<_> = (0..52).map(Card).collect();
    fastrand::Rng::with_seed(seed).shuffle(&mut deck);
    deck
}
