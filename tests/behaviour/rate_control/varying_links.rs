//! Links whose capacity keeps changing, as a cellular one's does.

use fastrand::Rng;
use netcore_test_support::seeds::seeds;

use crate::rate_control::workload::{BUDGET, Workload, ms, path};

#[test]
fn a_wandering_capacity_is_used_and_calls_stay_prompt() {
    for seed in seeds(2) {
        let mut rng = Rng::with_seed(seed);
        let mut load = Workload::new(Some(BUDGET), path(20), seed);
        load.add_movers(400);
        let before = load.bytes_sent();
        let mut capacity = 50_000.0_f64;
        let mut usable = 0.0;
        let mut frame = 0;
        let mut delays = Vec::new();
        for _ in 0..60 {
            capacity = (capacity * (rng.f64() - 0.5).exp()).clamp(10_000.0, 150_000.0);
            usable += capacity.min(BUDGET.into());
            load.set_link(path(20).bandwidth(capacity as u32));
            load.run(ms(1_000), |load| {
                let new_pages = &load.clients_inbox().pages[delays.len()..];
                delays.extend(new_pages.iter().map(|made| frame - 1 - made));
                load.sim.server().rpc(load.inbox).page(frame);
                frame += 1;
            });
        }
        let used = (load.bytes_sent() - before) as f64 / usable;
        delays.sort_unstable();
        let [median, late] = [50, 95].map(|percent| delays[delays.len() * percent / 100]);
        println!("seed {seed}: {used:.2} used; calls take {median} and {late} frames");
        assert!(used > 0.8 && median <= 2 && late <= 10);
    }
}

#[test]
fn little_is_sent_into_a_link_that_has_stopped() {
    let narrow = path(20).bandwidth(50_000);
    let mut load = Workload::new(Some(BUDGET), narrow, 0);
    load.add_movers(400);
    load.run(ms(5_000), |_| {});
    let before = load.bytes_sent();
    load.set_link(narrow.loss(1.0));
    load.run(ms(1_500), |_| {});
    let in_outage = load.bytes_sent() - before;
    assert!(in_outage < 15_000, "{in_outage} bytes");

    load.set_link(narrow);
    load.run(ms(2_000), |_| {});
    let after = load.bytes_sent() - before - in_outage;
    assert!(after > 70_000, "{after} bytes in two seconds");
}
