//! Sparks and the like. Each machine spawns its own, so they cost no bytes.

use std::time::Duration;

use netcore::prelude::*;

#[derive(Clone, Copy, Default)]
pub enum Look {
    #[default]
    Spark,
    Damage(u8),
    Blast {
        radius: f32,
    },
}

#[derive(Replicate, Default)]
pub struct Effect {
    pub position: Vec2,
    pub look: Look,
    /// From 0 at the start to 1 at the end.
    pub progress: f32,
}

impl Actor for Effect {
    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        let lifetime = match self.look {
            Look::Spark => 0.15,
            Look::Damage(_) => 0.6,
            Look::Blast { .. } => 0.4,
        };
        self.progress += dt.as_secs_f32() / lifetime;
        if self.progress >= 1.0 {
            ctx.destroy(ctx.this());
        }
    }
}

pub fn show(world: &mut World, position: Vec2, look: Look) {
    if world.net_mode() != NetMode::DedicatedServer {
        world.spawn_local(Effect { position, look, progress: 0.0 });
    }
}
