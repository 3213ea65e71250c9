//! Delay that is no queue of the sender's: spikes, long frames, and the other direction's load.

use crate::rate_control::workload::{BUDGET, Workload, ms, path};

#[test]
fn a_latency_spike_leaves_the_rate_alone() {
    // From 3% of the budget to more than all of it.
    for movers in [10, 150, 400] {
        let mut load = Workload::new(Some(BUDGET), path(25), 0);
        load.add_movers(movers);
        load.run(ms(2_000), |_| {});
        for (height, length) in [(50, 500), (100, 100), (200, 1_000), (100, 3_000), (400, 500)] {
            load.set_link(path(25 + height));
            let during = load.lowest_rate(ms(length));
            load.set_link(path(25));
            let after = load.lowest_rate(ms(2_000));
            assert_eq!(during.min(after), BUDGET, "{movers} movers, {height} ms for {length} ms");
        }
    }
}

#[test]
fn a_latency_spike_costs_a_full_connection_next_to_no_bytes() {
    let mut load = Workload::new(Some(BUDGET), path(25), 0);
    load.add_movers(400);
    load.run(ms(2_000), |_| {});
    let before = load.bytes_sent();
    load.set_link(path(175));
    load.run(ms(1_000), |_| {});
    load.set_link(path(25));
    load.run(ms(1_000), |_| {});
    let sent = load.bytes_sent() - before;
    assert!(sent > 190_000, "{sent} bytes in two seconds");
}

#[test]
fn a_spike_that_swells_and_fades_leaves_a_light_sender_its_rate() {
    let mut load = Workload::new(Some(BUDGET), path(25), 0);
    load.add_movers(10);
    load.run(ms(2_000), |_| {});
    for step in (0..=20).chain((0..20).rev()) {
        load.set_link(path(25 + 10 * step));
        load.run(ms(50), |_| {});
        assert!(load.staleness() < ms(500), "{:?} at step {step}", load.staleness());
    }
    load.run(ms(1_000), |_| {});
    assert_eq!(load.stats().bandwidth, Some(BUDGET));
}

#[test]
fn long_frames_at_either_end_leave_the_rate_alone() {
    for (server_hz, client_hz) in [(30, 2), (60, 5), (5, 60), (10, 9), (144, 14)] {
        for movers in [10, 400] {
            let mut load = Workload::new(Some(BUDGET), path(30).jitter(ms(10)), 0);
            load.add_movers(movers);
            load.run(ms(1_000), |_| {});
            load.frame = ms(1_000) / server_hz;
            load.sim.set_client_rate(load.client, client_hz);
            let lowest = load.lowest_rate(ms(6_000));
            assert_eq!(lowest, BUDGET, "{movers} movers at {server_hz} and {client_hz} Hz");
        }
    }
}

#[test]
fn a_queue_towards_a_client_does_not_slow_the_client_down() {
    let mut load = Workload::new(Some(BUDGET), path(25), 0);
    load.add_movers(400);
    load.run(ms(2_000), |_| {});
    load.set_link(path(25).bandwidth(15_000));
    let mut made = 0;
    load.run(ms(8_000), |load| {
        load.sim.client(load.client).rpc(load.inbox).blip_back(vec![0; 100]);
        made += 1;
    });
    load.run(ms(1_000), |_| {});
    assert!(load.stats().bandwidth < Some(30_000));
    assert_eq!(load.servers_inbox().blips, made);
}

#[test]
fn a_light_sender_still_finds_a_link_that_is_slower_yet() {
    // The load is about 10,000 bytes a second.
    for bandwidth in [1_000, 5_000, 9_000] {
        let mut load = Workload::new(Some(BUDGET), path(25), 0);
        load.add_movers(30);
        load.run(ms(2_000), |_| {});
        load.set_link(path(25).bandwidth(bandwidth));
        load.run(ms(20_000), |_| {});
        let ping = load.stats().ping;
        assert!(ping < ms(500), "{ping:?} at {bandwidth} B/s");
    }
}
