//! The shared tick, rollback, predicted spawns, effects and moving platforms, through the public API.

mod ball;
mod conditions;
mod effects;
mod inputs;
mod late_news;
mod limits;
mod pitch;
mod platforms;
mod reasons;
mod replays;
mod sides;
mod spawns;
mod together;
mod travel;

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

/// A round trip of 100 ms, with 5% loss.
fn usual_link() -> Link {
    Link::perfect().latency(ms(50)).loss(0.05)
}

/// The same without loss, for tests that count corrections exactly.
fn clean_link() -> Link {
    Link::perfect().latency(ms(50))
}

/// Returns when the client has had its pawn for two seconds.
fn join<T: Actor>(sim: &mut Sim, link: Link) -> (ClientId, NetRef<T>) {
    let client = sim.connect(link);
    sim.run_until(|sim| sim.client(client).local_pawn::<T>().is_some());
    sim.run_for(ms(2000));
    (client, sim.client(client).local_pawn().unwrap())
}
