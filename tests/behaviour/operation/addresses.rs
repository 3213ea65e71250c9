//! Both families of address, one that changes, and the one in the join URL.

use std::net::UdpSocket;

use netcore::prelude::*;
use netcore::transport::StartError;
use netcore::{Limit, Limits};

use crate::connections::sockets::{pawn_of, tick_until, with_pawns};

#[cfg(target_os = "linux")]
#[test]
fn a_client_whose_address_changes_stays_and_is_counted_where_it_joined() {
    use super::relay::Relay;

    let game = with_pawns().limits(Limits::new().connections_per_address(1));
    let mut server = GameInstance::dedicated(game, "127.0.0.1:0").unwrap();
    let (mut relay, mut client) = Relay::connect(with_pawns(), &server, "127.0.0.2");
    let pawn = tick_until([&mut server, &mut client], |[_, client]| {
        relay.pump();
        client.world().local_pawn::<crate::probe::Probe>()
    });
    for (number, ip) in (1..).zip(["127.0.0.2", "127.0.0.3", "127.0.0.4"]) {
        relay.move_to(ip);
        server.world().get_mut(pawn).unwrap().value = number;
        tick_until([&mut server, &mut client], |[_, client]| {
            relay.pump();
            assert_eq!(client.disconnect_reason(), None);
            (client.world().get(pawn)?.value == number).then_some(())
        });
    }

    let (mut second_relay, mut second) = Relay::connect(with_pawns(), &server, "127.0.0.2");
    let reason = tick_until([&mut server, &mut second], |[_, second]| {
        second_relay.pump();
        second.disconnect_reason()
    });
    assert_eq!(reason, DisconnectReason::OverLimit(Limit::ConnectionsPerAddress));
}

#[test]
fn a_server_takes_ipv6_and_on_the_wildcard_both_families() {
    if UdpSocket::bind("[::1]:0").is_err() {
        return eprintln!("skipped: this machine has no IPv6");
    }
    let mut server = GameInstance::dedicated(with_pawns(), "[::1]:0").unwrap();
    let url = server.join_url().unwrap();
    assert!(url.starts_with("[::1]:"), "{url}");
    pawn_of(&mut server, &mut GameInstance::connect(with_pawns(), &url).unwrap());

    let game = with_pawns().limits(Limits::new().connections_per_address(1));
    let mut server = GameInstance::dedicated(game, "[::]:0").unwrap();
    let port = server.local_addr().unwrap().port();
    let connect = |host| GameInstance::connect(with_pawns(), &format!("{host}:{port}")).unwrap();
    let mut clients = ["[::1]", "127.0.0.1"].map(connect);
    for client in clients.iter_mut() {
        _ = pawn_of(&mut server, client);
    }
    let mut third = connect("127.0.0.1");
    let reason = tick_until([&mut server, &mut third], |[_, it]| it.disconnect_reason());
    assert_eq!(reason, DisconnectReason::OverLimit(Limit::ConnectionsPerAddress));
}

#[test]
fn the_join_url_has_the_public_address() {
    let start =
        |public| GameInstance::dedicated(with_pawns().public_address(public), "127.0.0.1:0");
    for (public, expected) in [
        ("example.org", "example.org:PORT"),
        ("example.org:9", "example.org:9"),
        ("2001:db8::1", "[2001:db8::1]:PORT"),
        ("[2001:db8::1]", "[2001:db8::1]:PORT"),
        ("[2001:db8::1]:9", "[2001:db8::1]:9"),
    ] {
        let server = start(public).unwrap();
        let expected = expected.replace("PORT", &server.local_addr().unwrap().port().to_string());
        assert_eq!(server.join_url().unwrap().split_once("?key=").unwrap().0, expected);
    }
    assert!(matches!(start("no such:host"), Err(StartError::Url(_))));
}
