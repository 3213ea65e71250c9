//! Something to inspect: shepherds on good and bad links, among flocks and trees. It runs until
//! it is stopped. `cargo run --release --example inspector -- 50000` makes a world of that many actors.

use std::time::{Duration, Instant};

use netcore::inspector::Inspector;
use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Shepherd {
    #[replicated(location)]
    at: Vec2,
    #[replicated]
    title: String,
    #[replicated(cond = OwnerOnly)]
    stamina: u8,
}

impl Actor for Shepherd {}

#[rpcs]
impl Shepherd {
    #[rpc(server)]
    fn walk(&mut self, ctx: &mut Ctx<Self>, way: Vec2) {
        self.at += way.clamp_length_max(1.0) * 70.0;
        self.stamina = self.stamina.checked_sub(1).unwrap_or(100);
        if self.stamina == 0 {
            ctx.rpc().whistle(440);
        }
    }

    #[rpc(multicast)]
    fn whistle(&mut self, _pitch: u16) {}
}

#[derive(Replicate, Default)]
struct Sheep {
    #[replicated(location)]
    at: Vec2,
    #[replicated]
    heading: f32,
    #[replicated]
    wool: u8,
}

impl Actor for Sheep {}

#[derive(Replicate, Default)]
struct Tree {
    #[replicated(location)]
    at: Vec2,
    #[replicated]
    apples: u8,
}

impl Actor for Tree {
    fn settings() -> ActorSettings {
        ActorSettings::new().dormancy(Dormancy::DormantAll)
    }
}

/// The `index`th of `count` points that fill a disc evenly.
fn scatter(index: usize, count: usize, radius: f32) -> Vec2 {
    Vec2::from_angle(index as f32 * 2.399_963)
        * radius
        * ((index as f32 + 0.5) / count as f32).sqrt()
}

fn populate(world: &mut World, actors: usize) {
    let flocks = (actors / 300).max(1);
    let radius = 1_000.0 * (actors as f32).sqrt();
    let stretch = Vec2::new(1.5, 1.0);
    for index in 0..actors * 2 / 5 {
        let flock = scatter(index % flocks, flocks, radius * 0.9) * stretch;
        let at = flock + scatter(index / flocks, 120, 5_000.0);
        world.spawn(Sheep { at, heading: index as f32, wool: (index % 100) as u8 });
    }
    for index in 0..actors * 3 / 5 {
        let at = scatter(index, actors * 3 / 5, radius) * stretch;
        let at = at + Vec2::from_angle((index * index % 997) as f32) * 1_500.0;
        world.spawn(Tree { at, apples: (index % 30) as u8 });
    }
}

/// At any time, some of the sheep are on the move.
fn graze(world: &mut World, dt: Duration) {
    let time = world.elapsed().as_secs_f32();
    for (index, (_, mut sheep)) in world.iter_mut::<Sheep>().enumerate() {
        if (time * 0.3 + (index % 5) as f32 + (index % 7) as f32 * 0.3).sin() > 0.6 {
            sheep.heading = (sheep.heading + dt.as_secs_f32() * 0.4) % std::f32::consts::TAU;
            let step = Vec2::from_angle(sheep.heading) * 500.0 * dt.as_secs_f32();
            sheep.at += step;
        }
    }
}

fn main() -> Result<(), Box<dyn std::error::Error>> {
    let actors = std::env::args().nth(1).map_or(Ok(1_500), |count| count.parse::<usize>())?;
    let game = Game::new("pasture")
        .actor::<Shepherd>()
        .actor::<Sheep>()
        .actor::<Tree>()
        .on_join(|world, player| {
            let at = scatter(world.controllers().len() - 1, 6, 30_000.0);
            let shepherd = world.spawn(Shepherd { at, title: "Novice".into(), stamina: 100 });
            world.possess(player, shepherd);
        })
        .system(Phase::PreTick, |world, dt| {
            if world.is_server() {
                graze(world, dt);
            }
        });
    let mut sim = Sim::dedicated(game, 1);
    populate(sim.server(), actors);

    let link = |ms| Link::perfect().latency(Duration::from_millis(ms));
    let players = [
        ("Ada", link(8)),
        ("Bo", link(25).jitter(Duration::from_millis(15))),
        ("Chen", link(45).loss(0.03)),
        ("Dara", link(90).burst_loss(0.01, 8)),
        ("Emeka", link(30).bandwidth(6_000)),
        ("Freya", link(15)),
    ]
    .map(|(name, link)| sim.connect_with_options(&format!("name={name}"), link));

    let inspector = Inspector::local()?;
    println!("open {}", inspector.url());
    sim.set_inspector(inspector);

    let start = Instant::now();
    loop {
        for (index, &player) in players.iter().enumerate() {
            let turn = sim.now().as_secs_f32() * (0.12 + 0.02 * index as f32) + index as f32 * 2.4;
            if let Some(shepherd) = sim.client(player).local_pawn::<Shepherd>() {
                sim.client(player).rpc(shepherd).walk(Vec2::from_angle(turn + 1.6));
            }
        }
        sim.step();
        std::thread::sleep(sim.now().saturating_sub(start.elapsed()));
    }
}
