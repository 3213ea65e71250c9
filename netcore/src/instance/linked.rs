//! A transport, and the simulated link that may lie in front of it.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;

use crate::sim::wire::{InFlight, Wire};
use crate::sim::{Direction, Link};
use crate::transport::{PeerId, Transport, TransportEvent};

/// How often a transport is asked for what may change without an event: its paths, and its URL.
pub(super) const ASK_EVERY: Duration = Duration::from_millis(250);
/// On the simulated link, this end counts as the client.
const OUT: Direction = Direction::ToServer;
const IN: Direction = Direction::ToClient;
/// How many packets of one peer may be delayed each way. Further ones are lost.
const MAX_DELAYED: usize = 8192;

pub(super) struct LinkedTransport {
    pub(super) transport: Box<dyn Transport>,
    link: Option<Link>,
    delays: BTreeMap<PeerId, (Wire, InFlight)>,
    now: Duration,
}

fn delay(
    delays: &mut BTreeMap<PeerId, (Wire, InFlight)>,
    link: Link,
    peer: PeerId,
    way: Direction,
    now: Duration,
    datagram: &[u8],
) {
    let new = || {
        (Wire::new(link, Rng::with_seed(now.as_nanos() as u64 ^ peer.get())), InFlight::default())
    };
    let (wire, packets) = delays.entry(peer).or_insert_with(new);
    wire.link = link;
    if packets.len(way) < MAX_DELAYED {
        wire.send(packets, way, now, datagram, None);
    }
}

impl LinkedTransport {
    pub(super) fn new(transport: Box<dyn Transport>) -> Self {
        Self { transport, link: None, delays: BTreeMap::new(), now: Duration::ZERO }
    }

    /// Call it before each round of receiving or sending.
    pub(super) fn prepare(&mut self, link: Option<Link>, now: Duration) {
        self.link = link;
        self.now = now;
    }

    pub(super) fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        let Some(link) = self.link else { return self.transport.receive(handle) };
        let delays = &mut self.delays;
        let now = self.now;
        self.transport.receive(&mut |event| match event {
            TransportEvent::Datagram(peer, datagram) => {
                delay(delays, link, peer, IN, now, datagram)
            }
            TransportEvent::Closed(peer, _) | TransportEvent::Failed(peer, _) => {
                if let Some((mut wire, mut packets)) = delays.remove(&peer) {
                    wire.deliver(&mut packets, IN, Duration::MAX, |it| {
                        handle(TransportEvent::Datagram(peer, it))
                    });
                }
                handle(event);
            }
            TransportEvent::Connected(_) => handle(event),
        });
        for (&peer, (wire, packets)) in delays {
            wire.deliver(packets, IN, now, |packet| handle(TransportEvent::Datagram(peer, packet)));
        }
    }

    pub(super) fn room(&self, peer: PeerId) -> usize {
        self.transport.room(peer).min(self.link.map_or(usize::MAX, |link| link.send_buffer))
    }

    pub(super) fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        match self.link {
            Some(link) => delay(&mut self.delays, link, peer, OUT, self.now, datagram),
            None => self.transport.send(peer, datagram),
        }
    }

    pub(super) fn flush(&mut self) {
        for (&peer, (wire, packets)) in &mut self.delays {
            wire.deliver(packets, OUT, self.now, |packet| self.transport.send(peer, packet));
        }
        self.transport.flush();
    }

    pub(super) fn close(&mut self, peer: PeerId, farewell: &[u8]) {
        if let Some((mut wire, mut packets)) = self.delays.remove(&peer) {
            wire.deliver(&mut packets, OUT, Duration::MAX, |packet| {
                self.transport.send(peer, packet)
            });
        }
        self.transport.close(peer, farewell);
    }
}
