//! Runs one job as Bevy components, and prints its row. `netcore-benches measure bevy` calls it, as it
//! calls the peers' program.

mod apps;
mod battle;
mod swarm;

use std::error::Error;

use netcore_harness::{Job, Workload};

fn main() -> Result<(), Box<dyn Error>> {
    let job = std::env::args().nth(2).ok_or("run `netcore-benches measure bevy`")?;
    let job: Job = serde_json::from_str(&job)?;
    let row = match job.workload {
        Workload::Battle => netcore_harness::battle::run::<battle::Battle>(&job),
        Workload::Swarm => netcore_harness::run::<swarm::Swarm>(&job),
        other => Err(format!("`{other}` is not written as components")),
    }?;
    println!("{}", serde_json::to_string(&row)?);
    Ok(())
}
