//! A rocket is sent once, and each machine flies its own copy. Only the server's does harm.

use std::time::Duration;

use netcore::prelude::*;

use crate::effect::{self, Look};
use crate::fighter::{self, Fighter};
use crate::plan::{EXTENT, SIGHT};
use crate::round;
use crate::shot::HIT_RADIUS;
use crate::terrain::Terrain;
use crate::weapon::WeaponKind;

const SPEED: f32 = 22.0;
const BLAST_RADIUS: f32 = 3.5;

#[derive(Replicate, Default)]
pub(crate) struct Rocket {
    #[replicated(location, cond = InitialOnly, range = 0.0..=EXTENT, precision = 0.05)]
    pub(crate) position: Vec2,
    #[replicated(cond = InitialOnly, range = -1.0..=1.0, precision = 0.005)]
    direction: Vec2,
    #[replicated(cond = InitialOnly)]
    shooter: NetRef<PlayerState>,
}

impl Actor for Rocket {
    fn settings() -> ActorSettings {
        ActorSettings::new().cull_distance(SIGHT)
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        let stride = SPEED * dt.as_secs_f32();
        let flown = Terrain::of(ctx).reach(self.position, self.direction, stride);
        self.position += self.direction * flown;
        // A client's copy waits at the wall for the server's word.
        if ctx.is_server() && (flown < stride || !self.near(ctx, HIT_RADIUS + stride).is_empty()) {
            let kind = WeaponKind::Rockets;
            for (victim, distance) in self.near(ctx, BLAST_RADIUS) {
                let share = 1.0 - 0.7 * distance / BLAST_RADIUS;
                let damage = f32::from(kind.ballistics().damage) * share;
                round::hurt(ctx, victim, damage as u8, self.shooter, kind);
            }
            ctx.destroy(ctx.this());
        }
    }

    fn end_play(&mut self, ctx: &mut Ctx<Self>, reason: EndPlay) {
        if reason == EndPlay::Destroyed {
            effect::show(ctx, self.position, Look::Blast { radius: BLAST_RADIUS });
        }
    }
}

impl Rocket {
    pub(crate) fn new(position: Vec2, direction: Vec2, shooter: NetRef<PlayerState>) -> Self {
        Self { position, direction, shooter }
    }

    /// The rivals within `radius` and not behind cover, with their distances.
    fn near(&self, world: &World, radius: f32) -> Vec<(NetRef<Fighter>, f32)> {
        let terrain = Terrain::of(world);
        let exposed = fighter::living(world).filter_map(|(id, fighter)| {
            let distance = fighter.body.position.distance(self.position);
            let is_exposed = distance <= radius
                && world.player_state(id) != Some(self.shooter)
                && terrain.is_clear(self.position, fighter.body.position);
            is_exposed.then_some((id, distance))
        });
        exposed.collect()
    }
}
