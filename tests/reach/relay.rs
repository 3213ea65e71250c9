//! A network in memory, on the public API alone. Its peers have names in place of addresses, and
//! reach each other through a relay until the test says otherwise.

use std::collections::BTreeMap;
use std::sync::atomic::{AtomicBool, Ordering};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex};

use netcore::Url;
use netcore::transport::{
    Network, NetworkPath, PeerId, PeerIdentity, StartError, Transport, TransportEvent,
};

/// What a URL must have in `netcore.via` to lead anywhere.
pub(crate) const VIA: &str = "https://relay.invalid/north";

enum Message {
    Datagram(Vec<u8>),
    Farewell(Vec<u8>),
}

struct Wire {
    other_end: String,
    outgoing: Sender<Message>,
    incoming: Receiver<Message>,
}

#[derive(Clone, Default)]
pub(crate) struct Relay {
    own_name: String,
    hosts: Arc<Mutex<BTreeMap<String, Sender<Wire>>>>,
    is_direct: Arc<AtomicBool>,
}

impl Relay {
    /// The same relay, for the machine of this name.
    pub(crate) fn as_seen_by(&self, name: &str) -> Self {
        Self { own_name: name.into(), ..self.clone() }
    }

    pub(crate) fn set_direct(&self, is_direct: bool) {
        self.is_direct.store(is_direct, Ordering::Relaxed);
    }

    fn transport(&self, url: Option<Url>) -> (Sender<Wire>, Box<dyn Transport>) {
        let (arrive, arrivals) = channel();
        let is_direct = self.is_direct.clone();
        let peers = BTreeMap::new();
        (arrive, Box::new(Relayed { url, arrivals, peers, last_id: 0, is_direct }))
    }
}

impl Network for Relay {
    fn listen(&mut self, _: &str) -> Result<Box<dyn Transport>, StartError> {
        let url: Url = format!("netcore+relay://{}", self.own_name).parse()?;
        let (arrive, transport) = self.transport(Some(url.with_option("netcore.via", VIA)?));
        self.hosts.lock().unwrap().insert(self.own_name.clone(), arrive);
        Ok(transport)
    }

    fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        let (up, from_client) = channel();
        let (down, from_server) = channel();
        let at_host =
            Wire { other_end: self.own_name.clone(), outgoing: down, incoming: from_client };
        let hosts = self.hosts.lock().unwrap();
        let host = hosts.get(url.host()).filter(|_| url.via() == Some(VIA));
        if host.is_none_or(|host| host.send(at_host).is_err()) {
            return Err(StartError::Network("the relay knows no such host".into()));
        }
        let (arrive, transport) = self.transport(None);
        _ = arrive.send(Wire { other_end: url.host().into(), outgoing: up, incoming: from_server });
        Ok(transport)
    }
}

struct Relayed {
    url: Option<Url>,
    arrivals: Receiver<Wire>,
    peers: BTreeMap<PeerId, Wire>,
    last_id: u64,
    is_direct: Arc<AtomicBool>,
}

impl Transport for Relayed {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        for wire in self.arrivals.try_iter() {
            self.last_id += 1;
            self.peers.insert(PeerId::new(self.last_id), wire);
            handle(TransportEvent::Connected(PeerId::new(self.last_id)));
        }
        for (&peer, wire) in &self.peers {
            for message in wire.incoming.try_iter() {
                match message {
                    Message::Datagram(bytes) => handle(TransportEvent::Datagram(peer, &bytes)),
                    Message::Farewell(bytes) => handle(TransportEvent::Closed(peer, &bytes)),
                }
            }
        }
    }

    fn room(&self, peer: PeerId) -> usize {
        if self.peers.contains_key(&peer) { 64 } else { 0 }
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        _ = self.peers[&peer].outgoing.send(Message::Datagram(datagram.into()));
    }

    fn flush(&mut self) {}

    fn close(&mut self, peer: PeerId, farewell: &[u8]) {
        if let Some(wire) = self.peers.remove(&peer) {
            _ = wire.outgoing.send(Message::Farewell(farewell.into()));
        }
    }

    fn peer_identity(&self, peer: PeerId) -> Option<PeerIdentity> {
        Some(PeerIdentity::new(format!("relay:{}", self.peers.get(&peer)?.other_end)))
    }

    fn peer_path(&self, _: PeerId) -> Option<NetworkPath> {
        Some(match self.is_direct.load(Ordering::Relaxed) {
            true => NetworkPath::direct("relay"),
            false => NetworkPath::relayed("relay"),
        })
    }

    fn join_url(&self) -> Option<Url> {
        self.url.clone()
    }
}
