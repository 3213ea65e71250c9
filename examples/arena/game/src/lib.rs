//! The game `arena`, the same on every machine. Nothing here knows of terminals, threads or sockets.
//!
//! A front end runs [`game`], plays through [`pilot`], and draws a [`Scene`] and the [`Standings`].
//! Distances are in tiles, with `y` down, and times in seconds.

mod bot;
mod door;
mod effect;
mod fighter;
mod modes;
mod movement;
mod pickup;
pub mod pilot;
mod plan;
mod record;
mod rocket;
mod round;
mod shot;
mod terrain;
#[cfg(test)]
mod tests;
mod view;
mod weapon;

use std::time::Duration;

use netcore::prelude::*;

pub use self::bot::Bot;
use self::door::Door;
pub use self::effect::{Effect, Look};
pub use self::fighter::FULL_HEALTH;
use self::fighter::Fighter;
use self::modes::{Deathmatch, Lobby};
pub use self::movement::Input;
pub use self::pickup::Item;
use self::pickup::Pickup;
use self::plan::Plan;
pub use self::plan::SIGHT;
use self::record::Record;
use self::rocket::Rocket;
use self::round::Round;
pub use self::round::Stage;
pub use self::terrain::{Terrain, Tile};
pub use self::view::{Figure, Row, Scene, Standings, Who};
pub use self::weapon::WeaponKind;

/// How many people and bots a server takes.
pub const MAX_PLAYERS: u8 = 32;

/// The game, which starts in the lobby.
///
/// In the URL of a server's map, `?seconds=` is the length of a match, and `?countdown=` the wait
/// before it. A player's URL has their `?name=`, and `?bot` if they are one.
pub fn game() -> Game {
    let game = Game::new("arena")
        .predict::<Fighter>()
        .actor::<Rocket>()
        .actor::<Door>()
        .actor::<Pickup>()
        .actor::<Effect>()
        .extend::<PlayerState, Record>()
        .extend::<GameState, Round>()
        .game_session(GameSession::new().with_max_players(MAX_PLAYERS.into()))
        .lag_compensation(Duration::from_millis(600))
        .relevancy_grace(Duration::from_millis(300))
        .timeout(Duration::from_secs(10))
        .map(plan::LOBBY.name, map(&plan::LOBBY).mode(Lobby::default));
    plan::ARENAS.iter().fold(game, |game, plan| game.map(plan.name, map(plan).mode(|| Deathmatch)))
}

/// Every machine builds the level, so its actors cost no bytes until they change.
fn map(plan: &'static Plan) -> Map {
    Map::new().level(plan.name, move |level| {
        for tile in plan.tiles() {
            let symbol = plan.symbol(tile);
            let position = tile.as_vec2();
            if symbol == plan::START {
                level.place(PlayerStart::at(position.extend(0.0)));
            } else if symbol == plan::DOOR_MIDDLE {
                level.place(Door::at(position));
            } else if let Some(item) = Item::from_symbol(symbol) {
                level.place(Pickup::at(position, item));
            }
        }
    })
}
