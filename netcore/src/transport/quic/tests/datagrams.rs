//! What a connected pair carries, and the limits of its queues.

use super::*;
use crate::transport::threaded::peer::{INBOX_LIMIT, OUTBOX_LIMIT};

#[test]
fn datagrams_of_every_length_travel_both_ways_from_the_start() {
    let (mut server, mut client) = pair();
    for datagram in [numbered(7), vec![], vec![1]] {
        client.assert_reaches(&mut server, &datagram);
        server.assert_reaches(&mut client, &datagram);
    }
}

#[test]
fn ten_megabytes_arrive_whole_and_in_order() {
    let (mut server, mut client) = pair();
    let total = 10_000_000 / numbered(0).len() + 1;
    let mut sent = 0;
    let mut received = 0;
    wait_until(|| {
        // Staying within the inbox, as acknowledgements make a real sender do.
        while server.room() > 0 && sent < total.min(received + INBOX_LIMIT) {
            server.send(&numbered(sent));
            sent += 1;
        }
        server.transport.flush();
        for event in poll(&mut client.transport) {
            assert!(
                event == OwnedEvent::Datagram(client.peer, numbered(received)),
                "at {received}"
            );
            received += 1;
        }
        received == total
    });
}

#[test]
fn what_exceeds_the_room_or_the_length_is_dropped_and_the_link_lives() {
    let (mut server, mut client) = pair();
    assert_eq!(server.transport.room(PeerId::new(99)), 0);
    server.send(&[0; 1151]);
    for index in 0..OUTBOX_LIMIT + 5 {
        assert_eq!(server.room(), OUTBOX_LIMIT.saturating_sub(index));
        server.send(&numbered(index));
    }
    server.transport.flush();
    let expected =
        (0..OUTBOX_LIMIT).map(|index| OwnedEvent::Datagram(client.peer, numbered(index)));
    assert!(events(&mut client.transport, OUTBOX_LIMIT).into_iter().eq(expected));
    wait_until(|| server.room() == OUTBOX_LIMIT);
    server.assert_reaches(&mut client, b"next");
}

#[test]
fn a_flooding_peer_fills_only_its_own_inbox() {
    let (mut server, mut flooder) = pair();
    let mut quiet = TestEnd::new(connect(&server.transport.join_url().unwrap()));
    let quiet_id = connected(&mut server.transport);
    for _ in 0..4 {
        wait_until(|| flooder.room() == OUTBOX_LIMIT);
        for _ in 0..OUTBOX_LIMIT {
            flooder.send(b"flood");
        }
        flooder.transport.flush();
    }
    drop(flooder);
    quiet.send(b"hello");
    quiet.transport.flush();
    // The server's socket reads in order, so it has seen the flood once a later client is in.
    let _later = TestEnd::new(connect(&server.transport.join_url().unwrap()));

    let seen = events(&mut server.transport, INBOX_LIMIT + 3);
    let flood = OwnedEvent::Datagram(server.peer, b"flood".into());
    assert_eq!(seen.iter().filter(|event| **event == flood).count(), INBOX_LIMIT);
    assert!(seen.contains(&OwnedEvent::Datagram(quiet_id, b"hello".into())));
}

#[test]
fn a_peer_past_its_rate_is_shed_at_the_socket() {
    let quic = Quic { limits: Limits::new().client_packets_per_second(30), ..native(TIMEOUT) };
    let mut server = bind("127.0.0.1:0", &quic).unwrap();
    let url = server.join_url().unwrap();
    let started = Instant::now();
    let mut flooder = TestEnd::new(connect(&url));
    let flooder_id = connected(&mut server);
    for index in 0..OUTBOX_LIMIT {
        flooder.send(&numbered(index));
    }
    flooder.transport.flush();
    wait_until(|| flooder.room() == OUTBOX_LIMIT);

    // The socket is read in order, so the flood is through once a later client is heard.
    let mut later = TestEnd::new(connect(&url));
    later.send(b"hello");
    later.transport.flush();
    let mut passed = 0;
    let mut is_heard = false;
    wait_until(|| {
        server.receive(&mut |event| match event {
            TransportEvent::Datagram(peer, _) if peer == flooder_id => passed += 1,
            TransportEvent::Datagram(..) => is_heard = true,
            _ => {}
        });
        is_heard
    });
    let allowed = 320.0 * (1.0 + started.elapsed().as_secs_f64());
    assert!(passed > 100 && f64::from(passed) <= allowed, "{passed} of {allowed}");
}

#[test]
fn a_link_outlives_a_stalled_game_loop() {
    let server = bind("127.0.0.1:0", &native(Duration::from_secs(1))).unwrap();
    let mut client = TestEnd::new(connect(&server.join_url().unwrap()));
    let mut server = TestEnd::new(server);
    thread::sleep(Duration::from_millis(2500));
    client.assert_reaches(&mut server, b"still here");
}

#[test]
fn transports_work_and_drop_inside_a_blocked_runtime() {
    use tokio::runtime::Builder;
    for mut builder in [Builder::new_current_thread(), Builder::new_multi_thread()] {
        let runtime = builder.build().unwrap();
        let task = runtime.spawn(async {
            let (mut server, mut client) = pair();
            client.assert_reaches(&mut server, b"ping");
            drop(server);
            assert_eq!(events(&mut client.transport, 1), [OwnedEvent::Closed(client.peer, vec![])]);
        });
        runtime.block_on(task).unwrap();
    }
}
