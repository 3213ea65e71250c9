//! Travel on a network of the game's own.

use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use netcore::Url;
use netcore::prelude::*;
use netcore::transport::{Network, PeerId, StartError, Transport, TransportEvent};

use crate::voyage::*;

type Wire = (Sender<Vec<u8>>, Receiver<Vec<u8>>);
type Newcomers = Arc<Mutex<Vec<Wire>>>;

struct Wires {
    newcomers: Newcomers,
    peers: Vec<Wire>,
}

impl Transport for Wires {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        for wire in self.newcomers.lock().unwrap().drain(..) {
            handle(TransportEvent::Connected(PeerId::new(self.peers.len() as u64)));
            self.peers.push(wire);
        }
        for (peer, (_, inbox)) in (0..).zip(&self.peers) {
            for datagram in inbox.try_iter() {
                handle(TransportEvent::Datagram(PeerId::new(peer), &datagram));
            }
        }
    }

    fn room(&self, _: PeerId) -> usize {
        64
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        _ = self.peers[peer.get() as usize].0.send(datagram.to_vec());
    }

    fn flush(&mut self) {}

    fn close(&mut self, peer: PeerId, farewell: &[u8]) {
        self.send(peer, farewell);
    }
}

/// Every URL leads to its one server.
#[derive(Clone, Default)]
struct Switchboard(Newcomers);

impl Switchboard {
    fn plug_in(&self) -> Wires {
        let (up, from_client) = channel();
        let (down, from_server) = channel();
        self.0.lock().unwrap().push((down, from_client));
        Wires { newcomers: Arc::new(Mutex::new(vec![(up, from_server)])), peers: Vec::new() }
    }
}

impl Network for Switchboard {
    fn listen(&mut self, _: &str) -> Result<Box<dyn Transport>, StartError> {
        Ok(Box::new(Wires { newcomers: self.0.clone(), peers: Vec::new() }))
    }

    fn connect(&mut self, _: &Url) -> Result<Box<dyn Transport>, StartError> {
        Ok(Box::new(self.plug_in()))
    }
}

#[test]
fn a_network_follows_hard_travel_and_a_lone_transport_only_seamless() {
    let network = Switchboard::default();
    let mut instances = [
        GameInstance::open_over(game(), network.clone(), "/Reef?listen").unwrap(),
        GameInstance::open_over(game(), network.clone(), "host").unwrap(),
        GameInstance::connect_over(game(), network.plug_in()),
    ];
    let run = |instances: &mut [GameInstance; 3]| {
        for _ in 0..30 {
            for instance in instances.iter_mut() {
                instance.tick(ms(10));
            }
        }
        instances.each_ref().map(|instance| instance.world_ref().map_name().unwrap().to_owned())
    };
    assert_eq!(run(&mut instances), ["Reef"; 3]);
    instances[0].server_travel(Travel::to("/Île").seamless()).unwrap();
    assert_eq!(run(&mut instances), ["Île"; 3]);
    instances[0].server_travel("/Cove").unwrap();
    assert_eq!(run(&mut instances), ["Cove", "Cove", "Port"]);

    let [_, _, lone] = &mut instances;
    assert_eq!(lone.disconnect_reason(), Some(DisconnectReason::Travelling));
    assert!(lone.client_travel("host").unwrap_err().to_string().contains("open_over"));
}
