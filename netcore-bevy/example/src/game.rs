//! The rules. They need no window, and would run without Bevy.

use std::time::Duration;

use bevy::ecs::message::Message;
use netcore::prelude::*;
use netcore_bevy::ToApp;

/// Half the width and height of the field.
pub(crate) const FIELD: Vec2 = Vec2::new(380.0, 230.0);
const SPEED: f32 = 240.0;
const REACH: f32 = 30.0;
const HORN_REACH: f32 = 120.0;

#[derive(Replicate, Default)]
pub(crate) struct Ship {
    #[replicated(location)]
    movement: Interpolated<Movement>,
    #[replicated]
    pub(crate) coins: u16,
}

/// A ship has sounded its horn here.
#[derive(Message)]
pub(crate) struct Horn(pub(crate) Vec3);

impl Actor for Ship {
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        if ctx.is_server() {
            self.collect(ctx, REACH);
        }
    }
}

#[rpcs]
impl Ship {
    /// Draws in the coins around.
    #[rpc(server, rate = 1)]
    pub(crate) fn sound_horn(&mut self, ctx: &mut Ctx<Self>) {
        self.collect(ctx, HORN_REACH);
        ctx.rpc().horn_sounded();
    }

    #[rpc(multicast)]
    fn horn_sounded(&mut self, ctx: &mut Ctx<Self>) {
        ctx.write_message(Horn(self.movement.shown().location));
    }

    fn collect(&mut self, world: &mut World, reach: f32) {
        let here = self.movement.location.truncate();
        let near = world.iter::<Coin>().filter(|(_, coin)| coin.at.distance(here) < reach);
        for coin in near.map(|(coin, _)| coin).collect::<Vec<_>>() {
            self.coins = self.coins.saturating_add(1);
            world.destroy(coin);
        }
    }
}

impl Predict for Ship {
    type Input = Vec2;
    type State = Movement;

    fn state(&mut self) -> &mut Interpolated<Movement> {
        &mut self.movement
    }

    fn step(&self, movement: &mut Movement, heading: &Vec2, step: Step) {
        let velocity = heading.clamp_length_max(1.0) * SPEED;
        let at = (movement.location.truncate() + velocity * step.dt).clamp(-FIELD, FIELD);
        movement.location = at.extend(0.0);
        movement.velocity = velocity.extend(0.0);
        if velocity != Vec2::ZERO {
            movement.rotation = Quat::from_rotation_z(velocity.to_angle());
        }
    }
}

#[derive(Replicate, Default)]
pub(crate) struct Coin {
    #[replicated(location)]
    at: Vec2,
}

impl Actor for Coin {}

pub(crate) fn game() -> Game {
    Game::new("coins")
        .predict::<Ship>()
        .actor::<Coin>()
        .distance_culling(false)
        .system(Phase::PostTick, scatter_coins)
        .on_join(|world, controller| {
            let at = Vec2::from_angle(2.4 * world.controllers().len() as f32) * 30.0;
            let ship =
                world.spawn(Ship { movement: Movement::at(at.extend(0.0)).into(), coins: 0 });
            world.possess(controller, ship);
        })
}

/// Lays out a spiral whenever the last coin has gone.
fn scatter_coins(world: &mut World, _: Duration) {
    if world.is_server() && world.iter::<Coin>().next().is_none() {
        for turn in (6..40).map(|turn| turn as f32) {
            world.spawn(Coin { at: Vec2::from_angle(turn * 2.4) * FIELD * (turn / 40.0).sqrt() });
        }
    }
}
