//! Who takes part, and when the game starts and ends.

use netcore::prelude::*;

use crate::card::Card;
use crate::hand::{self, Hand};
use crate::table::Table;

const PLAYERS: usize = 3;

pub(crate) fn game(deck: Vec<Card>) -> Game {
    Game::new("cards")
        .extend::<PlayerState, Hand>()
        .extend::<GameState, Table>()
        .game_session(GameSession::new().with_max_players(PLAYERS as u32).with_max_spectators(8))
        .mode(move || Dealer { deck: deck.clone() })
}

struct Dealer {
    deck: Vec<Card>,
}

impl GameMode for Dealer {
    fn ready_to_start(&self, world: &World) -> bool {
        world.headcount().players == PLAYERS
    }

    fn match_state_changed(&mut self, world: &mut World, _: MatchState, new: MatchState) {
        let is_playing = new == MatchState::InProgress;
        // While cards are out, nobody can take the seat of a player who has dropped.
        world.configure_game_session(|session| session.with_held_places(is_playing));
        if is_playing {
            let seats = world.players().into_iter().filter_map(|player| world.player_state(player));
            let seats = seats.collect();
            let dealt = Table::deal(world, seats, self.deck.clone());
            if let Some(mut table) = world.single::<Table>().and_then(|it| world.get_mut(it)) {
                *table = dealt;
            }
        }
    }

    /// When the stock or a hand is empty, or a player is gone for good.
    fn ready_to_end(&self, world: &World) -> bool {
        let is_out = |&seat: &_| hand::of(world, seat).is_none_or(|hand| hand.count == 0);
        Table::of(world).is_some_and(|it| it.stock.is_empty() || it.seats.iter().any(is_out))
    }
}
