//! Accounts over real sockets, on loopback.

use std::net::UdpSocket;
use std::time::{Duration, Instant};

use netcore::prelude::*;

use crate::realm::*;

/// Ticks the instances, while the backend answers from another thread.
#[track_caller]
fn tick_until(
    backend: &Backend,
    instances: &mut [GameInstance],
    is_done: impl Fn(&[GameInstance]) -> bool,
) {
    let frame = Duration::from_millis(5);
    let deadline = Instant::now() + 30 * SECOND;
    while !is_done(instances) {
        let reasons: Vec<_> = instances.iter().map(GameInstance::disconnect_reason).collect();
        assert!(Instant::now() < deadline, "{reasons:?}");
        std::thread::scope(|scope| {
            if let Some(newest) = backend.waiting().checked_sub(1) {
                scope.spawn(move || backend.finish(newest));
            }
            for instance in instances.iter_mut() {
                instance.tick(frame);
            }
        });
        std::thread::sleep(frame);
    }
}

fn slow_backend() -> Backend {
    let backend = Backend::default();
    for work in [Work::Issue, Work::Check, Work::Load, Work::Save] {
        backend.delay(work);
    }
    backend
}

fn has_ann(server: &GameInstance) -> bool {
    accounts(server.world_ref()) == ["ann"]
}

#[test]
fn a_second_machine_takes_over_and_follows_a_hard_travel() {
    let backend = &slow_backend();
    let server = GameInstance::dedicated(backend.game(), "127.0.0.1:0").unwrap();
    let url = format!("{}?user=ann", server.join_url().unwrap());
    let mut all = vec![server, GameInstance::connect(backend.game(), &url).unwrap()];
    tick_until(backend, &mut all, |all| has_ann(&all[0]));
    earn(all[0].world(), "ann", 7);

    all.push(GameInstance::connect(backend.game(), &url).unwrap());
    tick_until(backend, &mut all, |all| {
        all[1].disconnect_reason() == REPLACED && all[2].is_connected()
    });
    earn(all[0].world(), "ann", 1);
    all[0].server_travel("/Cave").unwrap();
    tick_until(backend, &mut all, |all| {
        all[0].world_ref().map_name() == Some("Cave") && has_ann(&all[0])
    });
    assert_eq!(gold(all[0].world(), "ann"), 8);
    assert_eq!(backend.records().audiences.len(), 3);
}

#[test]
fn a_player_comes_back_from_a_silent_port_and_gives_an_impostor_no_ticket() {
    let backend = &slow_backend();
    let game = || backend.game().timeout(2 * SECOND);
    let [home, impostor] =
        [(); 2].map(|()| GameInstance::dedicated(game(), "127.0.0.1:0").unwrap());
    let key = home.world_ref().join_url().unwrap().key().unwrap();
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let addresses = [silent.local_addr().unwrap(), impostor.local_addr().unwrap()];
    let client = GameInstance::connect(game(), &format!("{}?user=ann", home.join_url().unwrap()));
    let all = &mut [home, impostor, client.unwrap()];
    tick_until(backend, all, |all| all[2].is_connected());

    let reasons = addresses.map(|address| {
        let world = all[0].world();
        let travel = Travel::to(format!("{address}?key={key}")).relative().or_come_back();
        world.send_player(world.player_with_account("ann").unwrap(), travel).unwrap();
        tick_until(backend, all, |all| !has_ann(&all[0]));
        tick_until(backend, all, |all| has_ann(&all[0]) && all[2].is_connected());
        all[2].world().travel_error().cloned()
    });
    assert!(matches!(reasons[0], Some(TravelError::CameBack(DisconnectReason::Unreachable(_)))));
    assert_eq!(reasons[1], Some(TravelError::CameBack(DisconnectReason::WrongKey)));
    let home = all[0].local_addr().unwrap().to_string();
    assert_eq!(backend.records().audiences, [&*home; 3]);
}
