//! What a backlog of reliable calls leaves to everything else.

use netcore::sim::Link;

use crate::rate_control::workload::{BUDGET, Workload, ms, path};

/// Each is too narrow for the backlog in another way.
fn links() -> [Link; 4] {
    [path(50), path(50).bandwidth(15_000), path(50).send_buffer(1), path(50).send_buffer(2)]
}

#[test]
fn a_download_leaves_small_unreliable_calls_their_share() {
    for link in links() {
        for (budget, hz) in [(Some(BUDGET), 60), (Some(3_000), 30), (None, 20)] {
            // Without a budget, the download overflows the bottleneck's queue at first.
            if budget.is_none() && link == links()[1] {
                continue;
            }
            let mut load = Workload::new(budget, link, 0);
            load.frame = ms(1_000) / hz;
            let mut made = 0;
            load.run(ms(8_000), |load| {
                if made == 10 {
                    load.sim.server().rpc(load.inbox).download(vec![7; 1_000_000]);
                }
                load.sim.server().rpc(load.inbox).blip();
                made += 1;
            });
            load.run(ms(2_000), |_| {});
            assert_eq!(load.clients_inbox().blips, made, "a budget of {budget:?} on {link:?}");
        }
    }
}

#[test]
fn an_upload_in_many_calls_leaves_small_unreliable_calls_their_share() {
    for link in links() {
        let mut load = Workload::new(Some(BUDGET), link, 0);
        let mut made = 0;
        load.run(ms(6_000), |load| {
            let world = load.sim.client(load.client);
            world.rpc(load.inbox).upload(vec![7; 5_000]);
            world.rpc(load.inbox).blip_back(vec![0; 20]);
            made += 1;
        });
        load.run(ms(2_000), |_| {});
        assert_eq!(load.servers_inbox().blips, made, "{link:?}");
    }
}

#[test]
fn a_download_takes_all_that_state_leaves_and_a_quarter_less_if_it_leaves_nothing() {
    for (movers, seconds) in [(1, 3.0), (400, 4.0)] {
        let mut load = Workload::new(Some(BUDGET), path(10), 0);
        load.add_movers(movers);
        load.run(ms(1_000), |_| {});
        load.sim.server().rpc(load.inbox).download(vec![7; 300_000]);
        load.run(ms(1_000).mul_f64(seconds * 0.9), |load| assert!(load.staleness() < ms(500)));
        assert_eq!(load.clients_inbox().bytes, 0);
        load.run(ms(1_000).mul_f64(seconds * 0.2), |_| {});
        assert_eq!(load.clients_inbox().bytes, 300_000);
    }
}
