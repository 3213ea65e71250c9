//! Starting a server, reaching it, and each way in which that fails.

use std::collections::BTreeSet;
use std::net::UdpSocket;

use netcore_runtime::endpoints::refusal;
use netcore_runtime::limits::Limit;

use super::super::{client, settings};
use super::*;
use crate::transport::StartError;

#[test]
fn another_servers_key_is_refused() {
    let mut server = listen();
    let other = listen();
    let url = server.join_url().unwrap();
    let url = url.with_option("key", other.join_url().unwrap().option("key").unwrap()).unwrap();
    assert_eq!(failure(&mut connect(&url)), TransportError::WrongKey);
    assert_eq!(poll(&mut server), []);
}

#[test]
fn a_url_without_a_key_connects() {
    let server = listen();
    let mut client =
        TestEnd::new(connect(&server.local_addr().unwrap().to_string().parse().unwrap()));
    client.assert_reaches(&mut TestEnd::new(server), b"unpinned");
}

#[test]
fn a_host_name_connects() {
    let server = bind("localhost:0", &native(TIMEOUT)).unwrap();
    let port = server.local_addr().unwrap().port();
    // Where `localhost` is also ::1, that address stays silent.
    let _silent = UdpSocket::bind(("::1", port));
    let mut client = TestEnd::new(connect(&format!("localhost:{port}").parse().unwrap()));
    client.assert_reaches(&mut TestEnd::new(server), b"by name");
}

#[tokio::test]
async fn a_silent_address_does_not_hide_the_next() {
    let server = listen();
    let url = server.join_url().unwrap();
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let addresses = [silent.local_addr().unwrap(), server.local_addr().unwrap()];
    let config = settings::client(url.key(), TIMEOUT).unwrap();
    let deadline = tokio::time::Instant::now() + TIMEOUT / 2;
    let connection = client::race(&url, addresses, config, deadline).await.unwrap();
    assert_eq!(connection.remote_address(), addresses[1]);
}

#[test]
fn a_silent_port_is_unreachable() {
    let silent = UdpSocket::bind("127.0.0.1:0").unwrap();
    let address = silent.local_addr().unwrap().to_string();
    for timeout in [Duration::ZERO, Duration::from_millis(300), Duration::MAX] {
        let error = failure(&mut dial(&address.parse().unwrap(), timeout).unwrap());
        assert!(matches!(error, TransportError::Unreachable { .. }), "{error}");
        assert!(error.to_string().contains(&address), "{error}");
    }
}

#[test]
fn bad_addresses_are_named() {
    let server = listen();
    let taken = server.local_addr().unwrap();
    let error = bind(taken, &native(TIMEOUT)).err().unwrap();
    assert!(matches!(error, StartError::PortInUse(address) if address == taken), "{error}");

    for address in ["", "7777", "127.0.0.1", "127.0.0.1:99999"] {
        let error = bind(address, &native(TIMEOUT)).err().unwrap();
        assert!(matches!(error, StartError::BindAddress { .. }), "{error}");
        assert!(error.to_string().contains(&format!("{address:?}")), "{error}");
    }

    let wildcard = format!("0.0.0.0:{}", taken.port()).parse().unwrap();
    let error = dial(&wildcard, TIMEOUT).err().unwrap();
    assert!(matches!(error, StartError::WildcardHost(_)), "{error}");
}

#[test]
fn a_stranger_is_answered_with_a_retry() {
    let server = listen();
    let relay = UdpSocket::bind("127.0.0.1:0").unwrap();
    relay.set_read_timeout(Some(TIMEOUT)).unwrap();
    let _client = connect(&relay.local_addr().unwrap().to_string().parse().unwrap());
    let mut packet = [0; 2048];
    let asked = relay.recv(&mut packet).unwrap();

    let stranger = UdpSocket::bind("127.0.0.1:0").unwrap();
    stranger.set_read_timeout(Some(TIMEOUT)).unwrap();
    stranger.send_to(&packet[..asked], server.local_addr().unwrap()).unwrap();
    let answered = stranger.recv(&mut packet).unwrap();
    assert_eq!(packet[0] & 0xb0, 0xb0, "not a long header of type Retry");
    assert!(answered < asked);
}

#[test]
fn a_full_server_refuses_by_name_until_someone_leaves() {
    for (limits, limit) in [
        (Limits::new().connections(1), Limit::Connections),
        (Limits::new().connections_per_address(1), Limit::ConnectionsPerAddress),
    ] {
        let quic = Quic { limits, ..native(TIMEOUT) };
        let mut server = bind("127.0.0.1:0", &quic).unwrap();
        let url = server.join_url().unwrap();
        let first = TestEnd::new(connect(&url));
        let first_id = connected(&mut server);
        assert_eq!(
            events(&mut connect(&url), 2)[1],
            OwnedEvent::Closed(PeerId::new(0), refusal(limit))
        );

        drop(first);
        assert_eq!(events(&mut server, 1), [OwnedEvent::Closed(first_id, vec![])]);
        let _second = TestEnd::new(connect(&url));
        assert_ne!(connected(&mut server), first_id);
    }
}

#[test]
fn two_hundred_clients_share_a_process() {
    let mut server = listen();
    let url = server.join_url().unwrap();
    let mut clients = Vec::new();
    // In waves, so that a slow machine finishes each handshake in time.
    for _ in 0..4 {
        let wave: Vec<_> = (0..50).map(|_| connect(&url)).collect();
        clients.extend(wave.into_iter().map(TestEnd::new));
    }
    let mut peers = BTreeSet::new();
    for event in events(&mut server, 200) {
        let OwnedEvent::Connected(peer) = event else { panic!("{event:?}") };
        peers.insert(peer);
        server.send(peer, b"welcome");
    }
    assert_eq!(peers.len(), 200);
    server.flush();
    for mut client in clients {
        let welcome = OwnedEvent::Datagram(client.peer, b"welcome".into());
        assert_eq!(events(&mut client.transport, 1), [welcome]);
    }
    let closes: Vec<_> = events(&mut server, 200);
    assert!(peers.into_iter().all(|peer| closes.contains(&OwnedEvent::Closed(peer, vec![]))));
}

#[cfg(feature = "browser")]
#[test]
fn a_server_for_browsers_is_pinned_by_its_whole_key() {
    let quic = Quic { browsers: Some(crate::transport::Origins::Any), ..native(TIMEOUT) };
    let [server, other] = [(); 2].map(|()| bind("127.0.0.1:0", &quic).unwrap());
    let url = server.join_url().unwrap();
    let other_key = other.join_url().unwrap().key().unwrap();
    assert!(matches!(other_key, netcore_runtime::url::ServerKey::Public(_)));
    connected(&mut connect(&url));
    let wrong = url.with_option("key", &other_key.to_string()).unwrap();
    assert_eq!(failure(&mut connect(&wrong)), TransportError::WrongKey);
}
