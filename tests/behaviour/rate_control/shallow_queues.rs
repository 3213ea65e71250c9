//! Bottlenecks that drop packets before they delay any, and links that carry next to nothing.

use netcore_test_support::seeds::seeds;

use crate::rate_control::workload::{BUDGET, Workload, ms, path};

#[test]
fn everything_arrives_through_a_shallow_queue() {
    for seed in seeds(1) {
        for budget in [Some(BUDGET), None] {
            for (bandwidth, queue) in [(50_000, 0), (50_000, 20), (20_000, 40), (8_000, 0)] {
                let link = path(25).bandwidth(bandwidth).queue(ms(queue));
                let mut load = Workload::new(budget, link, seed);
                load.add_movers(400);
                load.run(ms(5_000), |_| {});
                let blobs = [1_000, 10_000].map(|bytes| load.add_blob(bytes));
                load.sim.server().rpc(load.inbox).download(vec![0; 10_000]);
                load.run(ms(15_000), |_| {});

                let case = format!("a budget of {budget:?} on {link:?}");
                let world = load.sim.client_ref(load.client);
                assert!(blobs.iter().all(|&blob| world.contains(blob)), "{case}");
                assert_eq!(load.clients_inbox().bytes, 10_000, "{case}");
                assert!(load.staleness() < ms(6_000), "{:?} old with {case}", load.staleness());
            }
        }
    }
}

#[test]
fn the_rate_falls_to_what_a_shallow_queue_passes_and_comes_back() {
    for seed in seeds(1) {
        for budget in [Some(BUDGET), None] {
            for loss in [0.0, 0.1] {
                let clear = path(25).loss(loss);
                let mut load = Workload::new(budget, clear.bandwidth(20_000).queue(ms(20)), seed);
                load.add_movers(400);
                load.run(ms(8_000), |_| {});
                let before = load.bytes_sent();
                load.run(ms(10_000), |_| {});
                let rate = (load.bytes_sent() - before) / 10;
                assert!((12_000..26_000).contains(&rate), "{rate} B/s of {budget:?}, loss {loss}");

                load.set_link(clear);
                load.run(ms(20_000), |_| {});
                assert_eq!(load.stats().bandwidth, budget);
            }
        }
    }
}

#[test]
fn an_actor_that_never_fits_a_frames_first_packet_arrives() {
    let mut load = Workload::new(Some(BUDGET), path(25).bandwidth(200_000).queue(ms(0)), 0);
    load.add_movers(30);
    load.run(ms(1_000), |_| {});
    let blob = load.add_blob(1_000);
    load.run(ms(10_000), |_| {});
    assert!(load.sim.client(load.client).contains(blob));
}

#[test]
fn an_upload_arrives_through_a_queue_of_one_packet() {
    let mut load = Workload::new(Some(BUDGET), path(25).bandwidth(20_000).queue(ms(0)), 0);
    load.sim.client(load.client).rpc(load.inbox).upload(vec![0; 100_000]);
    load.run(ms(10_000), |_| {});
    assert_eq!(load.servers_inbox().bytes, 100_000);
}

#[test]
fn every_actor_arrives_on_a_link_of_less_than_a_packet_a_second() {
    for budget in [Some(BUDGET), None] {
        for queue in [0, 2_000] {
            let mut load = Workload::new(budget, path(25).bandwidth(800).queue(ms(queue)), 0);
            load.add_movers(200);
            load.run(ms(90_000), |_| {});
            let staleness = load.staleness();
            assert!(staleness < ms(45_000), "{staleness:?} with {budget:?} and {queue} ms");
        }
    }
}
