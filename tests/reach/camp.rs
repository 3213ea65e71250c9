//! A small game with the framework and prediction.

use netcore::prelude::*;

use crate::party::Party;

#[derive(Replicate, Default)]
pub(crate) struct Fire {
    #[replicated]
    pub(crate) logs: u32,
    #[replicated]
    pub(crate) tale: String,
    pub(crate) songs_heard: u32,
}

impl Actor for Fire {}

#[rpcs]
impl Fire {
    #[rpc(multicast, reliable)]
    pub(crate) fn sing(&mut self) {
        self.songs_heard += 1;
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Hiker {
    #[replicated(location, predicted, precision = 0.001)]
    pub(crate) at: Interpolated<Vec2>,
}

impl Actor for Hiker {}

impl Driven for Hiker {
    type Input = Vec2;
}

fn walk(tick: &mut Tick<'_>) {
    for hiker in tick.refs::<Hiker>() {
        let stride = tick.input(hiker) * tick.dt();
        *tick.get_mut(hiker).unwrap().at += stride;
    }
}

struct Camping;

impl GameMode for Camping {}

pub(crate) fn game() -> Game {
    Game::new("camp").actor::<Fire>().driven::<Hiker>().simulate(walk).mode(|| Camping).on_join(
        |world, controller| {
            let hiker = world.spawn(Hiker::default());
            world.possess(controller, hiker);
        },
    )
}

pub(crate) fn id_of(world: &World, player: NetRef<PlayerController>) -> PlayerId {
    world.get(world.player_state(player).unwrap()).unwrap().id()
}

pub(crate) fn shutdown(message: &str) -> Option<DisconnectReason> {
    Some(DisconnectReason::ServerShutdown(message.into()))
}

impl Party {
    /// Changes the fire, and runs until every guest that is still connected has seen that.
    #[track_caller]
    pub(crate) fn assert_all_see_a_change(&mut self, fire: NetRef<Fire>) {
        self.host.world().get_mut(fire).unwrap().logs += 1;
        let logs = self.host.world().get(fire).unwrap().logs;
        self.until("the fire", |party| {
            let mut connected = party.guests.iter().filter(|guest| guest.is_connected());
            connected.all(|guest| guest.world_ref().get(fire).is_some_and(|it| it.logs == logs))
        });
    }
}

/// The path of each of an instance's connections, as it prints.
pub(crate) fn paths(instance: &GameInstance) -> Vec<String> {
    let connections = instance.stats().connections;
    connections.iter().filter_map(|stats| Some(stats.path?.to_string())).collect()
}
