//! `swarm` with 256 clients, on one thread and on two, by the wall clock.

use std::cell::RefCell;
use std::hash::{DefaultHasher, Hash, Hasher};
use std::rc::Rc;

use netcore_harness::{Job, Stage, Workload};

use crate::Result;
use crate::game::{Lossless, Simulated, game};
use crate::report::{Report, Table, factor, time};
use crate::settings::Settings;

const CLIENTS: usize = 256;
/// The clients' work makes each tick slow.
const MOST_TICKS: u32 = 40;

pub(super) fn measure(settings: &Settings) -> Result<Report> {
    let job = settings.resized(Workload::Swarm, |size| size.clients = CLIENTS);
    let job = Job { ticks: job.ticks.min(MOST_TICKS), ..job };
    let mut alone = stage(&job, 1)?;
    let mut paired = stage(&job, 2)?;
    let [one, two] = Stage::measure_by_turns([&mut alone, &mut paired])?;
    if digests(alone)? != digests(paired)? || one.bytes != two.bytes {
        return Err("two threads do not send the same bytes as one".into());
    }
    let mut table = Table::new(["Threads", "Server, median by the wall clock", "Speed"]);
    for (threads, row) in [("1", &one), ("2", &two)] {
        let speed = one.server_median_wall_ms / row.server_median_wall_ms;
        table.add([threads.into(), time(row.server_median_wall_ms), factor(speed)]);
    }
    Ok(Report::new([one, two], vec![table]))
}

fn stage(job: &Job, threads: usize) -> Result<Stage<Simulated<Lossless>>> {
    Ok(Stage::around(Simulated::of(game::<Lossless>().send_threads(threads), job), job)?)
}

/// A digest of each client's packets. They are from further ticks, as hashing takes time.
fn digests(mut stage: Stage<Simulated<Lossless>>) -> Result<Vec<u64>> {
    let hashers = Rc::new(RefCell::new(vec![DefaultHasher::new(); stage.library.clients.len()]));
    for (index, &client) in stage.library.clients.iter().enumerate() {
        let hashers = hashers.clone();
        stage.library.sim.intercept(client, move |_, packet| {
            packet.hash(&mut hashers.borrow_mut()[index]);
        });
    }
    stage.measure()?;
    Ok(hashers.take().iter().map(Hasher::finish).collect())
}
