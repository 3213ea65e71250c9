//! A line on the scoreboard. Everyone has every `Player`, but only the fighters that are near.

use std::cmp::Reverse;

use netcore::prelude::*;

use super::name::Name;

pub const MAX_PLAYERS: u8 = 32;

#[derive(Replicate, Default)]
pub struct Player {
    /// `None` until the player enters the fight.
    #[replicated]
    pub name: Option<Name>,
    /// The lowest number that was free. It picks the player's colour.
    #[replicated(range = 0..=MAX_PLAYERS - 1)]
    pub seat: u8,
    #[replicated]
    pub kills: u16,
    #[replicated]
    pub deaths: u16,
}

impl Actor for Player {
    fn settings() -> ActorSettings {
        ActorSettings::new().always_relevant().update_hz(10.0)
    }
}

#[rpcs]
impl Player {
    /// Asks for a fighter. Only the first call counts.
    #[rpc(server, reliable, validate, rate = 2)]
    pub fn enter(&mut self, ctx: &mut Ctx<Self>, name: Name) {
        let is_free =
            |name: &Name| ctx.iter::<Player>().all(|(_, other)| other.name.as_ref() != Some(name));
        if self.name.is_none() {
            let spares = (2..).map(|number| name.numbered(number));
            self.name = std::iter::once(name.clone()).chain(spares).find(is_free);
        }
    }

    fn enter_validate(&self, name: &Name) -> bool {
        name.is_valid()
    }
}

pub(super) fn join(world: &mut World, controller: NetRef<PlayerController>) {
    let is_free = |seat: &u8| world.iter::<Player>().all(|(_, player)| player.seat != *seat);
    match (0..MAX_PLAYERS).find(is_free) {
        Some(seat) => {
            world.spawn_with(Player { seat, ..Player::default() }, Spawn::new().owner(controller));
        }
        None => world.kick(controller, format!("the arena is full, with {MAX_PLAYERS} players")),
    }
}

/// The fighter goes with its controller, but other owned actors stay unless destroyed.
pub(super) fn leave(world: &mut World, controller: NetRef<PlayerController>) {
    if let Some(player) = of(world, controller) {
        world.destroy(player);
    }
}

pub fn of(world: &World, controller: NetRef<PlayerController>) -> Option<NetRef<Player>> {
    let mut players = world.iter::<Player>().map(|(id, _)| id);
    players.find(|&id| world.owner(id) == Some(controller.id()))
}

pub fn local(world: &World) -> Option<NetRef<Player>> {
    of(world, world.local_controller()?)
}

/// Those who have entered, the best first.
pub fn ranking(world: &World) -> Vec<(NetRef<Player>, &Player)> {
    let mut players: Vec<_> = world.iter::<Player>().filter(|(_, p)| p.name.is_some()).collect();
    players.sort_by_key(|(_, player)| (Reverse(player.kills), player.deaths, player.seat));
    players
}
