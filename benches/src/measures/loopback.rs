//! The server's whole CPU time over the real transport. Its clients are [`bots`](super::bots) in a
//! second process.

use std::io::Write;
use std::process::{Child, Command, Stdio};
use std::sync::mpsc::{Receiver, TryRecvError};
use std::time::Instant;

use cpu_time::{ProcessTime, ThreadTime};
use netcore::prelude::*;
use netcore_harness::{FRAME, Job, Script, Workload, Writes};
use serde::Serialize;

use super::bots::{PATIENCE, lines_of};
use crate::Result;
use crate::game::{Entity, Lossless, Quantised, Scene, game};
use crate::metronome::Metronome;
use crate::report::{Report, Table, time};
use crate::settings::Settings;

const BOTS: usize = 100;
const WARM_UP_TICKS: u32 = 100;

/// Means over the measured ticks.
#[derive(Serialize)]
struct Figures {
    workload: Workload,
    process_cpu_ms: f64,
    game_thread_cpu_ms: f64,
    ticks_per_second: f64,
}

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let job = |workload| settings.resized(workload, |size| size.clients = BOTS);
    let runs = [
        serve::<Lossless>(&job(Workload::Royale))?,
        serve::<Quantised>(&job(Workload::SwarmQuantised))?,
    ];
    let mut table = Table::new([
        "Workload, with 100 bots",
        "Whole process",
        "Game thread alone",
        "Share of one core",
        "Ticks a second",
    ]);
    for run in &runs {
        table.add([
            run.workload.to_string(),
            time(run.process_cpu_ms),
            time(run.game_thread_cpu_ms),
            format!("{:.1}%", run.process_cpu_ms * run.ticks_per_second / 10.0),
            format!("{:.1}", run.ticks_per_second),
        ]);
    }
    Ok(Report::new(runs, vec![table]))
}

fn serve<T: Entity>(job: &Job) -> Result<Figures> {
    let server = GameInstance::dedicated(game::<T>(), "127.0.0.1:0")?;
    let mut bots = Bots::start(&server.join_url().ok_or("the server has no URL")?, job)?;
    let mut host = Host::<T> { server, scene: Scene::default(), metronome: Metronome::start() };
    host.rest_until(|world| Ok(world.controllers().len() == job.size.clients))?;

    let mut script = Script::new(job);
    let world = host.server.world();
    let controllers: Vec<_> = world.controllers().to_vec();
    host.scene.spawn(world, job.workload, script.units(), &controllers);
    bots.check_after(0, &mut host)?;

    // The dice are rolled beforehand, as all that the process does is counted.
    let [warm_up, measured] = [WARM_UP_TICKS.min(job.ticks), job.ticks]
        .map(|ticks| (0..ticks).map(|_| script.next_tick()).collect::<Vec<_>>());
    for writes in warm_up.iter() {
        host.tick(writes);
    }
    let wall = Instant::now();
    let process = ProcessTime::now();
    let thread = ThreadTime::now();
    for writes in measured.iter() {
        host.tick(writes);
    }
    let [thread, process, wall] = [thread.elapsed(), process.elapsed(), wall.elapsed()]
        .map(|time| time.as_secs_f64() * 1e3 / f64::from(job.ticks));
    bots.check_after(warm_up.len() + measured.len(), &mut host)?;
    // Before the server, whose leaving they would report.
    drop(bots);

    Ok(Figures {
        workload: job.workload,
        process_cpu_ms: process,
        game_thread_cpu_ms: thread,
        ticks_per_second: 1e3 / wall,
    })
}

struct Host<T> {
    server: GameInstance,
    scene: Scene<T>,
    metronome: Metronome,
}

impl<T: Entity> Host<T> {
    fn tick(&mut self, writes: &Writes) {
        self.scene.write(self.server.world(), writes);
        self.server.tick(FRAME);
        self.metronome.wait();
    }

    fn rest_until(&mut self, mut is_done: impl FnMut(&World) -> Result<bool>) -> Result<()> {
        let start = Instant::now();
        while !is_done(self.server.world_ref())? {
            // The bots give up first, as they can tell what is wrong.
            if start.elapsed() > PATIENCE * 2 {
                return Err("the bots did not get there in time".into());
            }
            self.tick(&Writes::default());
        }
        Ok(())
    }
}

/// The second process, which ends with this.
struct Bots {
    process: Child,
    answers: Receiver<String>,
}

impl Bots {
    fn start(url: &str, job: &Job) -> Result<Self> {
        let mut command = Command::new(std::env::current_exe()?);
        command.args(["bots", url, &serde_json::to_string(job)?]);
        let mut process = command.stdin(Stdio::piped()).stdout(Stdio::piped()).spawn()?;
        let answers = lines_of(process.stdout.take().ok_or("the bots have no output")?);
        Ok(Self { process, answers })
    }

    /// Waits until every bot has the state that follows so many more ticks of the script.
    fn check_after<T: Entity>(&mut self, ticks: usize, host: &mut Host<T>) -> Result<()> {
        writeln!(self.process.stdin.as_mut().ok_or("the bots have no input")?, "{ticks}")?;
        host.rest_until(|_| match self.answers.try_recv() {
            Err(TryRecvError::Disconnected) => Err("the bots have failed".into()),
            answer => Ok(answer.is_ok()),
        })
    }
}

impl Drop for Bots {
    fn drop(&mut self) {
        _ = self.process.kill();
        _ = self.process.wait();
    }
}
