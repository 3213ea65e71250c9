//! What it costs a lightyear client to roll 200 predicted entities back by 12 ticks.
//!
//! The server moves every entity aside in every other tick. The client finds that out by itself, at a
//! distance that its link makes 12 ticks. The frames between get an update too, which they predicted right.
//! Nothing is smoothed and there are no inputs, which spares lightyear all work but the rollback itself.

use std::time::Duration;

use bevy::prelude::*;
use fastrand::Rng;
use lightyear::prelude::*;
use lightyear_core::prelude::Rollback;
use netcore_harness::{Cost, LinkConditions, SEED, Spent, percentile};
use serde::{Deserialize, Serialize};

use super::Machines;
use crate::wire::Wires;

const ENTITIES: usize = 200;
const REPLAYED_TICKS: usize = 12;
const TICK: Duration = Duration::from_nanos(1_000_000_000_u64.div_ceil(60));
/// Each way. With the margin and lightyear's own allowance, the client's lead is `REPLAYED_TICKS`.
const LATENCY_TICKS: u32 = 5;
const MARGIN_TICKS: f32 = 2.0;
/// The walls are this far from the middle.
const WALL: f32 = 20.0;
const WARM_UP_FRAMES: usize = 600;
const FRAMES: usize = 4000;
const FEWEST_SAMPLES: usize = 500;

#[derive(Resource, Serialize, Debug, Clone, Copy, PartialEq)]
#[serde(rename_all = "lowercase")]
pub enum Workload {
    /// Each entity moves by itself.
    Drift,
    /// Before that, each two that meet exchange their velocities.
    Collide,
}

impl Workload {
    pub const ALL: [Self; 2] = [Self::Drift, Self::Collide];
}

/// Medians of this thread's CPU time.
#[derive(Serialize)]
pub struct Figures {
    workload: Workload,
    quiet_frame_us: f64,
    rollback_frame_us: f64,
    simulate_12_ticks_us: f64,
}

#[derive(Component, Serialize, Deserialize, Debug, Clone, PartialEq)]
struct Position(Vec3);

#[derive(Component, Serialize, Deserialize, Debug, Clone, PartialEq)]
struct Velocity(Vec3);

/// An entity's place in the order of collisions, which must be the same on both ends.
#[derive(Component, Serialize, Deserialize)]
struct Index(u8);

/// How many entities the ticks of one frame have moved, in all.
#[derive(Resource, Default, Debug, PartialEq)]
struct Moves {
    first: usize,
    replayed: usize,
}

fn simulate(
    workload: Res<Workload>,
    rollback: Option<Res<Rollback>>,
    mut moves: ResMut<Moves>,
    mut bodies: Query<(&Index, &mut Position, &mut Velocity)>,
) {
    if *workload == Workload::Collide {
        let mut copies = [(Vec3::ZERO, Vec3::ZERO); ENTITIES];
        for (index, position, velocity) in &bodies {
            copies[usize::from(index.0)] = (position.0, velocity.0);
        }
        collide(&mut copies);
        for (index, _, mut velocity) in &mut bodies {
            velocity.set_if_neq(Velocity(copies[usize::from(index.0)].1));
        }
    }
    let dt = TICK.as_secs_f32();
    let mut moved = 0;
    for (_, mut position, mut velocity) in &mut bodies {
        position.0 += velocity.0 * dt;
        let is_leaving =
            position.0.abs().cmpgt(Vec3::splat(WALL)) & (position.0 * velocity.0).cmpgt(Vec3::ZERO);
        if is_leaving.any() {
            velocity.0 = Vec3::select(is_leaving, -velocity.0, velocity.0);
        }
        moved += 1;
    }
    match rollback {
        Some(_) => moves.replayed += moved,
        None => moves.first += moved,
    }
}

/// Each body is a position and a velocity.
fn collide(bodies: &mut [(Vec3, Vec3); ENTITIES]) {
    for a in 0..ENTITIES {
        for b in a + 1..ENTITIES {
            let gap = bodies[b].0 - bodies[a].0;
            if gap.length_squared() < 1.0 && gap.dot(bodies[b].1 - bodies[a].1) < 0.0 {
                (bodies[a].1, bodies[b].1) = (bodies[b].1, bodies[a].1);
            }
        }
    }
}

fn bodies() -> impl Iterator<Item = (Index, Position, Velocity)> {
    let mut rng = Rng::with_seed(SEED);
    let mut within =
        move |reach: f32| Vec3::from([(); 3].map(|()| (rng.f32() * 2.0 - 1.0) * reach));
    (0..ENTITIES as u8)
        .map(move |index| (Index(index), Position(within(WALL)), Velocity(within(5.0))))
}

fn protocol(app: &mut App) {
    app.insert_resource(ReplicationMetadata::new(TICK));
    app.component::<Position>().replicate().predict();
    app.component::<Velocity>().replicate().predict();
    app.component::<Index>().replicate_once();
    app.insert_resource(Workload::Drift)
        .init_resource::<Moves>()
        .add_systems(FixedUpdate, simulate);
}

fn client_protocol(app: &mut App) {
    protocol(app);
    let rollback_policy = RollbackPolicy { input: RollbackMode::Disabled, ..default() };
    app.insert_resource(PredictionManager { rollback_policy, ..default() });
    let sync = SyncConfig { jitter_margin: MARGIN_TICKS, ..default() };
    app.insert_resource(InputTimelineConfig::default().with_sync_config(sync));
}

fn start(workload: Workload) -> Machines {
    let link = LinkConditions { latency: TICK * LATENCY_TICKS, ..default() };
    let mut machines = Machines::start_on(Wires::with_frame(TICK, move |_| link), protocol);
    machines.connect(client_protocol);
    machines.server.insert_resource(workload);
    machines.clients[0].0.insert_resource(workload);
    for _ in 0..WARM_UP_FRAMES {
        machines.tick(&mut Cost::default(), |_| {});
    }
    for body in bodies() {
        let targets = (
            Replicate::to_clients(NetworkTarget::All),
            PredictionTarget::to_clients(NetworkTarget::All),
        );
        machines.server.world_mut().spawn((targets, body));
    }
    machines
}

/// Runs a frame on both ends. Returns the client's time, and what its ticks did.
fn run_frame(machines: &mut Machines, frame: usize) -> (Duration, Moves) {
    let mut cost = Cost::default();
    machines.tick(&mut cost, |server| {
        if frame.is_multiple_of(2) {
            let push = if frame.is_multiple_of(4) { 0.05 } else { -0.05 };
            for mut position in server.query::<&mut Position>().iter_mut(server) {
                position.0.x += push;
            }
        }
    });
    let moves = std::mem::take(&mut *machines.clients[0].0.world_mut().resource_mut::<Moves>());
    (cost.clients.cpu, moves)
}

/// The game's system on a world of its own, with no schedule around it.
fn time_simulate_alone(workload: Workload) -> Vec<Duration> {
    let mut world = World::new();
    world.insert_resource(workload);
    world.init_resource::<Moves>();
    world.spawn_batch(bodies());
    let mut system = IntoSystem::into_system(simulate);
    system.initialize(&mut world);
    let mut run = || {
        let mut spent = Spent::default();
        spent.add(|| {
            for _ in 0..REPLAYED_TICKS {
                system.run((), &mut world).expect("its resources are there");
            }
        });
        spent.cpu
    };
    (0..FRAMES / 2).map(|_| run()).collect()
}

fn median_micros(times: Vec<Duration>) -> f64 {
    percentile(times, 50).as_nanos() as f64 / 1e3
}

pub fn measure(workload: Workload) -> Result<Figures, String> {
    let mut machines = start(workload);
    let mut quiet = Vec::new();
    let mut rolled_back = Vec::new();
    let mut other = None;
    let frames = (0..WARM_UP_FRAMES + FRAMES).map(|frame| run_frame(&mut machines, frame));
    for (time, moves) in frames.skip(WARM_UP_FRAMES) {
        match moves {
            Moves { first: ENTITIES, replayed: 0 } => quiet.push(time),
            Moves { first: ENTITIES, replayed } if replayed == ENTITIES * REPLAYED_TICKS => {
                rolled_back.push(time)
            }
            // lightyear steers its clock, so its lead varies by a tick, and a frame may have two or none.
            _ => other = Some(moves),
        }
    }
    if quiet.len().min(rolled_back.len()) < FEWEST_SAMPLES {
        return Err(format!(
            "of {FRAMES} frames, {} were quiet and {} replayed {REPLAYED_TICKS} ticks, which is too \
             few. The last other had {other:?}: set `MARGIN_TICKS` to suit that",
            quiet.len(),
            rolled_back.len()
        ));
    }
    Ok(Figures {
        workload,
        quiet_frame_us: median_micros(quiet),
        rollback_frame_us: median_micros(rolled_back),
        simulate_12_ticks_us: median_micros(time_simulate_alone(workload)),
    })
}
