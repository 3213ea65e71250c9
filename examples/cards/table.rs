//! What lies on the table, and whose turn it is. It is part of the `GameState`.

use std::time::Duration;

use netcore::prelude::*;

use crate::card::Card;
use crate::hand::{self, Seat};

pub(crate) const HAND_SIZE: usize = 5;
pub(crate) const TURN_TIME: Duration = Duration::from_secs(30);

#[derive(Replicate, Default)]
pub(crate) struct Table {
    #[replicated]
    pub(crate) seats: Vec<Seat>,
    #[replicated]
    pub(crate) turn: usize,
    #[replicated]
    pub(crate) top: Card,
    /// By the server's clock, so that a client can count down to it.
    #[replicated]
    deadline: Duration,
    /// Not replicated: only the server has it.
    pub(crate) stock: Vec<Card>,
}

impl Subobject for Table {
    /// A player who is slow or away draws a card.
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        if ctx.is_server() && ctx.server_time() >= self.deadline {
            self.take_turn(ctx, None);
        }
    }
}

#[rpcs]
impl Table {
    /// Plays a card, or with `None` draws one. Lag can put a move out of turn, so a wrong one is
    /// ignored, and is no reason for a kick.
    #[rpc(server, reliable, any_client, rate = 10)]
    pub(crate) fn play(&mut self, ctx: &mut Ctx<Self>, card: Option<Card>) {
        if ctx.caller().and_then(|player| ctx.player_state(player)) == self.to_move(ctx) {
            self.take_turn(ctx, card);
        }
    }
}

impl Table {
    pub(crate) fn of(world: &World) -> Option<&Self> {
        world.get(world.single()?)
    }

    pub(crate) fn deal(world: &mut World, seats: Vec<Seat>, mut stock: Vec<Card>) -> Self {
        for &seat in &seats {
            hand::edit(world, seat, |cards| cards.extend(stock.drain(..HAND_SIZE)));
        }
        let top = stock.pop().expect("the deck has enough cards");
        Self { seats, turn: 0, top, deadline: world.server_time() + TURN_TIME, stock }
    }

    pub(crate) fn to_move(&self, world: &World) -> Option<Seat> {
        let seat = self.seats.get(self.turn.checked_rem(self.seats.len())?).copied();
        seat.filter(|_| world.match_state() == Some(MatchState::InProgress))
    }

    fn take_turn(&mut self, world: &mut World, card: Option<Card>) {
        let Some(seat) = self.to_move(world) else { return };
        let holds = |card| hand::of(world, seat).is_some_and(|hand| hand.cards.contains(&card));
        match card {
            Some(card) if !card.fits(self.top) || !holds(card) => return,
            Some(card) => {
                hand::edit(world, seat, |cards| cards.retain(|&held| held != card));
                self.top = card;
            }
            None => hand::edit(world, seat, |cards| cards.extend(self.stock.pop())),
        }
        self.turn += 1;
        self.deadline = world.server_time() + TURN_TIME;
    }
}
