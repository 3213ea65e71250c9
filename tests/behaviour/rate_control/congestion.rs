//! The rate on a link with a bottleneck, and on links that only look as if they had one.

use std::time::Duration;

use netcore::ConnectionStats;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::bad;

const BUDGET: u32 = 100_000;

#[derive(Replicate, Default)]
struct Ticker {
    #[replicated]
    text: String,
}

impl Actor for Ticker {}

fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

fn path(latency: u64) -> Link {
    Link::perfect().latency(ms(latency))
}

/// A client that is offered about 145,000 bytes a second.
struct Load {
    sim: Sim,
    client: ClientId,
}

/// What one stretch of time was like.
#[derive(Debug)]
struct Stretch {
    bytes_per_second: f64,
    mean_ping: Duration,
    worst_ping: Duration,
    lowest_rate: u32,
}

impl Load {
    fn new(link: Link, seed: u64) -> Self {
        let game = Game::new("load").actor::<Ticker>().system(Phase::PostTick, |world, _| {
            if let Some(frame) = world.resource_mut::<u64>() {
                *frame += 1;
                let text = format!("{frame:08}").repeat(50);
                for (_, mut it) in world.iter_mut::<Ticker>() {
                    it.text.clone_from(&text);
                }
            }
        });
        let mut sim = Sim::dedicated(game, seed);
        let client = sim.connect(link);
        sim.settle();
        sim.server().insert_resource(0_u64);
        for _ in 0..12 {
            sim.server().spawn(Ticker::default());
        }
        Self { sim, client }
    }

    fn stats(&self) -> ConnectionStats {
        self.sim.stats().connections.remove(0)
    }

    fn switch_to(&mut self, link: Link) {
        self.sim.set_link(self.client, link);
    }

    fn run(&mut self, seconds: u32) -> Stretch {
        let before = self.sim.bytes_to(self.client);
        let looks = seconds * 10;
        let mut pings = ms(0);
        let mut worst_ping = ms(0);
        let mut lowest_rate = u32::MAX;
        for _ in 0..looks {
            self.sim.run_for(ms(100));
            let stats = self.stats();
            pings += stats.ping;
            worst_ping = worst_ping.max(stats.ping);
            lowest_rate = lowest_rate.min(stats.bandwidth.unwrap());
        }
        let bytes = self.sim.bytes_to(self.client) - before;
        let bytes_per_second = bytes as f64 / f64::from(seconds);
        Stretch { bytes_per_second, mean_ping: pings / looks, worst_ping, lowest_rate }
    }
}

/// `NETCORE_SEEDS=50` makes a longer run, and `--nocapture` shows its figures.
fn seeds() -> std::ops::Range<u64> {
    netcore_test_support::seeds::seeds(3)
}

/// The round trip of the link with nothing on it.
fn idle_ping(link: Link) -> Duration {
    let mut sim = Sim::dedicated(Game::new("idle"), 0);
    sim.connect(link);
    sim.run_for(ms(10_000));
    let pings = (0..50).map(|_| {
        sim.run_for(ms(400));
        sim.stats().connections[0].ping
    });
    pings.sum::<Duration>() / 50
}

/// `clear` is the link without its bottleneck. `min_use` is the share of `rate` that must be used,
/// and `max_queue` bounds the mean time in the queue.
fn check_bottleneck(name: &str, clear: Link, rate: u32, min_use: f64, max_queue: Duration) -> bool {
    // An update's own passage through the bottleneck is no queue.
    let idle = idle_ping(clear) + Duration::from_secs(400) / rate;
    let mut uses = (f64::MAX, 0.0_f64);
    let mut mean_queue = ms(0);
    let mut worst_queue = ms(0);
    for seed in seeds() {
        let mut load = Load::new(clear.bandwidth(rate), seed);
        load.run(10);
        let steady = load.run(20);
        let used = steady.bytes_per_second / f64::from(rate);
        uses = (uses.0.min(used), uses.1.max(used));
        mean_queue = mean_queue.max(steady.mean_ping.saturating_sub(idle));
        worst_queue = worst_queue.max(steady.worst_ping.saturating_sub(idle));
    }
    println!("{name}, {rate} B/s: use {uses:.2?}, queue {mean_queue:.0?}, peak {worst_queue:.0?}");
    uses.0 >= min_use && uses.1 <= 1.03 && mean_queue <= max_queue && worst_queue <= max_queue * 4
}

#[test]
fn a_bottleneck_is_used_and_its_queue_stays_short() {
    let mut holds = true;
    for rate in [5_000, 20_000, 70_000] {
        for (latency, queue) in [(10, 2_000), (50, 200), (50, 2_000), (200, 1_000)] {
            let name = format!("{latency} ms, queue of {queue} ms");
            holds &= check_bottleneck(&name, path(latency).queue(ms(queue)), rate, 0.85, ms(130));
        }
    }
    assert!(holds, "see the figures above");
}

#[test]
fn a_bottleneck_is_found_through_loss_and_jitter() {
    let mut holds = true;
    for rate in [10_000, 50_000] {
        let lossy = path(40).loss(0.2);
        let bursty = path(40).burst_loss(0.01, 8);
        holds &= check_bottleneck("5% loss", path(40).loss(0.05), rate, 0.8, ms(120));
        holds &= check_bottleneck("20% loss", lossy, rate, 0.7, ms(120));
        holds &= check_bottleneck("bursts", bursty, rate, 0.7, ms(120));
        holds &= check_bottleneck("20% loss, 80 ms jitter", bad(), rate, 0.7, ms(200));
    }
    assert!(holds, "see the figures above");
}

#[test]
fn the_rate_follows_a_bottleneck_that_comes_and_goes() {
    for seed in seeds() {
        let clear = path(40).loss(0.02);
        let rate = 10_000;
        let mut load = Load::new(clear, seed);
        let before = load.run(3);
        for _ in 0..2 {
            load.switch_to(clear.bandwidth(rate));
            let onset = (1..=8).filter(|_| load.run(1).worst_ping > before.mean_ping + ms(200));
            println!("the queue is short again after {:?} s", onset.last());
            let narrow = load.run(8);
            assert!(narrow.mean_ping < before.mean_ping + ms(150), "{narrow:?}");
            assert!(narrow.bytes_per_second > 0.75 * f64::from(rate), "{narrow:?}");

            load.switch_to(clear);
            load.run(9);
            assert_eq!(load.stats().bandwidth, Some(BUDGET));
        }
    }
}

#[test]
fn a_large_transfer_fills_a_bottleneck_but_not_its_queue() {
    for seed in seeds() {
        let mut load = Load::new(path(40).bandwidth(30_000).loss(0.02), seed);
        let world = load.sim.server();
        world.remove_resource::<u64>();
        let large = world.spawn(Ticker { text: "x".repeat(600_000) });
        load.run(8);
        let steady = load.run(10);
        assert!(steady.mean_ping < ms(270), "{steady:?}");
        // The link could carry it in 20 s.
        load.run(8);
        assert!(load.sim.client(load.client).contains(large));
    }
}

#[test]
fn loss_alone_never_lowers_the_rate() {
    for seed in seeds() {
        for link in [path(40).loss(0.2), path(40).loss(0.5), path(40).burst_loss(0.02, 20)] {
            let stretch = Load::new(link, seed).run(15);
            assert_eq!(stretch.lowest_rate, BUDGET, "{link:?}");
        }
    }
}

#[test]
fn jitter_alone_hardly_lowers_the_rate() {
    for (link, share) in
        [(path(20).jitter(ms(30)), 0.98), (bad(), 0.9), (path(20).jitter(ms(200)), 0.7)]
    {
        let shares = seeds().map(|seed| {
            let mut load = Load::new(link, seed);
            load.run(5);
            load.run(20).bytes_per_second / f64::from(BUDGET)
        });
        let least = shares.fold(f64::MAX, f64::min);
        println!("at least {least:.2} of the budget on {link:?}");
        assert!(least > share);
    }
}

#[test]
fn the_rate_comes_back_after_the_path_changes() {
    for seed in seeds() {
        for (longer, seconds) in [(path(60), 3), (path(300), 4), (bad().latency(ms(150)), 12)] {
            let mut load = Load::new(path(20), seed);
            load.run(2);
            load.switch_to(longer);
            load.run(seconds);
            let after = load.run(5);
            assert!(after.bytes_per_second > 0.85 * f64::from(BUDGET), "{longer:?}: {after:?}");
        }
    }
}

#[test]
fn the_rate_comes_back_after_a_spike_in_latency() {
    for seconds in [0.1, 0.3, 0.6, 1.0, 3.0] {
        let mut load = Load::new(path(30), 0);
        load.run(2);
        load.switch_to(path(230));
        load.sim.run_for(Duration::from_secs_f32(seconds));
        load.switch_to(path(30));
        let soon = load.run(3);
        let later = load.run(5);
        println!("after {seconds} s: {soon:?}");
        assert!(soon.bytes_per_second > 0.2 * f64::from(BUDGET), "{soon:?}");
        assert_eq!(load.stats().bandwidth, Some(BUDGET), "{later:?}");
    }
}

#[test]
fn a_stall_or_an_outage_leaves_the_rate_alone() {
    let mut load = Load::new(path(40), 0);
    load.run(2);
    load.sim.set_stalled(load.client, true);
    load.run(3);
    load.sim.set_stalled(load.client, false);
    assert_eq!(load.run(3).lowest_rate, BUDGET);
    load.switch_to(path(40).loss(1.0));
    load.run(3);
    load.switch_to(path(40));
    assert_eq!(load.run(3).lowest_rate, BUDGET);
}

#[test]
fn a_bottleneck_is_found_at_any_frame_rate() {
    for (server_hz, client_hz) in [(20, 144), (128, 20), (10, 30)] {
        let mut load = Load::new(path(30).bandwidth(20_000), 0);
        load.sim.set_server_rate(server_hz);
        load.sim.set_client_rate(load.client, client_hz);
        load.run(10);
        let steady = load.run(10);
        println!("{server_hz} and {client_hz} Hz: {steady:?}");
        assert!(steady.bytes_per_second > 15_000.0 && steady.mean_ping < ms(450));
    }
}

#[test]
fn a_longer_path_costs_a_moment_and_nothing_while_idle() {
    for latency in [70, 150, 300] {
        let mut load = Load::new(path(20), 0);
        load.run(2);
        load.switch_to(path(latency));
        let slow_seconds = (0..8).filter(|_| load.run(1).lowest_rate < BUDGET).count();
        assert!(slow_seconds <= 3, "{slow_seconds} at {latency} ms");

        load.sim.server().remove_resource::<u64>();
        load.run(2);
        load.switch_to(path(2 * latency));
        assert_eq!(load.run(3).lowest_rate, BUDGET);
        load.sim.server().insert_resource(0_u64);
        assert_eq!(load.run(3).lowest_rate, BUDGET);
    }
}

#[test]
fn any_path_is_used_well_after_any_other() {
    let mut holds = true;
    for seed in seeds().flat_map(|seed| 4 * seed..4 * seed + 4) {
        let mut rng = fastrand::Rng::with_seed(seed);
        let mut pick = || {
            let clear = path(rng.u64(0..150))
                .jitter(ms(rng.choice([0, 0, 10, 50]).unwrap()))
                .loss(rng.choice([0.0, 0.0, 0.03, 0.2]).unwrap())
                .queue(ms(rng.u64(400..3_000)));
            (clear, (4_000.0 * 40_f64.powf(rng.f64())) as u32)
        };
        let (first, first_rate) = pick();
        let (clear, rate) = pick();
        let mut load = Load::new(first.bandwidth(first_rate), seed);
        load.run(10);
        load.switch_to(clear.bandwidth(rate));
        load.run(25);
        let steady = load.run(15);
        let used = steady.bytes_per_second / f64::from(rate.min(BUDGET));
        let idle = idle_ping(clear) + Duration::from_secs(400) / rate;
        let queue = steady.mean_ping.saturating_sub(idle);
        if !(0.7..1.05).contains(&used) || queue > ms(250) {
            println!(
                "seed {seed}: use {used:.2}, queue {queue:.0?}, {rate} after {first_rate} B/s, {clear:?} after {first:?}"
            );
            holds = false;
        }
    }
    assert!(holds, "see the cases above");
}
