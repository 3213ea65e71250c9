//! A login over real sockets, on loopback.

use std::net::IpAddr;
use std::time::{Duration, Instant};

use netcore::prelude::*;

use crate::cast::*;

#[track_caller]
fn tick_until(
    server: &mut GameInstance,
    client: &mut GameInstance,
    is_done: impl Fn(&mut GameInstance, &mut GameInstance) -> bool,
) {
    let frame = Duration::from_millis(5);
    let deadline = Instant::now() + 20 * SECOND;
    while !is_done(server, client) {
        assert!(Instant::now() < deadline, "the client has {:?}", client.disconnect_reason());
        server.tick(frame);
        client.tick(frame);
        std::thread::sleep(frame);
    }
}

#[test]
fn a_player_is_checked_on_a_thread_and_then_banned_by_their_real_address() {
    let mut server = GameInstance::dedicated(game(), "127.0.0.1:0").unwrap();
    let url = format!("{}?name=Zo%C3%AB?wait", server.join_url().unwrap());
    let mut client = GameInstance::connect(game(), &url).unwrap();
    tick_until(&mut server, &mut client, |server, _| {
        let answer = server.world().mode_mut::<Skirmish>().unwrap().answers.pop();
        answer.map(|answer| std::thread::spawn(|| answer.send(Admission::accept()))).is_some()
    });
    tick_until(&mut server, &mut client, |_, client| names(client.world()) == ["Zoë"]);

    let banned = Some(DisconnectReason::Banned("cheating".into()));
    server.world().ban(IpAddr::from([127, 0, 0, 1]), "cheating", None).unwrap();
    tick_until(&mut server, &mut client, |_, client| client.disconnect_reason() == banned);
    client = GameInstance::connect(game(), &url).unwrap();
    tick_until(&mut server, &mut client, |_, client| client.disconnect_reason() == banned);
}
