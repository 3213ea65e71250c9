//! Takes a library through a run: set-up, warm-up, measured ticks, and the check.

use std::time::{Duration, Instant};

use crate::check::{check_view, due_to};
use crate::library::Library;
use crate::meter::{Cost, Row};
use crate::script::{Script, Writes};
use crate::workload::{Job, Workload};

/// Long enough for every buffer and log to reach its steady size.
pub(crate) const WARM_UP_TICKS: u32 = 100;
/// Even a slow library runs this many ticks, which are several round trips.
const FEWEST_TICKS: u32 = 10;
/// A join is over so soon that one alone would be noise.
const JOINS: u32 = 9;
/// How many ticks a library gets to reach a state.
pub(crate) const MOST_WAITS: u32 = 1_000;

/// Measures a library. If its clients do not end with the right state, there is no figure.
pub fn run<L: Library>(job: &Job) -> Result<Row, String> {
    match job.workload {
        Workload::Battle => Err("`battle` has another script: call `battle::run`".into()),
        Workload::Join => joins::<L>(job),
        _ => Stage::<L>::new(job)?.measure(),
    }
}

/// A library in the world of a job.
#[derive(Debug)]
pub struct Stage<L> {
    /// The server and its clients.
    pub library: L,
    job: Job,
    script: Script,
}

impl<L: Library> Stage<L> {
    /// All clients have joined, and have the world.
    pub fn new(job: &Job) -> Result<Self, String> {
        Self::around(L::start(job), job)
    }

    /// As [`new`](Self::new), with a library that the caller has started.
    pub fn around(library: L, job: &Job) -> Result<Self, String> {
        let mut stage = Self { library, job: *job, script: Script::new(job) };
        for _ in 0..job.size.clients {
            stage.library.connect();
        }
        stage.rest_until(Self::check_connections)?;
        stage.library.spawn(stage.script.units());
        stage.converge()?;
        Ok(stage)
    }

    /// Runs the warm-up, the measured ticks and the check.
    pub fn measure(&mut self) -> Result<Row, String> {
        let Job { ticks, patience, .. } = self.job;
        self.play(WARM_UP_TICKS.min(ticks), patience.map(|patience| patience / 2));
        let bytes_before = self.library.bytes_sent();
        let costs = self.play(ticks, patience);
        let row = Row::new(&self.job, &costs, self.library.bytes_sent() - bytes_before);
        self.converge()?;
        Ok(row)
    }

    /// As [`Stage::measure`], for two runs that are to be compared. They take turns, a few ticks at
    /// a time, so that a slow minute of the machine weighs on both alike.
    pub fn measure_by_turns(mut stages: [&mut Self; 2]) -> Result<[Row; 2], String> {
        const TURN: u32 = 5;
        let ticks = stages[0].job.ticks;
        let mut runs = stages.each_mut().map(|stage| {
            stage.play(WARM_UP_TICKS.min(ticks), None);
            (Vec::new(), stage.library.bytes_sent())
        });
        for done in (0..ticks).step_by(TURN as usize) {
            for (stage, (costs, _)) in stages.iter_mut().zip(&mut runs) {
                costs.extend(stage.play(TURN.min(ticks - done), None));
            }
        }
        let rows = [0, 1].map(|at| {
            let stage = &mut stages[at];
            let (costs, bytes_before) = &runs[at];
            Row::new(&stage.job, costs, stage.library.bytes_sent() - bytes_before)
        });
        stages.into_iter().try_for_each(Self::converge)?;
        Ok(rows)
    }

    fn play(&mut self, ticks: u32, patience: Option<Duration>) -> Vec<Cost> {
        let start = Instant::now();
        let is_in_time = |&tick: &u32| {
            tick < FEWEST_TICKS || patience.is_none_or(|patience| start.elapsed() < patience)
        };
        let tick = |_| {
            let mut cost = Cost::default();
            self.library.tick(&self.script.next_tick(), &mut cost);
            cost
        };
        (0..ticks).take_while(is_in_time).map(tick).collect()
    }

    fn converge(&mut self) -> Result<(), String> {
        let clients = 0..self.job.size.clients;
        let due: Vec<_> = clients.map(|client| due_to(&self.script, client).count()).collect();
        self.rest_until(|stage| {
            // Counting is much cheaper than comparing.
            for (client, &due) in due.iter().enumerate() {
                let count = stage.library.count(client);
                if count < due {
                    return Err(format!("client {client} has {count} of {due} units"));
                }
            }
            stage.check_state()
        })?;
        self.check_connections()
    }

    fn rest_until(
        &mut self,
        check: impl Fn(&mut Self) -> Result<(), String>,
    ) -> Result<(), String> {
        for _ in 0..MOST_WAITS {
            self.library.rest();
            if check(self).is_ok() {
                return Ok(());
            }
        }
        check(self)
    }

    fn check_connections(&mut self) -> Result<(), String> {
        self.library.are_all_connected().then_some(()).ok_or("a client is not connected".into())
    }

    fn check_state(&mut self) -> Result<(), String> {
        let ran = self.library.calls();
        let made = self.script.calls();
        if ran != made {
            return Err(format!("the server ran {ran:?} of {made:?}"));
        }
        let quantised = self.job.workload == Workload::SwarmQuantised;
        (0..self.job.size.clients).try_for_each(|client| {
            check_view(&self.script, client, &self.library.view(client), quantised)
        })
    }
}

/// Each join is to a new server, and counts as one tick: from the handshake to the last ack.
fn joins<L: Library>(job: &Job) -> Result<Row, String> {
    let mut costs = Vec::new();
    let mut bytes = 0;
    for _ in 0..JOINS.min(job.ticks) {
        let mut stage = Stage { library: L::start(job), job: *job, script: Script::new(job) };
        let library = &mut stage.library;
        let mut cost = Cost::default();
        library.spawn(stage.script.units());
        library.rest();
        library.connect();
        for _ in 0..MOST_WAITS {
            let has_all = library.count(0) == job.size.entities;
            library.tick(&Writes::default(), &mut cost);
            if has_all {
                break;
            }
        }
        costs.push(cost);
        bytes += library.bytes_sent();
        stage.check_state()?;
        stage.converge()?;
    }
    Ok(Row::new(job, &costs, bytes))
}
