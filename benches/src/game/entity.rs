//! The entity of every workload, with exact floats and with quantised ones.

use netcore::prelude::*;
use netcore_harness::{Tally, Unit};

/// What a workload does to an entity. Each write is a plain assignment, as a game would make it.
pub(crate) trait Entity: Actor {
    fn new(unit: &Unit) -> Self;
    fn to_unit(&self) -> Unit;
    fn walk(&mut self, step: Vec2, yaw: f32);
    fn hurt(&mut self);
}

macro_rules! entity {
    ($name:ident, position($($position:tt)*), yaw($($yaw:tt)*)) => {
        #[derive(Replicate, Default)]
        pub(crate) struct $name {
            #[replicated(location, $($position)*)]
            position: Vec3,
            #[replicated($($yaw)*)]
            yaw: f32,
            #[replicated]
            health: u16,
            #[replicated]
            team: u8,
            #[replicated]
            name: String,
        }

        impl Actor for $name {}

        impl Entity for $name {
            fn new(unit: &Unit) -> Self {
                let Unit { position, yaw, health, team, name } = unit.clone();
                Self { position: position.into(), yaw, health, team, name }
            }

            fn to_unit(&self) -> Unit {
                let Self { position, yaw, health, team, ref name } = *self;
                Unit { position: position.into(), yaw, health, team, name: name.clone() }
            }

            fn walk(&mut self, step: Vec2, yaw: f32) {
                self.position += step.extend(0.0);
                self.yaw = yaw;
            }

            fn hurt(&mut self) {
                self.health = self.health.wrapping_sub(1);
            }
        }
    };
}

entity!(Lossless, position(), yaw());
entity!(
    Quantised,
    position(precision = 0.1),
    yaw(range = 0.0..=std::f32::consts::TAU, precision = 0.01)
);

/// The target of the `rpc` workload.
#[derive(Replicate, Default)]
pub(crate) struct Reporter {
    pub(crate) calls: Tally,
}

impl Actor for Reporter {}

#[rpcs]
impl Reporter {
    #[rpc(server, reliable)]
    pub(crate) fn report(&mut self, at: Vec3, number: u32) {
        self.calls.add(at.into(), number);
    }
}
