//! Tracers and the like. Each machine spawns its own, so they cost no bytes.

use std::time::Duration;

use netcore::prelude::*;

/// What an [`Effect`] shows.
#[derive(Clone, Copy, PartialEq, Debug)]
pub enum Look {
    /// The path of a bullet.
    Tracer {
        /// Where it ended.
        to: Vec2,
    },
    /// Health that was lost.
    Damage(u8),
    /// An explosion.
    Blast {
        /// How far it grows.
        radius: f32,
    },
}

impl Default for Look {
    fn default() -> Self {
        Self::Damage(0)
    }
}

/// Something to draw for a moment.
#[derive(Replicate, Clone, Default)]
pub struct Effect {
    /// Where it starts.
    pub position: Vec2,
    /// What it shows.
    pub look: Look,
    /// From 0 at the start to 1 at the end.
    pub progress: f32,
}

impl Actor for Effect {
    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        let lifetime = match self.look {
            Look::Tracer { .. } => 0.16,
            Look::Damage(_) => 0.6,
            Look::Blast { .. } => 0.4,
        };
        self.progress += dt.as_secs_f32() / lifetime;
        if self.progress >= 1.0 {
            ctx.destroy(ctx.this());
        }
    }
}

pub(crate) fn show(world: &mut World, position: Vec2, look: Look) {
    if world.net_mode() != NetMode::DedicatedServer {
        world.spawn_local(Effect { position, look, progress: 0.0 });
    }
}
