//! The game of these tests, and the means to walk in it.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

/// In units a second.
pub(crate) const SPEED: f32 = 5.0;
pub(crate) const FRAME: Duration = Duration::from_nanos(16_666_667);

#[derive(Replicate, Default)]
pub(crate) struct Camper {
    #[replicated(location, authority = Owner)]
    pub(crate) at: Interpolated<Vec2>,
    #[replicated(authority = Owner, validate = check_emote, notify = on_emote)]
    pub(crate) emote: u8,
    #[replicated(authority = Owner)]
    pub(crate) note: String,
    #[replicated]
    pub(crate) health: u8,
    /// The machine that owns it walks it so.
    pub(crate) velocity: Vec2,
    /// The old and the new value at each notify.
    pub(crate) emotes: Vec<(u8, u8)>,
    pub(crate) at_begin: (Vec2, u8),
}

impl Actor for Camper {
    fn begin_play(&mut self, _: &mut Ctx<Self>) {
        self.at_begin = (*self.at, self.emote);
    }

    fn tick(&mut self, ctx: &mut Ctx<Self>, dt: Duration) {
        let this = ctx.this();
        let is_ours = match ctx.is_server() {
            true => ctx.owning_connection(this).is_none(),
            false => ctx.is_locally_owned(this),
        };
        if is_ours {
            *self.at += self.velocity * dt.as_secs_f32();
        }
    }
}

impl Camper {
    fn check_emote(&self, new: &u8) -> bool {
        *new < 200
    }

    fn on_emote(&mut self, old: u8) {
        self.emotes.push((old, self.emote));
    }
}

/// The server holds it to a little over `SPEED`.
#[derive(Replicate, Default)]
pub(crate) struct Racer {
    #[replicated(location, authority = Owner, validate = check_at)]
    pub(crate) at: Interpolated<Vec2>,
}

impl Actor for Racer {}

impl Racer {
    fn check_at(&self, new: &Vec2, elapsed: Duration) -> bool {
        self.at.distance(*new) <= 1.05 * SPEED * elapsed.as_secs_f32() + 0.001
    }
}

pub(crate) fn game() -> Game {
    Game::new("camp").actor::<Camper>().actor::<Racer>()
}

pub(crate) fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A round trip of 100 ms.
pub(crate) fn slow() -> Link {
    Link::perfect().latency(ms(50))
}

pub(crate) fn jittery() -> Link {
    Link::perfect().latency(ms(40)).jitter(ms(20)).loss(0.02)
}

pub(crate) fn spawn_for<T: Actor>(sim: &mut Sim, client: ClientId, actor: T) -> NetRef<T> {
    let owner = sim.controller(client);
    sim.server().spawn_with(actor, Spawn::new().owner(owner))
}

/// A server with a camper, its owner and another client.
pub(crate) struct Camp {
    pub(crate) sim: Sim,
    pub(crate) owner: ClientId,
    pub(crate) other: ClientId,
    pub(crate) camper: NetRef<Camper>,
}

impl Camp {
    pub(crate) fn new(link: Link, seed: u64) -> Self {
        Self::on(Sim::listen(game(), seed), link)
    }

    pub(crate) fn on(mut sim: Sim, link: Link) -> Self {
        let owner = sim.connect(link);
        let other = sim.connect(link);
        sim.settle();
        let camper = spawn_for(&mut sim, owner, Camper::default());
        sim.settle();
        Self { sim, owner, other, camper }
    }

    pub(crate) fn write(&mut self, write: impl FnOnce(&mut Camper)) {
        write(&mut self.sim.client(self.owner).get_mut(self.camper).unwrap());
    }

    pub(crate) fn overwrite(&mut self, write: impl FnOnce(&mut Camper)) {
        write(&mut self.sim.server().get_mut(self.camper).unwrap());
    }

    /// What the owner, the server and the other client have.
    pub(crate) fn read<V>(&self, read: impl Fn(&Camper) -> V) -> [V; 3] {
        let sim = &self.sim;
        let worlds = [sim.client_ref(self.owner), sim.server_ref(), sim.client_ref(self.other)];
        worlds.map(|world| read(world.get(self.camper).unwrap()))
    }

    /// Runs frames of `FRAME`, and returns how far each of the three machines drew it move in each.
    pub(crate) fn watch(&mut self, frames: usize) -> [Vec<Vec2>; 3] {
        let mut moves = [const { Vec::new() }; 3];
        for _ in 0..frames {
            let before = self.read(|it| *it.at.shown());
            self.sim.step_by(FRAME);
            let after = self.read(|it| *it.at.shown());
            for (machine, moves) in moves.iter_mut().enumerate() {
                moves.push(after[machine] - before[machine]);
            }
        }
        moves
    }

    pub(crate) fn settle(&mut self) {
        self.sim.settle();
        self.sim.assert_converged();
    }
}
