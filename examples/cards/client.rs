//! Stands in for a screen and for the person in front of it.

use netcore::prelude::*;

use crate::hand;
use crate::table::Table;

/// On this machine's turn, plays the first card that fits, or else draws.
pub(crate) fn take_turn(world: &mut World) -> Option<Dispatch> {
    let seat = world.player_state(world.local_controller()?)?;
    let table = Table::of(world)?;
    table.to_move(world).filter(|&to_move| to_move == seat)?;
    let card = hand::of(world, seat)?.cards.iter().copied().find(|card| card.fits(table.top));
    let table = world.single::<Table>()?;
    Some(world.rpc(table).play(card))
}

/// All that this machine knows of the game.
pub(crate) fn view(world: &World) -> String {
    let Some(table) = Table::of(world) else { return "no table".into() };
    let seats = table.seats.iter().filter_map(|&seat| {
        let player = world.get(seat)?;
        let hand = hand::of(world, seat)?;
        let face = |at: usize| hand.cards.get(at).map_or("??".into(), ToString::to_string);
        let cards: Vec<_> = (0..hand.count).map(face).collect();
        let away = if player.is_active() { "" } else { " (away)" };
        Some(format!("{}{away}: {}", player.name(), cards.join(" ")))
    });
    format!("on {} | {}", table.top, seats.collect::<Vec<_>>().join(" | "))
}
