//! Sixty drones want more than a connection has. Then a bottleneck appears on the path, and vanishes.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{Link, Sim};

#[derive(Replicate, Default)]
struct Drone {
    #[replicated(notify = count)]
    readings: [u64; 6],
    updates: u32,
}

impl Drone {
    fn count(&mut self) {
        self.updates += 1;
    }
}

impl Actor for Drone {
    fn tick(&mut self, ctx: &mut Ctx<Self>, _: Duration) {
        if ctx.is_server() {
            self.readings.fill_with(|| fastrand::u64(..));
        }
    }
}

fn main() {
    let mut sim =
        Sim::dedicated(Game::new("bandwidth").actor::<Drone>().bandwidth(Some(30_000)), 1);
    let clear = Link::perfect().latency(Duration::from_millis(30));
    let client = sim.connect(clear);
    let mut spawn = |priority| {
        let settings = ActorSettings::new().priority(priority);
        sim.server().spawn_with(Drone::default(), Spawn::new().settings(settings))
    };
    let pairs: Vec<_> = (0..30).map(|_| [spawn(1.0), spawn(4.0)]).collect();

    println!("link        bytes/s     ping   updates/s at priority 1, 4");
    for (name, link) in
        [("clear", clear), ("10,000 B/s", clear.bandwidth(10_000)), ("clear", clear)]
    {
        sim.set_link(client, link);
        for _ in 0..4 {
            let before = sim.bytes_to(client);
            for (_, mut drone) in sim.client(client).iter_mut::<Drone>() {
                drone.updates = 0;
            }
            sim.run_for(Duration::from_secs(2));

            let bytes = (sim.bytes_to(client) - before) / 2;
            let ping = sim.stats().connections[0].ping.as_millis();
            let [low, high] =
                pairs[0].map(|id| sim.client(client).get(id).map_or(0, |it| it.updates / 2));
            println!("{name:<10} {bytes:>8} {ping:>5} ms {low:>25}, {high}");
        }
    }
}
