//! A predicted pawn, and a game of them.

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

use crate::ms;

pub(crate) const SPEED: f32 = 6.0;

#[derive(NetValue, Debug, Clone, Copy, PartialEq, Default)]
pub(crate) struct Order {
    #[net(precision = 0.1)]
    pub(crate) heading: Vec2,
    /// Does nothing, but shows in the log.
    pub(crate) mark: u32,
    pub(crate) shot: Option<Vec2>,
}

pub(crate) fn head(heading: Vec2) -> Order {
    Order { heading, ..Order::default() }
}

#[derive(Replicate, Default)]
pub(crate) struct Runner {
    #[replicated(location, precision = 0.001)]
    pub(crate) at: Interpolated<Vec2>,
    /// The mark of each step that ran on this machine.
    pub(crate) log: Vec<u32>,
    /// On the server, by how much each shot missed: with lag compensation, and without.
    pub(crate) misses: Vec<(f32, f32)>,
}

impl Actor for Runner {}

impl Predict for Runner {
    type Input = Order;
    type State = Vec2;

    fn state(&mut self) -> &mut Interpolated<Vec2> {
        &mut self.at
    }

    fn step(&self, at: &mut Vec2, order: &Order, step: Step) {
        *at += order.heading.clamp_length_max(1.0) * SPEED * step.dt;
    }

    fn merge(earlier: &Order, later: &mut Order) {
        later.shot = later.shot.or(earlier.shot);
    }

    fn stepped(world: &mut World, pawn: NetRef<Self>, stepped: Stepped<Self>) {
        world.get_mut(pawn).unwrap().log.push(stepped.input.mark);
        if let Some(aim) = stepped.input.shot.filter(|_| world.is_server()) {
            world.rpc(pawn).shoot(aim, stepped.view);
        }
    }
}

#[rpcs]
impl Runner {
    #[rpc(server, reliable)]
    pub(crate) fn shoot(&mut self, ctx: &mut Ctx<Self>, aim: Vec2, view: ViewTime) {
        let (_, target) = ctx.iter::<Runner>().next().unwrap();
        self.misses.push((ctx.rewind(&target.at, view).distance(aim), target.at.distance(aim)));
    }
}

pub(crate) fn game() -> Game {
    Game::new("runners").predict::<Runner>().lag_compensation(ms(800)).on_join(
        |world, controller| {
            let runner = world.spawn(Runner::default());
            world.possess(controller, runner);
        },
    )
}

/// Returns in the frame in which the client gets its pawn.
pub(crate) fn join<T: Actor>(sim: &mut Sim, link: Link) -> (ClientId, NetRef<T>) {
    let client = sim.connect(link);
    for _ in 0..600 {
        sim.step();
        if let Some(pawn) = sim.client(client).local_pawn() {
            return (client, pawn);
        }
    }
    panic!("no pawn came");
}

pub(crate) fn joined(link: Link, seed: u64) -> (Sim, ClientId, NetRef<Runner>) {
    let mut sim = Sim::dedicated(game(), seed);
    let (client, pawn) = join(&mut sim, link);
    (sim, client, pawn)
}

pub(crate) fn at(world: &World, pawn: NetRef<Runner>) -> Vec2 {
    *world.get(pawn).unwrap().at
}

pub(crate) fn shown(world: &World, pawn: NetRef<Runner>) -> Vec2 {
    *world.get(pawn).unwrap().at.shown()
}
