//! Players over WebSocket, behind a proxy that blocks UDP and may stall.

use std::net::{TcpListener, UdpSocket};
use std::time::{Duration, Instant};

use netcore::Url;
use netcore::prelude::*;
use netcore::transport::StartError;
use netcore_test_support::proxy::Proxy;

use crate::camp::{Fire, game, paths, shutdown};
use crate::party::Party;

fn host(game: Game) -> Party {
    Party::around(GameInstance::dedicated(game.allow_websocket(), "127.0.0.1:0").unwrap())
}

fn websocket_url(party: &Party) -> String {
    party.host.transports()[1].join_url.as_ref().unwrap().to_string()
}

/// A host with one guest, who has joined through the proxy.
fn behind_proxy(game: Game) -> (Party, Proxy, NetRef<Fire>) {
    let mut party = host(game.clone());
    let proxy = Proxy::to(party.host.local_addr().unwrap());
    party.join(game, proxy.in_front_of(&websocket_url(&party))).unwrap();
    let fire = party.host.world().spawn(Fire::default());
    party.assert_all_see_a_change(fire);
    (party, proxy, fire)
}

/// Every frame has new state of some 300 bytes.
fn play_for(party: &mut Party, fire: NetRef<Fire>, time: Duration) {
    let end = Instant::now() + time;
    while Instant::now() < end {
        party.host.world().get_mut(fire).unwrap().tale =
            std::iter::repeat_with(fastrand::alphanumeric).take(300).collect();
        party.frame();
    }
}

#[test]
fn one_url_leads_over_udp_where_it_can_and_else_over_websocket() {
    let mut party = host(game());
    let url = party.host.join_url().unwrap();
    let proxy = Proxy::to(party.host.local_addr().unwrap());
    party.join(game().allow_websocket(), &url).unwrap();
    party.join(game().allow_websocket(), proxy.in_front_of(&url)).unwrap();
    party.until("both", |party| paths(&party.host) == ["quic", "websocket"]);
    assert_eq!(paths(&party.guests[1]), ["websocket"]);

    let fire = party.host.world().spawn(Fire { tale: "long ".repeat(20_000), ..Fire::default() });
    party.assert_all_see_a_change(fire);
    assert_eq!(party.guests[1].world().get(fire).unwrap().tale.len(), 100_000);
}

#[test]
fn a_wrong_key_is_refused_and_a_missing_server_is_reported() {
    let mut party = host(game());
    let other = host(game());
    let key = other.host.join_url().unwrap().parse::<Url>().unwrap().key().unwrap();
    let address = party.host.local_addr().unwrap();
    let wrong = Err(DisconnectReason::WrongKey);
    assert_eq!(party.join(game(), format!("netcore+wss://{address}?key={key}")), wrong);
    party.join(game(), format!("netcore+wss://{address}")).unwrap();

    let hasty = game().allow_websocket().timeout(Duration::from_secs(1));
    let proxy = Proxy::to(address);
    assert_eq!(
        party.join(hasty.clone(), proxy.in_front_of(&format!("{address}?key={key}"))),
        wrong
    );

    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let reason = party.join(hasty, silent.local_addr().unwrap()).unwrap_err();
    assert!(
        matches!(&reason, DisconnectReason::Unreachable(text) if text.contains("over WebSocket"))
    );
}

#[test]
fn limits_and_bans_count_udp_and_tcp_together() {
    let mut party = host(game().limits(Limits::new().connections_per_address(1)));
    let url = websocket_url(&party);
    let too_many = Err(DisconnectReason::OverLimit(Limit::ConnectionsPerAddress));
    party.join(game(), party.host.join_url().unwrap()).unwrap();
    assert_eq!(party.join(game(), &url), too_many);

    // This one is refused by the listener itself, which has a connection from there already.
    let mut party = host(game().limits(Limits::new().connections_per_address(1)));
    let url = websocket_url(&party);
    party.join(game(), &url).unwrap();
    assert_eq!(party.join(game(), &url), too_many);

    let mut party = host(game());
    let address = party.host.local_addr().unwrap().ip();
    party.host.world().ban(address, "out", None).unwrap();
    assert_eq!(
        party.join(game(), websocket_url(&party)),
        Err(DisconnectReason::Banned("out".into()))
    );
}

#[test]
fn a_stalled_link_gathers_no_backlog() {
    let (mut party, proxy, fire) = behind_proxy(game());
    play_for(&mut party, fire, Duration::from_millis(200));
    proxy.set_stalled(true);
    play_for(&mut party, fire, Duration::from_secs(1));
    let packets_sent = |party: &Party| party.host.stats().connections[0].packets_sent;
    let sent = packets_sent(&party);
    play_for(&mut party, fire, Duration::from_secs(1));
    assert_eq!(packets_sent(&party), sent);
    // Two seconds of this game are over 100,000 bytes.
    assert!((1..30_000).contains(&proxy.held_bytes()), "{}", proxy.held_bytes());

    proxy.set_stalled(false);
    party.assert_all_see_a_change(fire);
    assert!(party.guests[0].is_connected());
}

#[test]
fn a_connection_outlasts_sockets_that_fall_silent_or_break() {
    let (mut party, proxy, fire) = behind_proxy(game());
    let controllers = party.host.world().controllers();
    for (songs, fault) in (1..).zip([Proxy::silence_connections, Proxy::cut_connections]) {
        let sockets = proxy.accepted();
        fault(&proxy);
        party.host.world().rpc(fire).sing();
        party.until("the song", |party| {
            party.guests[0].world().get(fire).unwrap().songs_heard == songs
        });
        assert!(proxy.accepted() > sockets);
    }
    assert_eq!(party.host.world().controllers(), controllers);
}

#[test]
fn a_quiet_game_keeps_its_socket() {
    let (mut party, proxy, _) = behind_proxy(game());
    let sockets = proxy.accepted();
    // Neither game ticks, as when both load a map.
    std::thread::sleep(Duration::from_secs(1));
    party.frame();
    assert_eq!(proxy.accepted(), sockets);
}

#[test]
fn a_link_that_stays_down_times_out_at_both_ends() {
    let (mut party, proxy, _) = behind_proxy(game().timeout(Duration::from_secs(1)));
    proxy.set_stalled(true);
    party.until("the end", |party| {
        party.host.world().controllers().is_empty() && party.guests[0].disconnect_reason().is_some()
    });
    assert_eq!(party.guests[0].disconnect_reason(), Some(DisconnectReason::TimedOut));
}

#[test]
fn a_player_follows_hard_travel_and_hears_why_the_server_has_gone() {
    let game = game().map("Lake", Map::new()).map("Hill", Map::new());
    let (mut party, _proxy, _) = behind_proxy(game);
    party.host.server_travel("/Hill").unwrap();
    party.until("the hill", |party| {
        party.guests[0].is_connected() && party.guests[0].world().map_name() == Some("Hill")
    });
    party.host = GameInstance::standalone(crate::camp::game());
    party.until("the goodbye", |party| party.guests[0].disconnect_reason().is_some());
    assert_eq!(party.guests[0].disconnect_reason(), shutdown(""));
}

#[test]
fn a_running_game_opens_and_closes_both_ports() {
    let mut party = Party::around(GameInstance::standalone(game().allow_websocket()));
    party.host.start_listening("127.0.0.1:0").unwrap();
    let address = party.host.local_addr().unwrap();
    for evening in 0..2 {
        party.join(game(), websocket_url(&party)).unwrap();
        party.host.stop_listening("Good night");
        party.host.start_listening(address).unwrap();
        party.until("the goodbye", |party| party.guests[evening].disconnect_reason().is_some());
        assert_eq!(party.guests[evening].disconnect_reason(), shutdown("Good night"));
    }
    party.host.stop_listening("");

    let _taken = TcpListener::bind(address).unwrap();
    assert!(matches!(party.host.start_listening(address), Err(StartError::PortInUse(_))));
    UdpSocket::bind(address).unwrap();
}
