//! Doors: dormant level actors that nobody owns and anybody may open.

use std::time::Duration;

use netcore::glam::IVec2;
use netcore::prelude::*;

use super::map;

const REACH: f32 = 4.0;
const STAYS_OPEN: f32 = 3.0;

#[derive(Replicate, Default)]
pub struct Door {
    #[replicated(location)]
    pub position: Vec2,
    #[replicated]
    pub is_open: bool,
    closes_in: f32,
}

impl Door {
    pub fn at(position: Vec2) -> Self {
        Self { position, ..Self::default() }
    }

    pub fn covers(&self, tile: IVec2) -> bool {
        map::is_doorway(tile) && self.position.distance(tile.as_vec2()) < 1.5
    }

    fn is_in_reach_of(&self, world: &World, player: NetRef<PlayerController>) -> bool {
        let place = world.pawn_of(player).and_then(|pawn| world.location(pawn));
        place.is_some_and(|place| place.truncate().distance(self.position) <= REACH)
    }
}

impl Actor for Door {
    fn settings() -> ActorSettings {
        ActorSettings::new().dormancy(Dormancy::Initial).cull_distance(map::SIGHT)
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        if ctx.is_server() && self.is_open {
            self.closes_in -= dt.as_secs_f32();
            self.is_open = self.closes_in > 0.0
                || ctx.controllers().into_iter().any(|player| self.is_in_reach_of(ctx, player));
        }
    }
}

#[rpcs]
impl Door {
    /// Distance is checked here and not in a validator, which would kick: with lag, an honest
    /// player can be out of reach by the time the call arrives.
    #[rpc(server, any_client, rate = 20)]
    pub fn open(&mut self, ctx: &mut Ctx<Self>) {
        if ctx.caller().is_some_and(|player| self.is_in_reach_of(ctx, player)) {
            // Writing to a dormant actor sends the change once. It then sleeps again.
            self.is_open = true;
            self.closes_in = STAYS_OPEN;
        }
    }
}

pub fn shut_at(world: &World, tile: IVec2) -> Option<NetRef<Door>> {
    world.iter::<Door>().find(|(_, door)| !door.is_open && door.covers(tile)).map(|(id, _)| id)
}

/// Whether a tile stops fighters and bullets.
pub fn is_solid(world: &World, tile: IVec2) -> bool {
    map::is_wall(tile) || map::is_doorway(tile) && shut_at(world, tile).is_some()
}

/// Whether a bullet could fly from one point to the other.
pub fn is_clear(world: &World, from: Vec2, to: Vec2) -> bool {
    let steps = (from.distance(to) * 3.0).ceil();
    (1..steps as u32).all(|step| !is_solid(world, map::tile_at(from.lerp(to, step as f32 / steps))))
}
