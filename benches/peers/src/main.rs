//! Runs one job on one peer, and prints its row. `netcore-benches measure peers` calls it.
//!
//! `netcore-peers lightyear-rollback` prints what a rollback costs in lightyear, a line for each workload.

mod battle;
mod bevy_game;
mod lightyear;
mod naia;
mod replicon;
mod sight;
mod wire;

use std::error::Error;

use netcore_harness::{Job, Library, Row, Workload};

use self::lightyear::rollback;

fn main() -> Result<(), Box<dyn Error>> {
    let arguments: Vec<_> = std::env::args().skip(1).collect();
    if arguments == ["lightyear-rollback"] {
        for workload in rollback::Workload::ALL {
            println!("{}", serde_json::to_string(&rollback::measure(workload)?)?);
        }
        return Ok(());
    }
    let [peer, job] = &arguments[..] else {
        return Err("give a peer and a job as JSON, or run `netcore-benches measure peers`".into());
    };
    let job: Job = serde_json::from_str(job)?;
    let row = match peer.as_str() {
        "bevy_replicon" => run::<replicon::Replicon, battle::RepliconBattle>(&job),
        "lightyear" => run::<self::lightyear::Lightyear, battle::LightyearBattle>(&job),
        "naia" => run::<naia::Naia, battle::NaiaBattle>(&job),
        _ => Err(format!("`{peer}` is not bevy_replicon, lightyear or naia")),
    }?;
    println!("{}", serde_json::to_string(&row)?);
    Ok(())
}

fn run<Flat: Library, Battle: netcore_harness::battle::Library>(job: &Job) -> Result<Row, String> {
    match job.workload {
        Workload::Battle => netcore_harness::battle::run::<Battle>(job),
        _ => netcore_harness::run::<Flat>(job),
    }
}
