//! What a link does to the packets of one machine's connections.

use std::cmp::Reverse;
use std::collections::BinaryHeap;
use std::time::Duration;

use fastrand::Rng;
use netcore_runtime::wire::prefetch_at;

use super::bottleneck::Bottleneck;
use super::{Direction, Link};

pub(crate) type Interceptor = Box<dyn FnMut(Direction, &mut Vec<u8>)>;

/// One direction of a connection: by time of arrival, and then in the order of sending.
type Queue = BinaryHeap<Reverse<(Duration, u64, Vec<u8>)>>;

/// The packets of one connection that are on their way, by [`Direction`].
#[derive(Default)]
pub(crate) struct InFlight([Queue; 2]);

impl InFlight {
    pub(crate) fn prefetch_queues(&self) {
        for queue in &self.0 {
            prefetch_at(queue.as_slice(), 0);
        }
    }

    pub(crate) fn prefetch_next_to_server(&self) {
        let next = self.0[Direction::ToServer as usize].peek();
        if let Some(Reverse((.., packet))) = next {
            prefetch_at(packet, 0);
        }
    }

    pub(crate) fn len(&self, direction: Direction) -> usize {
        self.0[direction as usize].len()
    }
}

/// One direction.
#[derive(Default)]
struct WireDirection {
    count: u64,
    bytes: u64,
    burst_left: u32,
    bottleneck: Bottleneck,
}

pub(crate) struct Wire {
    pub(crate) link: Link,
    rng: Rng,
    /// By [`Direction`].
    ways: [WireDirection; 2],
    /// Buffers to use again, so that a steady run allocates nothing.
    spare: Vec<Vec<u8>>,
}

impl Wire {
    pub(crate) fn new(link: Link, rng: Rng) -> Self {
        Self { link, rng, ways: Default::default(), spare: Vec::new() }
    }

    /// All that has been sent this way, lost or not.
    pub(crate) fn bytes(&self, direction: Direction) -> u64 {
        self.ways[direction as usize].bytes
    }

    pub(crate) fn send(
        &mut self,
        packets: &mut InFlight,
        direction: Direction,
        now: Duration,
        datagram: &[u8],
        interceptor: Option<&mut Interceptor>,
    ) {
        let mut packet = self.empty_buffer();
        packet.extend_from_slice(datagram);
        self.launch(packets, direction, now, packet, interceptor);
    }

    pub(crate) fn prefetch_spares(&self) {
        prefetch_at(&self.spare, self.spare.len().saturating_sub(1));
    }

    pub(crate) fn prefetch_empty_buffer(&self) {
        if let Some(buffer) = self.spare.last() {
            prefetch_at(buffer, 0);
        }
    }

    pub(crate) fn empty_buffer(&mut self) -> Vec<u8> {
        let mut buffer = self
            .spare
            .pop()
            .unwrap_or_else(|| Vec::with_capacity(crate::transport::MAX_DATAGRAM_LEN));
        buffer.clear();
        buffer
    }

    pub(crate) fn launch(
        &mut self,
        packets: &mut InFlight,
        direction: Direction,
        now: Duration,
        mut packet: Vec<u8>,
        interceptor: Option<&mut Interceptor>,
    ) {
        let link = self.link;
        let rng = &mut self.rng;
        let way = &mut self.ways[direction as usize];
        way.bytes += packet.len() as u64;
        if let Some(intercept) = interceptor {
            intercept(direction, &mut packet);
        }

        let departs = way.bottleneck.pass(&link, direction, now, packet.len());
        if way.burst_left == 0 && rng.f64() < link.burst.0 {
            way.burst_left = link.burst.1;
        }
        let is_lost = way.burst_left > 0 || rng.f64() < link.loss || packet.is_empty();
        way.burst_left = way.burst_left.saturating_sub(1);
        let Some(departs) = departs.filter(|_| !is_lost) else { return self.spare.push(packet) };

        let duplicate = (rng.f64() < link.duplicate).then(|| {
            let mut copy = self.spare.pop().unwrap_or_default();
            copy.clone_from(&packet);
            copy
        });
        for packet in [Some(packet), duplicate].into_iter().flatten() {
            let arrives =
                departs.saturating_add(link.latency).saturating_add(link.jitter.mul_f64(rng.f64()));
            way.count += 1;
            packets.0[direction as usize].push(Reverse((arrives, way.count, packet)));
        }
    }

    /// Hands over each packet that has arrived by `now`.
    pub(crate) fn deliver(
        &mut self,
        packets: &mut InFlight,
        direction: Direction,
        now: Duration,
        mut receive: impl FnMut(&[u8]),
    ) {
        let packets = &mut packets.0[direction as usize];
        while packets.peek().is_some_and(|Reverse((arrives, ..))| *arrives <= now) {
            let Some(Reverse((.., packet))) = packets.pop() else { break };
            receive(&packet);
            if self.spare.len() < 4096 {
                self.spare.push(packet);
            }
        }
    }
}
