//! A small game: a clock that the server winds, and a camper whom each player moves.

use netcore::prelude::*;

/// One for each player.
#[derive(Replicate, Default, Debug)]
pub struct Camper {
    /// Its owner decides this.
    #[replicated(authority = Owner, precision = 0.01)]
    pub at: Interpolated<Vec2>,
}

impl Actor for Camper {}

/// Shows a guest how current its state is.
#[derive(Replicate, Default, Debug)]
pub struct Clock {
    /// The server's count of its frames.
    #[replicated]
    pub frame: u64,
}

impl Actor for Clock {}

/// Bans need a mode.
struct Camping;

impl GameMode for Camping {}

/// The game, with no network but the built-in ones.
pub fn game() -> Game {
    Game::new("camp").actor::<Camper>().actor::<Clock>().mode(|| Camping).on_join(
        |world, controller| {
            let camper = world.spawn(Camper::default());
            world.possess(controller, camper);
        },
    )
}

/// Moves a server's clock on, and makes one if there is none.
pub fn wind_clock(world: &mut World) {
    let clock = world.iter::<Clock>().next().map(|(clock, _)| clock);
    let clock = clock.unwrap_or_else(|| world.spawn(Clock::default()));
    if let Some(mut clock) = world.get_mut(clock) {
        clock.frame += 1;
    }
}

/// The frame that a world's clock shows.
pub fn read_clock(world: &World) -> Option<u64> {
    world.iter::<Clock>().next().map(|(_, clock)| clock.frame)
}

/// Bans the player who joined last, if there is one.
pub fn ban_newest(world: &mut World) -> Option<()> {
    let state = world.player_state(*world.controllers().last()?)?;
    let player = world.get(state)?.id();
    world.ban(player, "out", None).ok().map(drop)
}

/// The path of each of an instance's connections, as it prints.
pub fn paths(instance: &GameInstance) -> Vec<String> {
    let connections = instance.stats().connections;
    connections.iter().filter_map(|stats| Some(stats.path?.to_string())).collect()
}
