//! The network between a server and its clients, with the latency and loss of netcore's simulator.
//! Its work is charged to no peer.

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use netcore_harness::{FRAME, SEED, Workload};

/// One direction of one client's link.
pub struct Way<T> {
    workload: Workload,
    rng: Rng,
    /// By time of arrival, and then in the order of sending.
    packets: BTreeMap<(Duration, u64), T>,
    sent: u64,
    last_reliable: Duration,
}

impl<T> Way<T> {
    pub fn send(&mut self, now: Duration, packet: T) {
        if !self.is_lost() {
            self.arrive(now + self.workload.latency(), packet);
        }
    }

    /// Stands in for an ideal transport, which resends after one round trip and keeps the order.
    pub fn send_reliably(&mut self, now: Duration, packet: T) {
        let mut arrival = now + self.workload.latency();
        while self.is_lost() {
            arrival += self.workload.latency() * 2;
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

    fn is_lost(&mut self) -> bool {
        self.rng.f64() < self.workload.loss()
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
    workload: Workload,
    rng: Rng,
}

impl<T> Wires<T> {
    pub fn new(workload: Workload) -> Self {
        Self {
            now: Duration::ZERO,
            to_client: Vec::new(),
            to_server: Vec::new(),
            bytes_to_clients: 0,
            workload,
            rng: Rng::with_seed(SEED),
        }
    }

    pub fn add_client(&mut self) {
        for ways in [&mut self.to_client, &mut self.to_server] {
            ways.push(Way {
                workload: self.workload,
                rng: self.rng.fork(),
                packets: BTreeMap::new(),
                sent: 0,
                last_reliable: Duration::ZERO,
            });
        }
    }

    /// Starts a tick, and returns its time.
    pub fn advance(&mut self) -> Duration {
        self.now += FRAME;
        self.now
    }
}
