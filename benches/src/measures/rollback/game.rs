//! 200 bodies in a box, which a client predicts while the server pushes them aside in every other tick.

use std::cell::Cell;
use std::time::{Duration, Instant};

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{Link, Sim};
use netcore_harness::SEED;
use serde::{Deserialize, Serialize};

const BODIES: usize = 200;
const TICK: Duration = Duration::from_nanos(1_000_000_000_u64.div_ceil(60));
/// The walls are this far from the middle.
const WALL: f32 = 20.0;
const WARM_UP_FRAMES: usize = 600;

#[derive(Serialize, Deserialize, Debug, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub(super) enum Motion {
    /// Each body moves by itself.
    Drift,
    /// Before that, each two that meet exchange their velocities.
    Collide,
}

#[derive(Replicate, Default, Clone, Copy)]
struct Body {
    #[replicated(predicted)]
    at: Vec3,
    #[replicated(predicted)]
    velocity: Vec3,
}

impl Actor for Body {}

/// What a client's frame took.
#[derive(Debug, Clone, Copy, Default)]
pub(super) struct Frame {
    pub(super) time: Duration,
    pub(super) first_ticks: u32,
    pub(super) replayed_ticks: u32,
    /// The time inside `simulate`, in the replayed ticks.
    pub(super) simulating: Duration,
}

thread_local! {
    static FRAME: Cell<Frame> = Cell::default();
}

fn simulate(tick: &mut Tick<'_>, motion: Motion) {
    let start = Instant::now();
    if motion == Motion::Collide {
        collide(tick);
    }
    let dt = tick.dt();
    for id in tick.refs::<Body>() {
        let Some(mut body) = tick.get_mut(id) else { continue };
        let Body { at, velocity } = &mut *body;
        *at += *velocity * dt;
        let is_leaving = at.abs().cmpgt(Vec3::splat(WALL)) & (*at * *velocity).cmpgt(Vec3::ZERO);
        *velocity = Vec3::select(is_leaving, -*velocity, *velocity);
    }
    let mut frame = FRAME.get();
    if tick.is_replay() {
        frame.replayed_ticks += 1;
        frame.simulating += start.elapsed();
    } else {
        frame.first_ticks += 1;
    }
    FRAME.set(frame);
}

fn collide(tick: &mut Tick<'_>) {
    let ids = tick.refs::<Body>();
    let mut bodies = [Body::default(); BODIES];
    for (body, &id) in bodies.iter_mut().zip(ids.iter()) {
        *body = tick.get(id).copied().unwrap_or_default();
    }
    for a in 0..BODIES {
        for b in a + 1..BODIES {
            let gap = bodies[b].at - bodies[a].at;
            if gap.length_squared() < 1.0 && gap.dot(bodies[b].velocity - bodies[a].velocity) < 0.0
            {
                (bodies[a].velocity, bodies[b].velocity) = (bodies[b].velocity, bodies[a].velocity);
            }
        }
    }
    for (body, &id) in bodies.iter().zip(ids.iter()) {
        if let Some(mut stored) = tick.get_mut(id) {
            stored.velocity = body.velocity;
        }
    }
}

pub(super) struct Match {
    sim: Sim,
    frames: usize,
}

impl Match {
    /// `latency` is that of each way.
    pub(super) fn start(motion: Motion, predicted_by: PredictedBy, latency: Duration) -> Self {
        let game = Game::new("bodies").actor::<Body>().bandwidth(None);
        let mut sim = Sim::dedicated(game.simulate(move |tick| simulate(tick, motion)), SEED);
        let mut rng = Rng::with_seed(SEED);
        let mut within = |reach: f32| Vec3::from([(); 3].map(|()| (rng.f32() * 2.0 - 1.0) * reach));
        for _ in 0..BODIES {
            let settings = ActorSettings::new().update_hz(60.0).predicted_by(predicted_by);
            let body = Body { at: within(WALL), velocity: within(5.0) };
            sim.server().spawn_with(body, Spawn::new().settings(settings));
        }
        let mut running = Self { sim, frames: 0 };
        running.add_client(latency);
        running
    }

    /// Adds a client, and lets it settle in.
    pub(super) fn add_client(&mut self, latency: Duration) {
        self.sim.connect(Link::perfect().latency(latency));
        for _ in 0..WARM_UP_FRAMES {
            self.step();
        }
    }

    pub(super) fn step(&mut self) -> Frame {
        self.frames += 1;
        if self.frames.is_multiple_of(2) {
            let push = if self.frames.is_multiple_of(4) { 0.05 } else { -0.05 };
            for (_, mut body) in self.sim.server().iter_mut::<Body>() {
                body.at.x += push;
            }
        }
        let mut of_client = Frame::default();
        self.sim.step_observed(TICK, |client, run| {
            FRAME.take();
            let start = Instant::now();
            run();
            if client.is_some() {
                of_client = Frame { time: start.elapsed(), ..FRAME.get() };
            }
        });
        of_client
    }
}
