//! The second process of `loopback`: clients that tick, and check their state when asked.
//!
//! A line of input is a number of ticks, by which the script goes on. A line of output says that
//! every bot then has the script's state. The end of the input ends the process.

use std::io::{BufRead, BufReader, Read};
use std::sync::mpsc::{Receiver, TryRecvError, channel};
use std::time::{Duration, Instant};

use netcore::prelude::*;
use netcore_harness::{FRAME, Job, Script, Workload, check_view};

use crate::Result;
use crate::game::{Entity, Lossless, Quantised, game, view};
use crate::metronome::Metronome;

/// How long the bots get to reach a state.
pub(super) const PATIENCE: Duration = Duration::from_secs(30);

/// Lets a loop read lines without blocking.
pub(super) fn lines_of(source: impl Read + Send + 'static) -> Receiver<String> {
    let (sender, receiver) = channel();
    let mut lines = BufReader::new(source).lines().map_while(Result::ok);
    std::thread::spawn(move || lines.try_for_each(|line| sender.send(line)));
    receiver
}

pub(crate) fn run(url: &str, job: &Job) -> Result<()> {
    match job.workload {
        Workload::SwarmQuantised => play::<Quantised>(url, job),
        _ => play::<Lossless>(url, job),
    }
}

fn play<T: Entity>(url: &str, job: &Job) -> Result<()> {
    let connect = |_| GameInstance::connect(game::<T>(), url);
    let mut bots = (0..job.size.clients).map(connect).collect::<Result<Vec<_>, _>>()?;
    let mut script = Script::new(job);
    let requests = lines_of(std::io::stdin());
    let mut metronome = Metronome::start();
    let mut deadline = None;
    loop {
        metronome.wait();
        for bot in &mut bots {
            bot.tick(FRAME);
            if let Some(reason) = bot.disconnect_reason() {
                return Err(reason.into());
            }
        }
        match requests.try_recv() {
            Ok(ticks) => {
                for _ in 0..ticks.parse::<u32>()? {
                    drop(script.next_tick());
                }
                deadline = Some(Instant::now() + PATIENCE);
            }
            Err(TryRecvError::Disconnected) => return Ok(()),
            Err(TryRecvError::Empty) => {}
        }
        let Some(until) = deadline else { continue };
        match bots.iter().try_for_each(|bot| check::<T>(bot.world_ref(), job, &script)) {
            Ok(()) => {
                println!("right");
                deadline = None;
            }
            Err(wrong) if Instant::now() > until => return Err(wrong.into()),
            Err(_) => {}
        }
    }
}

fn check<T: Entity>(world: &World, job: &Job, script: &Script) -> Result<(), String> {
    // Bots join in any order, so a player's number is that of the unit it was given.
    let own = |(entity, _): &(NetRef<T>, &T)| world.role(*entity) == NetRole::AutonomousProxy;
    let client = match world.iter::<T>().find(own) {
        Some((_, player)) => player.to_unit().index().ok_or("a player has no number")?,
        None if job.workload.has_players() => return Err("a bot has no player".into()),
        None => 0,
    };
    check_view(script, client, &view::<T>(world), job.workload == Workload::SwarmQuantised)
}
