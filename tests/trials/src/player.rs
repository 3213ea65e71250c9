//! Who plays on a client.

use std::f32::consts::TAU;
use std::time::Duration;

use arena_game::{Bot, Input, Stage, pilot};
use fastrand::Rng;
use netcore::prelude::*;

const WHIM_LASTS: Duration = Duration::from_millis(500);

pub(crate) enum Player {
    /// The game's own, which looks at the whole scene and plans a route.
    Hunter(Bot),
    /// It runs, aims and fires at random. One core cannot think for hundreds of the other kind.
    Rambler { dice: Rng, input: Input, next_whim: Duration },
}

impl Player {
    pub(crate) fn hunter(seed: u64) -> Self {
        Self::Hunter(Bot::new(seed))
    }

    pub(crate) fn rambler(seed: u64) -> Self {
        Self::Rambler {
            dice: Rng::with_seed(seed),
            input: Input::default(),
            next_whim: Duration::ZERO,
        }
    }

    pub(crate) fn play(&mut self, world: &mut World) {
        match self {
            Self::Hunter(bot) => bot.play(world),
            Self::Rambler { dice, input, next_whim } => {
                if world.elapsed() >= *next_whim {
                    *next_whim = world.elapsed() + WHIM_LASTS;
                    let [heading, aim] = [(); 2].map(|()| Vec2::from_angle(dice.f32() * TAU));
                    *input = Input { heading: heading.round(), aim, firing: dice.u8(..4) == 0 };
                    if Stage::of(world) == Some(Stage::Lobby) {
                        pilot::set_ready(world, true);
                    }
                }
                pilot::steer(world, *input);
            }
        }
    }
}
