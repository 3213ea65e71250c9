//! How often an actor is sent: `update_hz`, `min_update_hz` and `force_update`.

use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};
use netcore_test_support::links::on_both_links;

#[derive(Replicate, Default)]
struct Gauge {
    #[replicated(notify = count)]
    value: u32,
    updates: u32,
    value_at_call: u32,
}

impl Actor for Gauge {}

#[rpcs]
impl Gauge {
    fn count(&mut self) {
        self.updates += 1;
    }

    #[rpc(multicast, reliable)]
    fn read(&mut self) {
        self.value_at_call = self.value;
    }
}

struct Bench {
    sim: Sim,
    client: ClientId,
    gauge: NetRef<Gauge>,
}

impl Bench {
    fn new(settings: ActorSettings, link: Link, seed: u64) -> Self {
        let mut sim = Sim::dedicated(Game::new("rates").actor::<Gauge>(), seed);
        let client = sim.connect(link);
        sim.run_for(Duration::from_secs(3));
        let gauge = sim.server().spawn_with(Gauge::default(), Spawn::new().settings(settings));
        sim.settle();
        Self { sim, client, gauge }
    }

    fn copy(&self) -> &Gauge {
        self.sim.client_ref(self.client).get(self.gauge).unwrap()
    }

    fn write(&mut self) {
        self.sim.server().get_mut(self.gauge).unwrap().value += 1;
    }

    /// Writes in each of the frames, and returns how many updates arrived.
    fn run(&mut self, frames: u32, dt: Duration) -> u32 {
        let before = self.copy().updates;
        for _ in 0..frames {
            self.write();
            self.sim.step_by(dt);
        }
        self.copy().updates - before
    }
}

fn hz(rate: f32) -> ActorSettings {
    ActorSettings::new().update_hz(rate)
}

#[test]
fn the_rate_holds_whether_or_not_it_divides_the_frame_rate() {
    for frame_rate in [30, 60, 144] {
        for rate in [0.5, 1.0, 7.0, 10.0, 20.0, 29.0, 30.0, 100.0, f32::INFINITY] {
            let mut bench = Bench::new(hz(rate), Link::perfect(), 0);
            let updates = bench.run(frame_rate * 6, Duration::from_secs(1) / frame_rate);
            let expected = rate.min(frame_rate as f32) * 6.0;
            assert!((updates as f32 - expected).abs() <= 1.0, "{updates}: {rate} at {frame_rate}");
        }
    }
}

#[test]
fn loss_adds_no_updates_and_the_last_value_arrives() {
    on_both_links(|link, seed| {
        let mut bench = Bench::new(hz(2.0), link, seed);
        assert!((15..=21).contains(&bench.run(300, Sim::FRAME)));
        bench.sim.settle();
        assert_eq!(bench.copy().value, 300);
    });
}

#[test]
fn a_change_after_a_pause_goes_at_once_and_saves_up_nothing() {
    let mut bench = Bench::new(hz(2.0), Link::perfect(), 0);
    bench.sim.run_for(Duration::from_secs(10));
    assert_eq!(bench.run(1, Sim::FRAME), 1);
    assert_eq!(bench.run(13, Sim::FRAME), 0);
}

#[test]
fn an_adaptive_rate_starts_high_sinks_in_a_pause_and_rises_with_changes() {
    let mut bench = Bench::new(hz(30.0).min_update_hz(2.0), Link::perfect(), 0);
    assert!(bench.run(30, Sim::FRAME) >= 25);
    bench.sim.run_for(Duration::from_secs(5));
    assert_eq!(bench.run(14, Sim::FRAME), 1);
    assert_eq!(bench.run(3, Sim::FRAME), 1, "never slower than the least rate");
    bench.run(60, Sim::FRAME);
    assert_eq!(bench.run(30, Sim::FRAME), 30);
}

#[test]
fn force_update_and_a_reliable_call_do_not_wait() {
    on_both_links(|link, seed| {
        let mut bench = Bench::new(hz(0.01), link, seed);
        bench.run(60, Sim::FRAME);
        assert_eq!(bench.copy().value, 0);
        bench.sim.server().force_update(bench.gauge);
        bench.sim.run_for(Duration::from_millis(if link == Link::perfect() { 1 } else { 3_000 }));
        assert_eq!(bench.copy().value, 60);

        bench.write();
        bench.sim.server().rpc(bench.gauge).read();
        bench.sim.run_for(Duration::from_secs(3));
        assert_eq!(bench.copy().value_at_call, 61);
    });
}

#[test]
fn a_new_rate_counts_at_once() {
    let mut bench = Bench::new(hz(0.01), Link::perfect(), 0);
    assert_eq!(bench.run(30, Sim::FRAME), 0);
    bench.sim.server().configure(bench.gauge, |settings| settings.update_hz(30.0));
    assert_eq!(bench.run(30, Sim::FRAME), 30);
}

#[test]
fn extreme_rates_are_harmless() {
    let tiny = f32::MIN_POSITIVE;
    for settings in [hz(tiny), hz(f32::MAX).min_update_hz(tiny), hz(1.0).min_update_hz(50.0)] {
        let mut bench = Bench::new(settings, Link::perfect(), 0);
        bench.run(10, Sim::FRAME);
        bench.sim.server().force_update(bench.gauge);
        bench.sim.step();
        assert_eq!(bench.copy().value, 10);
    }
}

#[test]
fn an_actor_is_sent_a_hundred_times_a_second_unless_set() {
    let mut bench = Bench::new(Gauge::settings(), Link::perfect(), 0);
    assert!((199..=201).contains(&bench.run(500, Duration::from_millis(4))));
}

#[test]
fn a_least_rate_can_be_given_to_a_living_actor() {
    let mut bench = Bench::new(hz(30.0), Link::perfect(), 0);
    bench.sim.server().configure(bench.gauge, |settings| settings.min_update_hz(2.0));
    bench.run(1, Sim::FRAME);
    bench.sim.run_for(Duration::from_secs(5));
    assert_eq!(bench.run(14, Sim::FRAME), 1);
}
