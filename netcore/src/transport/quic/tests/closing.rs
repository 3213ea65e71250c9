//! The ways in which a link ends.

use std::net::UdpSocket;

use super::*;

#[test]
fn a_farewell_follows_the_queued_datagrams_both_ways() {
    for server_closes in [true, false] {
        let (server, client) = pair();
        let (mut closer, mut other) =
            if server_closes { (server, client) } else { (client, server) };
        for index in 0..500 {
            closer.send(&numbered(index));
        }
        closer.transport.close(closer.peer, &[9; 1200]);
        assert_eq!(closer.room(), 0);

        let datagrams = (0..500).map(|index| OwnedEvent::Datagram(other.peer, numbered(index)));
        let expected = datagrams.chain([OwnedEvent::Closed(other.peer, vec![9; 1000])]);
        assert!(events(&mut other.transport, 501).into_iter().eq(expected));
        assert_eq!(other.room(), 0);
        assert_eq!(poll(&mut closer.transport), []);
    }
}

#[test]
fn a_client_that_leaves_at_once_is_still_heard() {
    let mut server = listen();
    let mut client = TestEnd::new(connect(&server.join_url().unwrap()));
    client.send(b"hello");
    client.transport.close(client.peer, b"bye");
    drop(client);
    let id = PeerId::new(0);
    let expected = [
        OwnedEvent::Connected(id),
        OwnedEvent::Datagram(id, b"hello".into()),
        OwnedEvent::Closed(id, b"bye".into()),
    ];
    assert_eq!(events(&mut server, 3), expected);
}

#[test]
fn a_dropped_server_closes_its_peers_and_frees_its_port() {
    let mut server = listen();
    let address = server.local_addr().unwrap();
    for round in 0..4 {
        let mut client = TestEnd::new(connect(&server.join_url().unwrap()));
        // Also when the game has not yet seen the client.
        if round % 2 == 0 {
            connected(&mut server);
        }
        drop(server);
        server = bind(address, &native(TIMEOUT)).unwrap();
        assert_eq!(events(&mut client.transport, 1), [OwnedEvent::Closed(client.peer, vec![])]);
    }
}

#[test]
fn a_cut_link_times_out_on_both_sides() {
    let mut server = bind("127.0.0.1:0", &native(Duration::from_secs(1))).unwrap();
    let server_address = server.local_addr().unwrap();
    let relay = UdpSocket::bind("127.0.0.1:0").unwrap();
    relay.set_nonblocking(true).unwrap();
    let mut client = connect(&relay.local_addr().unwrap().to_string().parse().unwrap());

    let mut client_address = None;
    let mut connections = 0;
    let mut packet = [0; 2048];
    wait_until(|| {
        while let Ok((len, from)) = relay.recv_from(&mut packet) {
            let to = if from == server_address {
                client_address.unwrap()
            } else {
                client_address = Some(from);
                server_address
            };
            relay.send_to(&packet[..len], to).unwrap();
        }
        connections += poll(&mut server).len() + poll(&mut client).len();
        connections == 2
    });
    assert_eq!(failure(&mut server), TransportError::TimedOut);
    assert_eq!(failure(&mut client), TransportError::TimedOut);
}
