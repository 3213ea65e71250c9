//! The game as separate instances, joined by queues, where memory is measured: unlike the
//! simulator's, this server can be dropped on its own. It runs by the real clock.

use std::sync::atomic::{AtomicU64, Ordering};
use std::sync::{Arc, Mutex, MutexGuard};

use netcore::prelude::*;
use netcore::transport::{PeerId, Transport, TransportEvent};
use netcore_harness::{Cost, FRAME, Job, Library, Tally, Unit, Workload, Writes};

use super::entity::Lossless;
use super::scene::{Scene, game, view};
use crate::metronome::Metronome;

/// The datagrams for one machine. `None` announces a peer.
type Inbox = Vec<(PeerId, Option<Vec<u8>>)>;

const SERVER: PeerId = PeerId::new(0);

/// Machines are numbered from the server's 0.
#[derive(Default)]
struct Network {
    inboxes: Mutex<Vec<Inbox>>,
    bytes_from_server: AtomicU64,
}

impl Network {
    fn inboxes(&self) -> MutexGuard<'_, Vec<Inbox>> {
        self.inboxes.lock().expect("there is one thread")
    }

    fn add_machine(self: &Arc<Self>) -> Port {
        let mut inboxes = self.inboxes();
        let own = PeerId::new(inboxes.len() as u64);
        inboxes.push(Inbox::new());
        if own != SERVER {
            inboxes[own.get() as usize].push((SERVER, None));
            inboxes[SERVER.get() as usize].push((own, None));
        }
        Port { network: self.clone(), own }
    }
}

struct Port {
    network: Arc<Network>,
    own: PeerId,
}

impl Transport for Port {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        let inbox = std::mem::take(&mut self.network.inboxes()[self.own.get() as usize]);
        for (peer, datagram) in inbox {
            handle(match &datagram {
                Some(datagram) => TransportEvent::Datagram(peer, datagram),
                None => TransportEvent::Connected(peer),
            });
        }
    }

    fn room(&self, _: PeerId) -> usize {
        usize::MAX
    }

    fn send(&mut self, peer: PeerId, datagram: &[u8]) {
        if self.own == SERVER {
            self.network.bytes_from_server.fetch_add(datagram.len() as u64, Ordering::Relaxed);
        }
        self.network.inboxes()[peer.get() as usize].push((self.own, Some(datagram.to_vec())));
    }

    fn flush(&mut self) {}

    fn close(&mut self, _: PeerId, _: &[u8]) {}
}

/// For the workloads without loss and without calls.
pub(crate) struct Piped {
    pub(crate) server: GameInstance,
    clients: Vec<GameInstance>,
    network: Arc<Network>,
    workload: Workload,
    scene: Scene<Lossless>,
    metronome: Metronome,
}

impl Library for Piped {
    fn start(job: &Job) -> Self {
        let network = Arc::<Network>::default();
        Self {
            server: GameInstance::dedicated_over(game::<Lossless>(), network.add_machine())
                .expect("this build can host"),
            clients: Vec::new(),
            network,
            workload: job.workload,
            scene: Scene::default(),
            metronome: Metronome::start(),
        }
    }

    fn connect(&mut self) {
        let port = self.network.add_machine();
        self.clients.push(GameInstance::connect_over(game::<Lossless>(), port));
    }

    fn are_all_connected(&mut self) -> bool {
        self.clients.iter().all(GameInstance::is_connected)
    }

    fn spawn(&mut self, units: &[Unit]) {
        let own = |client: &GameInstance| client.world_ref().local_controller();
        let controllers: Vec<_> = self.clients.iter().filter_map(own).collect();
        self.scene.spawn(self.server.world(), self.workload, units, &controllers);
    }

    fn tick(&mut self, writes: &Writes, cost: &mut Cost) {
        self.metronome.wait();
        cost.server.add(|| {
            self.scene.write(self.server.world(), writes);
            self.server.tick(FRAME);
        });
        cost.clients.add(|| self.clients.iter_mut().for_each(|client| client.tick(FRAME)));
    }

    fn count(&mut self, client: usize) -> usize {
        self.clients[client].world_ref().iter::<Lossless>().count()
    }

    fn view(&mut self, client: usize) -> Vec<Unit> {
        view::<Lossless>(self.clients[client].world_ref())
    }

    fn calls(&mut self) -> Tally {
        Tally::default()
    }

    fn bytes_sent(&self) -> u64 {
        self.network.bytes_from_server.load(Ordering::Relaxed)
    }
}
