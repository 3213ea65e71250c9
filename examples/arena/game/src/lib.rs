//! The game itself, the same on every machine. Nothing here knows of terminals or sockets.
//!
//! Distances are in tiles, and times in seconds.

#![allow(missing_docs)]

pub mod bot;
pub mod bullet;
pub mod door;
pub mod effect;
pub mod fighter;
pub mod map;
pub mod movement;
pub mod name;
pub mod pickup;
pub mod pilot;
pub mod player;
pub mod round;
#[cfg(test)]
mod tests;
pub mod weapon;

use std::time::Duration;

use netcore::prelude::*;

use self::bullet::Bullet;
use self::door::Door;
use self::effect::Effect;
use self::fighter::Fighter;
use self::pickup::{Item, Pickup};
use self::player::Player;
use self::round::Round;
use self::weapon::Weapon;

pub fn game(seed: u64) -> Game {
    Game::new("arena")
        .actor::<Player>()
        .actor::<Round>()
        .actor::<Door>()
        .actor::<Pickup>()
        .actor::<Fighter>()
        .subobject::<Weapon>()
        .actor::<Bullet>()
        .actor::<Effect>()
        .level("yard", build_level)
        .on_start(move |world| world.insert_resource(fastrand::Rng::with_seed(seed)))
        .on_join(player::join)
        .on_leave(|world, controller, _| player::leave(world, controller))
        .system(Phase::PostTick, bullet::fire_weapons)
        .relevancy_grace(Duration::from_millis(300))
        .timeout(Duration::from_secs(10))
}

/// Every machine runs this, so these actors cost no bytes until they change.
fn build_level(level: &mut LevelBuilder) {
    level.place(Round::default());
    for tile in map::tiles() {
        let symbol = map::symbol(tile);
        if symbol == map::DOOR_MIDDLE {
            level.place(Door::at(tile.as_vec2()));
        } else if let Some(item) = Item::from_symbol(symbol) {
            level.place(Pickup::at(tile.as_vec2(), item));
        }
    }
}
