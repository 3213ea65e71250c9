//! A player's body.

use netcore::glam::IVec3;
use netcore::prelude::*;

use crate::terrain::{self, Block};

const SPEED: f32 = 5.0;
const REACH: f32 = 6.0;

#[derive(Replicate, Default)]
pub(crate) struct Builder {
    #[replicated(location, precision = 0.001)]
    pub(crate) at: Interpolated<Vec2>,
    #[replicated(cond = OwnerOnly)]
    pub(crate) bag: NetVec<String>,
}

impl Actor for Builder {}

impl Predict for Builder {
    type Input = Vec2;
    type State = Vec2;

    fn state(&mut self) -> &mut Interpolated<Vec2> {
        &mut self.at
    }

    /// A rider's own state rests. Were it to follow the cart, which a passenger sees in the past,
    /// every step would be corrected.
    fn step(&self, at: &mut Vec2, heading: &Vec2, step: Step) {
        if step.world.attached_to(step.pawn).is_none() {
            *at += heading.clamp_length_max(1.0) * SPEED * step.dt;
        }
    }
}

#[rpcs]
impl Builder {
    #[rpc(server, reliable, rate = 20)]
    pub(crate) fn build(&mut self, ctx: &mut Ctx<Self>, at: IVec3, block: Option<Block>) {
        if self.reaches(ctx, ctx.this(), at.truncate().as_vec2()) {
            terrain::set(ctx, at, block);
        }
    }
}

impl Builder {
    fn reaches(&self, world: &World, this: NetRef<Self>, place: Vec2) -> bool {
        world.attached_to(this).is_none() && self.at.distance(place) <= REACH
    }

    /// The player's builder, if that is on foot and within reach of `place`.
    pub(crate) fn near(
        world: &World,
        player: impl Into<NetId>,
        place: Vec2,
    ) -> Option<NetRef<Self>> {
        let builder = world.pawn::<Self>(player)?;
        world.get(builder)?.reaches(world, builder, place).then_some(builder)
    }
}
