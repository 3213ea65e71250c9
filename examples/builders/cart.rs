//! Carts. The first rider drives, and predicts the cart; the others are passengers.
//!
//! A driver owns the cart and goes on possessing their builder, as a pawn ends with its player.

use std::time::Duration;

use netcore::prelude::*;

use crate::builder::Builder;

const SPEED: f32 = 15.0;
const SEATS: usize = 4;

#[derive(Replicate, Default)]
pub(crate) struct Cart {
    #[replicated(location, precision = 0.001)]
    pub(crate) at: Interpolated<Vec2>,
    /// Players are not saved with the world.
    #[replicated(transient)]
    pub(crate) riders: Vec<NetRef<Builder>>,
}

impl Actor for Cart {
    fn begin_play(&mut self, ctx: &mut Ctx<Self>) {
        if ctx.is_server() {
            ctx.set_autonomous(ctx.this(), true);
        }
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        if ctx.is_server() {
            self.riders.retain(|&rider| ctx.contains(rider));
            match self.riders.first().and_then(|&driver| ctx.controller_of(driver)) {
                Some(player) => ctx.set_owner(ctx.this(), player),
                None => ctx.clear_owner(ctx.this()),
            }
        }
    }
}

impl Predict for Cart {
    type Input = Vec2;
    type State = Vec2;

    fn state(&mut self) -> &mut Interpolated<Vec2> {
        &mut self.at
    }

    fn step(&self, at: &mut Vec2, heading: &Vec2, step: Step) {
        *at += heading.clamp_length_max(1.0) * SPEED * step.dt;
    }
}

#[rpcs]
impl Cart {
    #[rpc(server, reliable, any_client, rate = 5)]
    pub(crate) fn get_in(&mut self, ctx: &mut Ctx<Self>) {
        if let Some(player) = ctx.caller()
            && let Some(rider) = Builder::near(ctx, player, *self.at)
            && self.riders.len() < SEATS
        {
            self.riders.push(rider);
            // Who sees the rider, and what the rider sees, now go by the cart.
            ctx.attach(rider, ctx.this());
            ctx.set_view_target(player, ctx.this());
        }
    }

    #[rpc(server, reliable, any_client, rate = 5)]
    pub(crate) fn get_out(&mut self, ctx: &mut Ctx<Self>) {
        if let Some(player) = ctx.caller()
            && let Some(rider) = ctx.pawn::<Builder>(player)
            && self.riders.contains(&rider)
        {
            self.riders.retain(|&other| other != rider);
            ctx.detach(rider);
            ctx.clear_view_target(player);
            if let Some(mut rider) = ctx.get_mut(rider) {
                rider.at.teleport(*self.at);
            }
        }
    }
}

fn ridden_by(world: &World, builder: NetRef<Builder>) -> Option<NetRef<Cart>> {
    world.attached_to(builder).map(NetId::cast)
}

/// Gives this machine's stick to its builder, or to their cart. A passenger's moves nothing.
pub(crate) fn steer(world: &mut World, heading: Vec2) {
    let Some(builder) = world.local_pawn::<Builder>() else { return };
    let cart = ridden_by(world, builder);
    world.set_input(builder, if cart.is_some() { Vec2::ZERO } else { heading });
    if let Some(cart) = cart.filter(|&cart| world.is_locally_owned(cart)) {
        world.set_input(cart, heading);
    }
}

/// Where to draw a builder: in their cart, if they ride one.
pub(crate) fn drawn_at(world: &World, builder: NetRef<Builder>) -> Option<Vec2> {
    match ridden_by(world, builder) {
        Some(cart) => world.get(cart).map(|cart| *cart.at.shown()),
        None => world.get(builder).map(|builder| *builder.at.shown()),
    }
}
