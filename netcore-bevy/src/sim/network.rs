//! A perfect network in memory, on which only ports count. Each instance adds its own link.

use std::collections::BTreeMap;
use std::net::{Ipv4Addr, SocketAddr};
use std::sync::mpsc::{Receiver, Sender, channel};
use std::sync::{Arc, Mutex, MutexGuard, PoisonError};

use netcore::Url;
use netcore::transport::{Network, PeerId, StartError, Transport, TransportError, TransportEvent};

/// How many datagrams a peer is sent in one frame.
const ROOM: usize = 1024;

type Mailbox = Sender<(PeerId, PeerEvent)>;

enum PeerEvent {
    Connected(Mailbox),
    Datagram(Vec<u8>),
    Closed(Vec<u8>),
    Unreachable(String),
}

struct Switch {
    ports: BTreeMap<u16, Mailbox>,
    last_peer: u64,
}

#[derive(Clone)]
pub(super) struct InMemory(Arc<Mutex<Switch>>);

impl InMemory {
    /// A link draws its chances from its peer's id, so the seed goes into those.
    pub(super) fn new(seed: u64) -> Self {
        let switch = Switch { ports: BTreeMap::new(), last_peer: seed.rotate_left(32) };
        Self(Arc::new(Mutex::new(switch)))
    }

    fn switch(&self) -> MutexGuard<'_, Switch> {
        self.0.lock().unwrap_or_else(PoisonError::into_inner)
    }

    pub(super) fn bind(&self, port: u16) -> Result<Socket, StartError> {
        let ports = &mut self.switch().ports;
        let (mailbox, inbox) = channel();
        let free = || (1..=u16::MAX).find(|port| !ports.contains_key(port));
        let port = if port == 0 { free().unwrap_or(u16::MAX) } else { port };
        let address = SocketAddr::from((Ipv4Addr::LOCALHOST, port));
        if ports.contains_key(&port) {
            return Err(StartError::PortInUse(address));
        }
        ports.insert(port, mailbox);
        Ok(Socket { inbox, peers: BTreeMap::new(), bound: Some((self.clone(), address)) })
    }
}

impl Network for InMemory {
    fn listen(&mut self, address: &str) -> Result<Box<dyn Transport>, StartError> {
        let Some(port) = address.rsplit(':').next().and_then(|port| port.parse().ok()) else {
            let cause = std::io::ErrorKind::InvalidInput.into();
            return Err(StartError::BindAddress { address: address.into(), cause });
        };
        Ok(Box::new(self.bind(port)?))
    }

    fn connect(&mut self, url: &Url) -> Result<Box<dyn Transport>, StartError> {
        let mut switch = self.switch();
        let (mailbox, inbox) = channel();
        switch.last_peer = switch.last_peer.wrapping_add(1);
        let peer = PeerId::new(switch.last_peer);
        let answer = match switch.ports.get(&url.port()) {
            Some(server) => {
                _ = server.send((peer, PeerEvent::Connected(mailbox.clone())));
                PeerEvent::Connected(server.clone())
            }
            None => PeerEvent::Unreachable(format!("{}:{}", url.host(), url.port())),
        };
        _ = mailbox.send((peer, answer));
        Ok(Box::new(Socket { inbox, peers: BTreeMap::new(), bound: None }))
    }
}

pub(super) struct Socket {
    inbox: Receiver<(PeerId, PeerEvent)>,
    peers: BTreeMap<PeerId, Mailbox>,
    bound: Option<(InMemory, SocketAddr)>,
}

impl Transport for Socket {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        for (peer, mail) in self.inbox.try_iter() {
            match mail {
                PeerEvent::Connected(mailbox) => {
                    self.peers.insert(peer, mailbox);
                    handle(TransportEvent::Connected(peer));
                }
                PeerEvent::Unreachable(address) => {
                    let cause = "no app listens on that port".into();
                    let error = TransportError::Unreachable { address, cause };
                    handle(TransportEvent::Failed(peer, error));
                }
                _ if !self.peers.contains_key(&peer) => {}
                PeerEvent::Datagram(bytes) => handle(TransportEvent::Datagram(peer, &bytes)),
                PeerEvent::Closed(farewell) => {
                    self.peers.remove(&peer);
                    handle(TransportEvent::Closed(peer, &farewell));
                }
            }
        }
    }

    fn room(&self, peer: PeerId) -> usize {
        if self.peers.contains_key(&peer) { ROOM } else { 0 }
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        if let Some(mailbox) = self.peers.get(&peer) {
            _ = mailbox.send((peer, PeerEvent::Datagram(datagram.to_vec())));
        }
    }

    fn flush(&mut self) {}

    fn close(&mut self, peer: PeerId, farewell: &[u8]) {
        if let Some(mailbox) = self.peers.remove(&peer) {
            _ = mailbox.send((peer, PeerEvent::Closed(farewell.to_vec())));
        }
    }

    fn local_addr(&self) -> Option<SocketAddr> {
        self.bound.as_ref().map(|&(_, address)| address)
    }

    fn join_url(&self) -> Option<Url> {
        self.local_addr()?.to_string().parse().ok()
    }
}

impl Drop for Socket {
    fn drop(&mut self) {
        if let Some((network, address)) = &self.bound {
            network.switch().ports.remove(&address.port());
        }
    }
}
