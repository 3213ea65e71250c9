//! What the WebSocket listener does with those who connect and then say little, or nonsense.

use std::io::{ErrorKind, Read, Write};
use std::net::TcpStream;
use std::time::{Duration, Instant};

use netcore::Url;
use netcore::prelude::*;
use netcore::transport::{Network, Transport, TransportEvent, WebSocket};

use crate::camp::game;
use crate::party::Party;

fn host(game: Game) -> (Party, Url) {
    let mut host = GameInstance::standalone(game);
    host.start_listening("netcore+wss://127.0.0.1:0").unwrap();
    let url = host.world().join_url().unwrap().clone();
    (Party::around(host), url)
}

fn stranger(party: &Party) -> TcpStream {
    let stream = TcpStream::connect(party.host.local_addr().unwrap()).unwrap();
    stream.set_nonblocking(true).unwrap();
    stream
}

fn is_closed(mut stream: &TcpStream) -> bool {
    match stream.read(&mut [0; 256]) {
        Ok(len) => len == 0,
        Err(error) => error.kind() != ErrorKind::WouldBlock,
    }
}

#[test]
fn idle_and_slow_strangers_are_closed_while_a_player_joins() {
    let (mut party, url) = host(game());
    let idle = stranger(&party);
    let mut slow = stranger(&party);
    let mut wrong = stranger(&party);
    // The head of a TLS record of 16,000 bytes, which then come one in each frame.
    slow.write_all(&[0x16, 3, 1, 0x3e, 0x80]).unwrap();
    wrong.write_all(b"GET / HTTP/1.1\r\n\r\n").unwrap();
    party.until("the wrong one's end", |_| is_closed(&wrong));
    party.join(game(), url).unwrap();
    party.until("the others' end", |_| {
        _ = slow.write(&[1]);
        is_closed(&idle) && is_closed(&slow)
    });
    assert!(party.guests[0].is_connected());
}

#[test]
fn strangers_who_hold_every_place_give_way_to_a_player() {
    let (mut party, url) = host(game().limits(Limits::new().joining(4)));
    let strangers: Vec<_> = (0..12).map(|_| stranger(&party)).collect();
    let open = || strangers.iter().filter(|stream| !is_closed(stream)).count();
    party.until("the surplus to be closed", |_| open() <= 4);
    assert_eq!(open(), 4);
    party.join(game(), url).unwrap();
}

#[test]
fn one_address_has_only_its_share_of_handshakes() {
    let (mut party, _) = host(game().limits(Limits::new().joining_per_address(2)));
    let strangers: Vec<_> = (0..6).map(|_| stranger(&party)).collect();
    party.until("the surplus to be closed", |_| strangers[2..].iter().all(is_closed));
    assert!(!strangers[..2].iter().any(is_closed));
}

#[test]
fn a_stranger_who_finishes_the_handshake_and_never_says_hello_is_closed() {
    let limits = Limits::new().hello_timeout(Duration::from_millis(200));
    let (mut party, url) = host(game().limits(limits));
    let mut mute = WebSocket::new(&game()).connect(&url).unwrap();
    let mut is_closed = false;
    party.until("its end", |party| {
        // Its goodbye goes unanswered, which takes seconds by the real clock.
        party.host.advance_clock(Duration::from_millis(50));
        mute.receive(&mut |event| is_closed |= matches!(event, TransportEvent::Closed(..)));
        is_closed
    });
}

/// How many datagrams of this length a listener reads in a second from a peer that never pauses.
fn read_in_a_second(len: usize) -> f64 {
    let least = Limits::new().client_packets_per_second(100).client_bytes_per_second(16 << 10);
    let mut network = WebSocket::new(&game().limits(least));
    let mut server = network.listen("127.0.0.1:0").unwrap();
    let mut client = network.connect(&server.join_url().unwrap()).unwrap();
    let mut peer = None;
    let mut read = 0;
    let start = Instant::now();
    while start.elapsed() < Duration::from_secs(1) || read == 0 {
        assert!(start.elapsed() < Duration::from_secs(30), "nothing is read");
        client.receive(&mut |event| {
            if let TransportEvent::Connected(server) = event {
                peer = Some(server);
            }
        });
        while let Some(peer) = peer.filter(|&peer| client.room(peer) > 0) {
            client.send(peer, &vec![0; len]);
        }
        client.flush();
        server.receive(&mut |event| {
            read += u32::from(matches!(event, TransportEvent::Datagram(..)));
        });
        std::thread::sleep(Duration::from_millis(1));
    }
    f64::from(read) / start.elapsed().as_secs_f64()
}

#[test]
fn a_listener_reads_no_more_bytes_from_a_socket_than_its_limit() {
    // The limit is twice 16 KiB and 128 KiB, and a short burst. A busy machine only reads less.
    let long = read_in_a_second(1024);
    assert!(long < 200.0, "{long}");
    assert!(read_in_a_second(16) > 2.0 * long);
}
