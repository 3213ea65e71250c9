//! A game whose load a test sets, for the tests of rate control.

use std::time::Duration;

use fastrand::Rng;
use netcore::ConnectionStats;
use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

pub(crate) const BUDGET: u32 = 100_000;

/// It changes in every frame, which takes about 11 bytes.
#[derive(Replicate, Default)]
pub(crate) struct Mover {
    #[replicated]
    noise: u64,
    #[replicated]
    written_at_ms: u32,
}

impl Actor for Mover {}

#[derive(Replicate, Default)]
pub(crate) struct Blob {
    #[replicated]
    pub(crate) bytes: Vec<u8>,
}

impl Actor for Blob {}

/// The target of calls in both directions.
#[derive(Replicate, Default)]
pub(crate) struct Inbox {
    pub(crate) blips: u32,
    pub(crate) bytes: usize,
    /// When each page that has run was made.
    pub(crate) pages: Vec<u32>,
}

impl Actor for Inbox {}

#[rpcs]
impl Inbox {
    #[rpc(client)]
    pub(crate) fn blip(&mut self) {
        self.blips += 1;
    }

    #[rpc(server)]
    pub(crate) fn blip_back(&mut self, _padding: Vec<u8>) {
        self.blips += 1;
    }

    #[rpc(client, reliable)]
    pub(crate) fn download(&mut self, bytes: Vec<u8>) {
        self.bytes += bytes.len();
    }

    #[rpc(server, reliable)]
    pub(crate) fn upload(&mut self, bytes: Vec<u8>) {
        self.bytes += bytes.len();
    }

    #[rpc(client, reliable)]
    pub(crate) fn page(&mut self, frame: u32) {
        self.pages.push(frame);
    }
}

pub(crate) fn ms(millis: u64) -> Duration {
    Duration::from_millis(millis)
}

pub(crate) fn path(latency_ms: u64) -> Link {
    Link::perfect().latency(ms(latency_ms))
}

/// A server, and one client that has joined and owns an inbox.
pub(crate) struct Workload {
    pub(crate) sim: Sim,
    pub(crate) client: ClientId,
    pub(crate) inbox: NetRef<Inbox>,
    /// The length of a step.
    pub(crate) frame: Duration,
    movers: Vec<NetRef<Mover>>,
    rng: Rng,
}

impl Workload {
    pub(crate) fn new(budget: Option<u32>, link: Link, seed: u64) -> Self {
        let game = Game::new("workload").actor::<Mover>().actor::<Blob>().actor::<Inbox>();
        let mut sim = Sim::dedicated(game.bandwidth(budget), seed);
        let client = sim.connect(link);
        sim.settle();
        let spawn = Spawn::new().owner(sim.controller(client));
        let inbox = sim.server().spawn_with(Inbox::default(), spawn);
        sim.settle();
        let rng = Rng::with_seed(seed);
        Self { sim, client, inbox, frame: Sim::FRAME, movers: Vec::new(), rng }
    }

    pub(crate) fn add_movers(&mut self, count: usize) {
        let world = self.sim.server();
        self.movers.extend((0..count).map(|_| world.spawn(Mover::default())));
    }

    pub(crate) fn add_blob(&mut self, bytes: usize) -> NetRef<Blob> {
        self.sim.server().spawn(Blob { bytes: vec![1; bytes] })
    }

    pub(crate) fn set_link(&mut self, link: Link) {
        self.sim.set_link(self.client, link);
    }

    /// Steps for `duration`, and calls `each_frame` before each step.
    pub(crate) fn run(&mut self, duration: Duration, mut each_frame: impl FnMut(&mut Self)) {
        let end = self.sim.now() + duration;
        while self.sim.now() < end {
            let now_ms = self.sim.now().as_millis() as u32;
            for (_, mut mover) in self.sim.server().iter_mut::<Mover>() {
                mover.noise = self.rng.u64(..);
                mover.written_at_ms = now_ms;
            }
            each_frame(self);
            self.sim.step_by(self.frame);
        }
    }

    /// Runs for `duration`, and returns the server's lowest rate.
    pub(crate) fn lowest_rate(&mut self, duration: Duration) -> u32 {
        let mut lowest = u32::MAX;
        self.run(duration, |load| lowest = lowest.min(load.stats().bandwidth.unwrap()));
        lowest
    }

    pub(crate) fn stats(&self) -> ConnectionStats {
        self.sim.stats().connections.remove(0)
    }

    pub(crate) fn bytes_sent(&self) -> u64 {
        self.sim.bytes_to(self.client)
    }

    pub(crate) fn clients_inbox(&self) -> &Inbox {
        self.sim.client_ref(self.client).get(self.inbox).unwrap()
    }

    pub(crate) fn servers_inbox(&self) -> &Inbox {
        self.sim.server_ref().get(self.inbox).unwrap()
    }

    /// The age of the client's oldest mover. One that it lacks is as old as the game.
    pub(crate) fn staleness(&self) -> Duration {
        let world = self.sim.client_ref(self.client);
        let written = self.movers.iter().map(|&id| world.get(id).map_or(0, |it| it.written_at_ms));
        self.sim.now() - ms(written.min().unwrap().into())
    }
}
