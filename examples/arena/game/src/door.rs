//! Doors: dormant level actors that nobody owns and anybody may open.

use std::time::Duration;

use netcore::prelude::*;

use crate::plan::{self, SIGHT};
use crate::terrain::Terrain;

const REACH: f32 = 6.0;
const STAYS_OPEN: f32 = 2.0;
const KNOCKS_EVERY: Duration = Duration::from_millis(80);

#[derive(Replicate, Default)]
pub(crate) struct Door {
    #[replicated(location)]
    pub(crate) position: Vec2,
    #[replicated]
    pub(crate) is_open: bool,
    /// The server's own.
    closes_in: f32,
    /// Each player's own.
    next_knock: Duration,
}

impl Door {
    pub(crate) fn at(position: Vec2) -> Self {
        Self { position, ..Self::default() }
    }

    fn is_within(&self, reach: f32, world: &World, player: NetRef<PlayerController>) -> bool {
        let place = world.pawn_of(player).and_then(|pawn| world.location(pawn));
        place.is_some_and(|place| place.truncate().distance(self.position) <= reach)
    }
}

impl Actor for Door {
    fn settings() -> ActorSettings {
        ActorSettings::new().dormancy(Dormancy::Initial).cull_distance(SIGHT)
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        if ctx.is_server() && self.is_open {
            self.closes_in -= dt.as_secs_f32();
            let holds_it = |player| self.is_within(REACH / 2.0, ctx, player);
            self.is_open = self.closes_in > 0.0 || ctx.controllers().into_iter().any(holds_it);
        }
    }
}

#[rpcs]
impl Door {
    /// Distance is checked here and not in a validator, which would kick: with lag, an honest
    /// player can be out of reach by the time the call arrives.
    #[rpc(server, any_client, rate = 30)]
    pub(crate) fn open(&mut self, ctx: &mut Ctx<Self>) {
        if ctx.caller().is_some_and(|player| self.is_within(REACH, ctx, player)) {
            // Writing to a dormant actor sends the change once. It then sleeps again.
            self.is_open = true;
            self.closes_in = STAYS_OPEN;
        }
    }
}

/// Asks for the door ahead to open, a round trip early, so that the prediction need not stop at it.
pub(crate) fn knock(world: &mut World, from: Vec2, heading: Vec2) {
    let terrain = Terrain::of(world);
    let now = world.elapsed();
    let mut ahead = [1.0, 2.0, 3.0].into_iter().map(|steps| plan::tile_at(from + heading * steps));
    let Some(id) = ahead.find_map(|tile| terrain.shut_door_by(tile)) else { return };
    let Some(mut door) = world.get_mut(id).filter(|door| door.next_knock <= now) else { return };
    door.next_knock = now + KNOCKS_EVERY;
    world.rpc(id).open();
}
