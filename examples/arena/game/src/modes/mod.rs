//! The rules of each kind of map, which run on the server alone, and what they share.

mod deathmatch;
mod lobby;

use std::time::Duration;

use netcore::prelude::*;

pub(crate) use self::deathmatch::Deathmatch;
pub(crate) use self::lobby::Lobby;
use crate::fighter::{self, Fighter};
use crate::plan::Plan;
use crate::record;

type Player = NetRef<PlayerController>;

/// A time from the URL of the map.
fn option(world: &World, name: &str, default_seconds: u16) -> Duration {
    let seconds = world.options().get(name).and_then(|text| text.parse().ok());
    Duration::from_secs(seconds.unwrap_or(default_seconds).into())
}

fn countdown(world: &World) -> Duration {
    option(world, "countdown", 3)
}

/// Everyone stays connected. A relative travel keeps the URL's options for the next map.
fn travel(world: &mut World, to: &Plan) {
    if world.destination().is_none() {
        let travel = Travel::to(format!("/{}", to.name)).seamless().relative();
        world.server_travel(travel).expect("the game has a map for each plan");
    }
}

fn note_bot(world: &mut World, player: Player, login: &Login) {
    if let Some(mut record) = world.get_mut(record::of(world, player)) {
        record.is_bot = login.options().contains("bot");
    }
}

/// The start that is furthest from any fighter.
fn quietest_start(world: &World) -> PlayerStart {
    let room = |start: &PlayerStart| {
        let places = fighter::living(world).map(|(_, fighter)| fighter.body.position);
        places.map(|place| place.distance(start.location.truncate())).fold(f32::MAX, f32::min)
    };
    let starts = world.iter::<PlayerStart>().map(|(_, start)| start);
    starts.max_by(|a, b| room(a).total_cmp(&room(b))).cloned().unwrap_or_default()
}

fn spawn_fighter(world: &mut World, start: &PlayerStart) -> Option<NetId> {
    Some(world.spawn(Fighter::new(start.location.truncate())).id())
}
