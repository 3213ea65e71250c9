//! A player's cards. They are part of the `PlayerState`, so they outlast a lost connection.

use netcore::prelude::*;

use crate::card::Card;

pub(crate) type Seat = NetRef<PlayerState>;

#[derive(Replicate, Default)]
pub(crate) struct Hand {
    #[replicated(cond = OwnerOnly)]
    pub(crate) cards: Vec<Card>,
    #[replicated]
    pub(crate) count: usize,
}

impl Subobject for Hand {}

pub(crate) fn of(world: &World, seat: Seat) -> Option<&Hand> {
    world.get(world.subobject(seat)?)
}

pub(crate) fn edit(world: &mut World, seat: Seat, change: impl FnOnce(&mut Vec<Card>)) {
    if let Some(mut hand) = world.subobject::<Hand>(seat).and_then(|hand| world.get_mut(hand)) {
        change(&mut hand.cards);
        hand.count = hand.cards.len();
    }
    // A player's state is otherwise sent only once a second.
    world.force_update(seat);
}
