//! The first seconds of a connection, when nothing is known of its link.

use std::time::Duration;

use crate::rate_control::workload::{BUDGET, Workload, ms, path};

#[test]
fn a_connection_does_not_start_by_flooding_a_slow_link() {
    for bandwidth in [5_000, 10_000, 30_000] {
        for is_download in [false, true] {
            let mut load = Workload::new(Some(BUDGET), path(30).bandwidth(bandwidth), 0);
            if is_download {
                load.sim.server().rpc(load.inbox).download(vec![0; 300_000]);
            } else {
                load.add_movers(400);
            }
            let start = load.sim.now();
            let before = load.bytes_sent();
            let mut most_queued = 0.0_f64;
            load.run(ms(5_000), |load| {
                let carried = (load.sim.now() - start).as_secs_f64() * f64::from(bandwidth);
                most_queued = most_queued.max((load.bytes_sent() - before) as f64 - carried);
            });
            let used = (load.bytes_sent() - before) as f64 / f64::from(5 * bandwidth);
            println!("{bandwidth} B/s: {most_queued:.0} bytes queued, {used:.2} used");
            assert!(most_queued < 10_000.0 && used > 0.7);
        }
    }
}

#[test]
fn the_start_costs_a_fast_link_about_one_round_trip() {
    for latency in [0, 25, 75, 150] {
        let mut load = Workload::new(Some(BUDGET), path(latency), 0);
        let blob = load.add_blob(100_000);
        let start = load.sim.now();
        load.sim.run_until(|sim| sim.client(load.client).contains(blob));
        let taken = load.sim.now() - start;
        let at_full_rate = Duration::from_secs(1) + ms(latency);
        println!("{latency} ms each way: {taken:.2?}");
        assert!(taken < at_full_rate + ms(2 * latency + 100));
    }
}
