//! What taking, storing and restoring a world's snapshot costs, against spawning the same actors.

use std::time::{Duration, Instant};

use netcore::prelude::*;
use netcore::snapshot::{Snapshot, SpreadSnapshot};
use serde::Serialize;

use crate::Result;
use crate::heap::bytes_in_use;
use crate::report::{Report, Table, count, factor, median, megabytes, time};
use crate::settings::Settings;

const SIZES: [usize; 2] = [100_000, 1_000_000];
const BUDGET: Duration = Duration::from_millis(1);
const FRAME: Duration = Duration::from_millis(16);
/// How many actors move in each frame of a spread snapshot.
const MOVERS: usize = 1_000;

#[derive(NetValue)]
struct Stack {
    item: u16,
    #[net(range = 0..=99)]
    count: u8,
}

#[derive(Replicate, Default)]
struct Chest {
    #[replicated(location, precision = 0.01)]
    at: Vec3,
    #[replicated]
    label: String,
    #[replicated]
    contents: NetVec<Stack>,
    #[replicated]
    neighbour: NetRef<Chest>,
    #[replicated(cond = Never)]
    wear: u32,
}

impl Actor for Chest {}

/// Times are in milliseconds.
#[derive(Serialize, Default)]
struct Round {
    spawn: f64,
    take: f64,
    longest_step: f64,
    steps: f64,
    to_bytes: f64,
    from_bytes: f64,
    restore: f64,
    restore_read: f64,
    memory_bytes: f64,
    file_bytes: f64,
}

fn timed<T>(work: impl FnOnce() -> T) -> (T, f64) {
    let start = Instant::now();
    let result = work();
    (result, start.elapsed().as_secs_f64() * 1e3)
}

fn empty_world() -> GameInstance {
    GameInstance::standalone(Game::new("chests").actor::<Chest>())
}

fn spawn_chests(world: &mut World, chests: usize) {
    let mut neighbour = NetRef::default();
    for number in 0..chests {
        let stacks = (0..3).map(|slot| Stack { item: (number + slot) as u16, count: 20 });
        neighbour = world.spawn(Chest {
            at: Vec3::new((number % 1_000) as f32 * 3.7, (number / 1_000) as f32 * 3.7, 0.0),
            label: "oak chest".into(),
            contents: stacks.collect(),
            neighbour,
            wear: number as u32,
        });
    }
}

/// Returns how long it took, once it has checked that every chest is back.
fn time_restore(snapshot: &Snapshot, chests: usize) -> Result<f64> {
    let mut instance = empty_world();
    let world = instance.world();
    let (restored, milliseconds) = timed(|| world.restore(snapshot));
    restored?;
    let linked = world.iter::<Chest>().filter(|(_, chest)| {
        let neighbour = world.get(chest.neighbour);
        chest.contents.len() == 3 && neighbour.is_some_and(|it| it.wear + 1 == chest.wear)
    });
    if linked.count() + 1 != chests {
        return Err("a restored chest differs".into());
    }
    Ok(milliseconds)
}

/// Returns the time of each step.
fn spread_steps(instance: &mut GameInstance) -> Result<Vec<f64>> {
    let chests = instance.world().refs::<Chest>();
    let movers: Vec<_> = chests.iter().step_by(chests.len().div_ceil(MOVERS)).collect();
    let mut spread = SpreadSnapshot::new();
    let mut steps = Vec::new();
    loop {
        for &&mover in &movers {
            instance.world().get_mut(mover).ok_or("a chest is gone")?.at.z += 0.1;
        }
        instance.tick(FRAME);
        let (snapshot, milliseconds) = timed(|| spread.step(instance.world(), BUDGET));
        steps.push(milliseconds);
        if snapshot?.is_some() {
            return Ok(steps);
        }
    }
}

fn run_round(chests: usize) -> Result<Round> {
    let mut round = Round::default();
    let mut instance = empty_world();
    ((), round.spawn) = timed(|| spawn_chests(instance.world(), chests));
    instance.tick(FRAME);

    let before = bytes_in_use();
    let (taken, take) = timed(|| instance.world().snapshot_world());
    let taken = taken?;
    round.take = take;
    round.memory_bytes = (bytes_in_use() - before) as f64;
    let steps = spread_steps(&mut instance)?;
    round.steps = steps.len() as f64;
    round.longest_step = steps.into_iter().fold(0.0, f64::max);
    drop(instance);

    let (bytes, to_bytes) = timed(|| taken.to_bytes());
    let (read, from_bytes) = timed(|| Snapshot::from_bytes(&bytes));
    round.to_bytes = to_bytes;
    round.from_bytes = from_bytes;
    round.file_bytes = bytes.len() as f64;
    round.restore = time_restore(&taken, chests)?;
    round.restore_read = time_restore(&read?, chests)?;
    Ok(round)
}

/// A name, its figure in one round, and how to print that.
type Row = (&'static str, fn(&Round) -> f64, fn(f64) -> String);

const ROWS: [Row; 12] = [
    ("Taking it at once", |it| it.take, time),
    ("Spread: the longest step", |it| it.longest_step, time),
    ("Spread: steps", |it| it.steps, count),
    ("Spawning the actors", |it| it.spawn, time),
    ("Restoring it as taken", |it| it.restore, time),
    ("The same, against spawning", |it| it.restore / it.spawn, factor),
    ("Restoring it as read from bytes", |it| it.restore_read, time),
    ("The same, against spawning", |it| it.restore_read / it.spawn, factor),
    ("`to_bytes`", |it| it.to_bytes, time),
    ("`from_bytes`", |it| it.from_bytes, time),
    ("Its memory, as taken", |it| it.memory_bytes, megabytes),
    ("Its file", |it| it.file_bytes, megabytes),
];

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let sizes = SIZES.map(|size| settings.scaled(size));
    let mut columns = Vec::new();
    for chests in sizes {
        let rounds = (0..settings.rounds).map(|_| run_round(chests));
        columns.push(rounds.collect::<Result<Vec<_>>>()?);
    }
    let headings = sizes.map(|chests| format!("{} actors", count(chests as f64)));
    let mut table = Table::new(["Median", &headings[0], &headings[1]]);
    for (name, figure, print) in ROWS {
        let medians = columns.iter().filter_map(|rounds| median(rounds.iter().map(figure)));
        table.add([name.into()].into_iter().chain(medians.map(print)));
    }
    Ok(Report::new(columns, vec![table]))
}
