//! A game on a transport that its author wrote.

use std::sync::mpsc::{Receiver, Sender, channel};

use netcore::prelude::*;
use netcore::transport::{
    MAX_DATAGRAM_LEN, PeerId, StartError, Transport, TransportError, TransportEvent,
};
use netcore_test_support::logs::Logs;

use crate::connections::disconnects::reason_in;
use crate::connections::sockets::{pawn_of, tick_until, with_pawns};
use crate::probe::*;

const PEER: PeerId = PeerId::new(99);

enum Signal {
    Connected,
    Datagram(Vec<u8>),
    Closed(Vec<u8>),
    Failed(TransportError),
}

/// One end of two channels, which takes two datagrams in a frame.
struct Pipe {
    inbox: Receiver<Signal>,
    outbox: Sender<Signal>,
    room: usize,
}

impl Transport for Pipe {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        for signal in self.inbox.try_iter() {
            handle(match &signal {
                Signal::Connected => TransportEvent::Connected(PEER),
                Signal::Datagram(bytes) => TransportEvent::Datagram(PEER, bytes),
                Signal::Closed(farewell) => TransportEvent::Closed(PEER, farewell),
                Signal::Failed(error) => TransportEvent::Failed(PEER, error.clone()),
            });
        }
    }

    fn room(&self, _: PeerId) -> usize {
        self.room
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        assert!(peer == PEER && self.room > 0 && datagram.len() <= MAX_DATAGRAM_LEN);
        self.room -= 1;
        _ = self.outbox.send(Signal::Datagram(datagram.to_vec()));
    }

    fn flush(&mut self) {
        self.room = 2;
    }

    fn close(&mut self, _: PeerId, farewell: &[u8]) {
        _ = self.outbox.send(Signal::Closed(farewell.to_vec()));
    }
}

/// A server and its client, with a way to signal each.
fn piped(
    host: fn(Game, Pipe) -> Result<GameInstance, StartError>,
) -> ([GameInstance; 2], [Sender<Signal>; 2]) {
    let (to_server, servers) = channel();
    let (to_client, clients) = channel();
    to_server.send(Signal::Connected).unwrap();
    to_client.send(Signal::Connected).unwrap();
    let pipe = |inbox, outbox: &Sender<Signal>| Pipe { inbox, outbox: outbox.clone(), room: 2 };
    let server = host(with_pawns(), pipe(servers, &to_client)).unwrap();
    let client = GameInstance::connect_over(with_pawns(), pipe(clients, &to_server));
    ([server, client], [to_server, to_client])
}

#[test]
fn a_game_plays_within_the_room_that_the_transport_gives() {
    for host in [GameInstance::dedicated_over, GameInstance::listen_over] {
        let ([mut server, mut client], _) = piped(host);
        let pawn = pawn_of(&mut server, &mut client);
        server.world().get_mut(pawn).unwrap().set_blob(noise(10_000, 0));
        client.world().rpc(pawn).upload(noise(10_000, 1));
        tick_until([&mut server, &mut client], |[server, client]| {
            server.check_converged(client).ok()?;
            server
                .world()
                .get(pawn)?
                .payloads
                .first()
                .map(|bytes| assert!(*bytes == noise(10_000, 1)))
        });
        assert_eq!(server.join_url(), None);

        drop(client);
        assert_eq!(tick_until([&mut server], |[it]| reason_in(it.world())), DisconnectReason::Left);
    }
}

#[test]
fn a_transports_failure_becomes_the_reason() {
    let ([mut server, mut client], signals) = piped(GameInstance::dedicated_over);
    pawn_of(&mut server, &mut client);
    for signal in signals {
        signal.send(Signal::Failed(TransportError::Other("unplugged".into()))).unwrap();
    }
    for instance in [&mut server, &mut client] {
        let reason = tick_until([instance], |[it]| reason_in(it.world()));
        assert_eq!(reason, DisconnectReason::Transport("unplugged".into()));
    }
}

#[test]
fn an_instance_that_is_dropped_warns_of_the_reliable_calls_that_it_cuts_off() {
    let logs = Logs::capture();
    let ([mut server, mut client], _) = piped(GameInstance::dedicated_over);
    let pawn = pawn_of(&mut server, &mut client);
    server.world().rpc(pawn).tell(1);
    server.send();
    client.world().rpc(pawn).ask(2);
    client.send();
    server.world().rpc(pawn).announce(3);
    client.world().rpc(pawn).checked(4);
    logs.assert_silent();
    drop([server, client]);
    for sent in ["Probe::tell", "Probe::ask"] {
        logs.assert_once(&[sent, "may be lost", "`close`"]);
    }
    for unsent in ["Probe::announce", "Probe::checked"] {
        logs.assert_once(&[unsent, "was dropped", "`close`"]);
    }
}
