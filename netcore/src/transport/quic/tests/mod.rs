//! The transport over real sockets, all on loopback. This file is the harness.
//!
//! The tests are in `connecting`, `datagrams` and `closing`, by a link's life. `foreign` has clients
//! with other QUIC settings, and `renewing` has the renewal of certificates.

mod closing;
mod connecting;
mod datagrams;
mod foreign;
#[cfg(feature = "browser")]
mod renewing;

use std::thread;
use std::time::{Duration, Instant};

use netcore_runtime::limits::Limits;
use netcore_runtime::url::Url;

use super::{Quic, bind, dial};
use crate::transport::threaded::ThreadedTransport;
use crate::transport::{PeerId, Transport, TransportError, TransportEvent};

const TIMEOUT: Duration = Duration::from_secs(20);

#[derive(Debug, PartialEq)]
enum OwnedEvent {
    Connected(PeerId),
    Datagram(PeerId, Vec<u8>),
    Closed(PeerId, Vec<u8>),
    Failed(PeerId, TransportError),
}

fn poll(transport: &mut ThreadedTransport) -> Vec<OwnedEvent> {
    let mut events = Vec::new();
    transport.receive(&mut |event| {
        events.push(match event {
            TransportEvent::Connected(peer) => OwnedEvent::Connected(peer),
            TransportEvent::Datagram(peer, bytes) => OwnedEvent::Datagram(peer, bytes.to_vec()),
            TransportEvent::Closed(peer, bytes) => OwnedEvent::Closed(peer, bytes.to_vec()),
            TransportEvent::Failed(peer, error) => OwnedEvent::Failed(peer, error),
        });
    });
    events
}

#[track_caller]
fn wait_until(mut done: impl FnMut() -> bool) {
    let deadline = Instant::now() + Duration::from_secs(15);
    while !done() {
        assert!(Instant::now() < deadline, "gave up waiting");
        thread::sleep(Duration::from_millis(1));
    }
}

/// Polls until there have been at least `count` events.
#[track_caller]
fn events(transport: &mut ThreadedTransport, count: usize) -> Vec<OwnedEvent> {
    let mut events = Vec::new();
    wait_until(|| {
        events.extend(poll(transport));
        events.len() >= count
    });
    events
}

#[track_caller]
fn connected(transport: &mut ThreadedTransport) -> PeerId {
    match events(transport, 1)[..] {
        [OwnedEvent::Connected(peer)] => peer,
        ref other => panic!("expected a connection, got {other:?}"),
    }
}

#[track_caller]
fn failure(transport: &mut ThreadedTransport) -> TransportError {
    match &events(transport, 1)[..] {
        [OwnedEvent::Failed(_, error)] => error.clone(),
        other => panic!("expected a failure, got {other:?}"),
    }
}

fn native(timeout: Duration) -> Quic {
    Quic { timeout, browsers: None, limits: Limits::new(), identity: None, public_address: None }
}

fn listen() -> ThreadedTransport {
    bind("127.0.0.1:0", &native(TIMEOUT)).unwrap()
}

fn connect(url: &Url) -> ThreadedTransport {
    dial(url, TIMEOUT).unwrap()
}

/// A transport, and its id for the other side.
struct TestEnd {
    transport: ThreadedTransport,
    peer: PeerId,
}

impl TestEnd {
    fn new(mut transport: ThreadedTransport) -> Self {
        Self { peer: connected(&mut transport), transport }
    }

    fn send(&mut self, datagram: &[u8]) {
        self.transport.send(self.peer, datagram);
    }

    fn room(&self) -> usize {
        self.transport.room(self.peer)
    }

    #[track_caller]
    fn assert_reaches(&mut self, other: &mut TestEnd, datagram: &[u8]) {
        self.send(datagram);
        self.transport.flush();
        assert_eq!(
            events(&mut other.transport, 1),
            [OwnedEvent::Datagram(other.peer, datagram.into())]
        );
    }
}

/// A server and its client.
fn pair() -> (TestEnd, TestEnd) {
    let server = listen();
    let client = TestEnd::new(connect(&server.join_url().unwrap()));
    (TestEnd::new(server), client)
}

/// A datagram of the greatest length that tells its place in a sequence.
fn numbered(index: usize) -> Vec<u8> {
    index.to_le_bytes().into_iter().cycle().take(crate::transport::MAX_DATAGRAM_LEN).collect()
}
