//! The network between a server and its clients, with the latency, jitter and loss of netcore's simulator.
//! Its work is charged to no peer.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use netcore_harness::{FRAME, LinkConditions, SEED, Workload};

/// One direction of one client's link.
pub struct Way<T> {
    link: LinkConditions,
    rng: Rng,
    /// By time of arrival, and then in the order of sending.
    packets: BTreeMap<(Duration, u64), T>,
    sent: u64,
    last_reliable: Duration,
}

impl<T> Way<T> {
    pub fn send(&mut self, now: Duration, packet: T) {
        if !self.is_lost() {
            let arrival = now + self.delay();
            self.arrive(arrival, packet);
        }
    }

    /// Stands in for an ideal transport, which resends after one round trip and keeps the order.
    pub fn send_reliably(&mut self, now: Duration, packet: T) {
        let mut arrival = now + self.delay();
        while self.is_lost() {
            arrival += self.link.latency * 2;
        }
        self.last_reliable = self.last_reliable.max(arrival);
        self.arrive(self.last_reliable, packet);
    }

    pub fn arrived(&mut self, now: Duration) -> impl Iterator<Item = T> {
        std::iter::from_fn(move || {
            self.packets
                .first_entry()
                .filter(|first| first.key().0 <= now)
                .map(|first| first.remove())
        })
    }

    fn delay(&mut self) -> Duration {
        self.link.latency + self.link.jitter.mul_f64(self.rng.f64())
    }

    fn is_lost(&mut self) -> bool {
        self.rng.f64() < self.link.loss
    }

    fn arrive(&mut self, time: Duration, packet: T) {
        self.sent += 1;
        self.packets.insert((time, self.sent), packet);
    }
}

/// Every client's link, and the clock.
pub struct Wires<T> {
    pub now: Duration,
    pub to_client: Vec<Way<T>>,
    pub to_server: Vec<Way<T>>,
    pub bytes_to_clients: u64,
    /// By client.
    pub bytes_this_tick: Vec<u64>,
    /// The length of a tick.
    pub frame: Duration,
    /// The conditions of each client's link, by its index.
    link_of: Box<dyn Fn(usize) -> LinkConditions>,
    rng: Rng,
}

impl<T> Wires<T> {
    pub fn new(workload: Workload) -> Self {
        Self::with_frame(FRAME, move |client| workload.link(client))
    }

    pub fn with_frame(
        frame: Duration,
        link_of: impl Fn(usize) -> LinkConditions + 'static,
    ) -> Self {
        Self {
            now: Duration::ZERO,
            to_client: Vec::new(),
            to_server: Vec::new(),
            bytes_to_clients: 0,
            bytes_this_tick: Vec::new(),
            frame,
            link_of: Box::new(link_of),
            rng: Rng::with_seed(SEED),
        }
    }

    pub fn add_client(&mut self) {
        let link = (self.link_of)(self.to_client.len());
        self.bytes_this_tick.push(0);
        for ways in [&mut self.to_client, &mut self.to_server] {
            ways.push(Way {
                link,
                rng: self.rng.fork(),
                packets: BTreeMap::new(),
                sent: 0,
                last_reliable: Duration::ZERO,
            });
        }
    }

    /// Counts bytes from the server.
    pub fn count(&mut self, client: usize, bytes: usize) {
        self.bytes_to_clients += bytes as u64;
        self.bytes_this_tick[client] += bytes as u64;
    }

    /// Starts a tick, and returns its time.
    pub fn advance(&mut self) -> Duration {
        self.bytes_this_tick.fill(0);
        self.now += self.frame;
        self.now
    }
}
