//! Random logins, drops and travel, with a backend that answers in any order.

use std::collections::HashMap;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::Link;
use netcore_test_support::links::bad;
use netcore_test_support::seeds::seeds;

use crate::realm::*;

const USERS: [&str; 3] = ["ann", "bo", "cy"];

#[test]
fn no_account_is_in_twice_and_no_gold_is_lost() {
    for seed in seeds(2) {
        play(seed);
    }
}

fn play(seed: u64) {
    let rng = &mut Rng::with_seed(seed);
    let (mut sim, backend) = realm(seed);
    let places = rng.u32(2..6);
    sim.server().configure_game_session(|session| session.with_max_players(places));
    for work in [Work::Issue, Work::Check, Work::Load, Work::Save] {
        backend.delay(work);
    }
    let link = if seed.is_multiple_of(2) { Link::perfect() } else { bad() };
    let clients = [(); 4].map(|()| sim.open("/Town", link));
    let mut earned = HashMap::<String, i32>::new();
    for _ in 0..1800 {
        let client = clients[rng.usize(..clients.len())];
        let user = USERS[rng.usize(..USERS.len())];
        let url = format!("{}?user={user}", sim.join_url());
        let map = Travel::to(["/Town", "/Cave"][rng.usize(..2)]);
        match rng.u16(..600) {
            0..6 => sim.client(client).client_travel(url).unwrap(),
            6..8 => _ = sim.client(client).reconnect(),
            8..11 => _ = sim.client(client).add_local_player(&format!("user={user}")),
            11 => {
                sim.server().server_travel(if rng.bool() { map.seamless() } else { map }).unwrap()
            }
            12 => sim.disconnect(client),
            13..130 if backend.waiting() > 0 => backend.finish(rng.usize(..backend.waiting())),
            _ => {}
        }
        sim.step();

        let present: Vec<String> = accounts(sim.server()).into_iter().map(Into::into).collect();
        assert!(present.is_sorted_by(|a, b| a < b), "seed {seed}: {present:?}");
        assert!(present.len() <= places as usize, "seed {seed}");
        for account in present {
            let expected = earned.entry(account.clone()).or_default();
            assert_eq!(gold(sim.server(), &account), *expected, "seed {seed}: {account}");
            earn(sim.server(), &account, 1);
            *expected += 1;
        }
        for client in clients {
            let reason = sim.disconnect_reason(client);
            assert!(
                !matches!(reason, Some(DisconnectReason::Protocol(_))),
                "seed {seed}: {reason:?}"
            );
            assert_ne!(reason, refused("bad ticket"), "seed {seed}");
        }
    }
    assert!(!earned.is_empty(), "seed {seed}: nobody got in");
}
