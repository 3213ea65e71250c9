//! The workloads. They use netcore's public API alone, with no byte budget.

use std::f32::consts::TAU;
use std::time::Duration;

use clap::ValueEnum;
use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

use crate::entity::{Entity, Lossless, Quantised, Reporter};
use crate::meter::Meter;
use crate::report::Row;

const SEED: u64 = 1;
/// Long enough for every buffer and log to reach its steady size.
const WARM_UP_TICKS: u32 = 100;

#[derive(Debug, Clone, Copy, ValueEnum)]
pub(crate) enum Workload {
    /// 10,000 entities that 32 clients all see. Each tick 10% move and turn, and 1% lose health.
    Swarm,
    /// `swarm`, with positions to 0.1 and yaw to 0.01.
    SwarmQuantised,
    /// `swarm`, at 100 ms round trip and 5% loss.
    SwarmLossy,
    /// 50,000 entities that 32 clients all see. Nothing changes.
    Idle,
    /// 50,000 still entities on a square of 200,000, and 100 moving players who each see 15,000 far.
    Royale,
    /// One client joins 10,000 entities. The figures are for the whole join.
    Join,
    /// 32 clients each make 100 reliable calls a tick.
    Rpc,
}

#[derive(Debug, Clone, Copy)]
pub(crate) struct Size {
    pub(crate) scale: f64,
    pub(crate) ticks: u32,
}

impl Size {
    fn of(self, full: usize) -> usize {
        (full as f64 * self.scale).ceil() as usize
    }
}

impl Workload {
    pub(crate) fn run(self, size: Size) -> Row {
        let lossy = Link::perfect().latency(Duration::from_millis(50)).loss(0.05);
        let (mut stage, meter) = match self {
            Self::Swarm => swarm::<Lossless>(size, Link::perfect()),
            Self::SwarmQuantised => swarm::<Quantised>(size, Link::perfect()),
            Self::SwarmLossy => swarm::<Lossless>(size, lossy),
            Self::Idle => idle(size),
            Self::Royale => royale(size),
            Self::Join => join(size),
            Self::Rpc => rpc(size),
        };
        let name = self.to_possible_value().map(|value| value.get_name().to_owned());
        meter.finish(name.unwrap_or_default(), &mut stage.sim)
    }
}

/// A simulation, and the dice of its workload.
struct Stage {
    sim: Sim,
    rng: Rng,
    clients: Vec<ClientId>,
}

impl Stage {
    fn new<T: Actor>(clients: usize, link: Link) -> Self {
        let mut sim = Sim::dedicated(Game::new("bench").actor::<T>().bandwidth(None), SEED);
        let clients = (0..clients).map(|_| sim.connect(link)).collect();
        sim.settle();
        Self { sim, rng: Rng::with_seed(SEED), clients }
    }

    fn point_within(&mut self, reach: f32) -> Vec2 {
        (Vec2::new(self.rng.f32(), self.rng.f32()) * 2.0 - 1.0) * reach
    }

    fn scatter<T: Entity>(
        &mut self,
        count: usize,
        reach: f32,
        settings: ActorSettings,
    ) -> Vec<NetRef<T>> {
        let spawn = |index| {
            let entity = T::new(index, self.point_within(reach).extend(0.0), self.rng.f32() * TAU);
            self.sim.server().spawn_with(entity, Spawn::new().settings(settings))
        };
        (0..count).map(spawn).collect()
    }

    /// `count` different ones, at random, in the order in which a game would visit them.
    fn pick<T>(&mut self, from: &[NetRef<T>], count: usize) -> Vec<NetRef<T>> {
        let mut picked = self.rng.choose_multiple(from.iter().copied(), count);
        picked.sort_unstable();
        picked
    }

    /// Runs the warm-up and then the measured ticks. `plan` rolls a tick's dice, which is not timed,
    /// and gives its writes, which are.
    fn measure<W: FnOnce(&mut World)>(
        mut self,
        size: Size,
        mut plan: impl FnMut(&mut Self) -> W,
    ) -> (Self, Meter) {
        self.sim.settle();
        let [_, meter] = [WARM_UP_TICKS.min(size.ticks), size.ticks].map(|ticks| {
            let mut meter = Meter::start(&self.sim, &self.clients);
            for _ in 0..ticks {
                let writes = plan(&mut self);
                meter.tick(&mut self.sim, writes);
            }
            meter
        });
        (self, meter)
    }
}

fn seen_by_all() -> ActorSettings {
    ActorSettings::new().always_relevant()
}

fn writes<T: Entity>(
    walks: Vec<(NetRef<T>, Vec2, f32)>,
    hurt: Vec<NetRef<T>>,
) -> impl FnOnce(&mut World) {
    move |world| {
        for (entity, step, yaw) in walks {
            world.get_mut(entity).expect("no entity is destroyed").walk(step, yaw);
        }
        for entity in hurt {
            world.get_mut(entity).expect("no entity is destroyed").hurt();
        }
    }
}

fn swarm<T: Entity>(size: Size, link: Link) -> (Stage, Meter) {
    let mut stage = Stage::new::<T>(32, link);
    let entities = stage.scatter::<T>(size.of(10_000), 10_000.0, seen_by_all());
    stage.measure(size, |stage| {
        let walkers = stage.pick(&entities, size.of(1_000)).into_iter();
        let walks = walkers.map(|entity| (entity, stage.point_within(20.0), stage.rng.f32() * TAU));
        writes(walks.collect(), stage.pick(&entities, size.of(100)))
    })
}

fn idle(size: Size) -> (Stage, Meter) {
    let mut stage = Stage::new::<Lossless>(32, Link::perfect());
    stage.scatter::<Lossless>(size.of(50_000), 10_000.0, seen_by_all());
    stage.measure(size, |_| |_: &mut World| {})
}

fn royale(size: Size) -> (Stage, Meter) {
    let mut stage = Stage::new::<Lossless>(100, Link::perfect());
    let players = stage.scatter::<Lossless>(100, 100_000.0, ActorSettings::new());
    for (&client, &player) in stage.clients.iter().zip(&players) {
        let controller = stage.sim.controller(client);
        stage.sim.server().possess(controller, player);
    }
    let entities = stage.scatter::<Lossless>(size.of(50_000), 100_000.0, ActorSettings::new());
    // Each keeps a heading, so that its view really moves across the map.
    let walk = |&player| {
        let heading = stage.rng.f32() * TAU;
        (player, Vec2::from_angle(heading) * 20.0, heading)
    };
    let walks: Vec<_> = players.iter().map(walk).collect();
    stage.measure(size, |stage| writes(walks.clone(), stage.pick(&entities, size.of(100))))
}

fn join(size: Size) -> (Stage, Meter) {
    let mut stage = Stage::new::<Lossless>(0, Link::perfect());
    let count = stage.scatter::<Lossless>(size.of(10_000), 10_000.0, seen_by_all()).len();
    stage.sim.settle();
    let client = stage.sim.connect(Link::perfect());
    let mut meter = Meter::start(&stage.sim, &[client]);
    while stage.sim.client(client).iter::<Lossless>().count() < count {
        assert_eq!(stage.sim.disconnect_reason(client), None);
        meter.tick(&mut stage.sim, |_| {});
    }
    // The server has yet to take in the last acks.
    meter.tick(&mut stage.sim, |_| {});
    meter.sum_up();
    (stage, meter)
}

fn rpc(size: Size) -> (Stage, Meter) {
    let mut stage = Stage::new::<Reporter>(32, Link::perfect());
    let Stage { sim, clients, .. } = &mut stage;
    let give_reporter = |&client| {
        let owned = Spawn::new().owner(sim.controller(client));
        (client, sim.server().spawn_with(Reporter::default(), owned))
    };
    let reporters: Vec<_> = clients.iter().map(give_reporter).collect();
    let mut made = 0;
    let (mut stage, meter) = stage.measure(size, |stage| {
        for &(client, reporter) in &reporters {
            for _ in 0..size.of(100) {
                let (at, number) = (stage.point_within(10_000.0).extend(1.0), stage.rng.u32(..));
                stage.sim.client(client).rpc(reporter).report(at, number);
                made += 1;
            }
        }
        |_: &mut World| {}
    });
    stage.sim.step();
    let ran: u64 = stage.sim.server().iter::<Reporter>().map(|(_, reporter)| reporter.calls).sum();
    assert_eq!(ran, made, "every call runs once");
    (stage, meter)
}
