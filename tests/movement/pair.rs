//! A server and a client whose `dt` a test chooses, which `Sim` does not allow.

use std::collections::VecDeque;
use std::sync::{Arc, Mutex};

use netcore::prelude::*;
use netcore::sim::Sim;
use netcore::transport::{PeerId, Transport, TransportEvent};

const PEER: PeerId = PeerId::new(0);

/// The datagrams of each frame that is on its way.
type Frames = Arc<Mutex<VecDeque<Vec<Vec<u8>>>>>;

struct Pipe {
    sending: Vec<Vec<u8>>,
    outbox: Frames,
    inbox: Frames,
    is_new: bool,
}

impl Transport for Pipe {
    fn receive(&mut self, handle: &mut dyn FnMut(TransportEvent<'_>)) {
        if std::mem::take(&mut self.is_new) {
            handle(TransportEvent::Connected(PEER));
        }
        let frame = self.inbox.lock().unwrap().pop_front().unwrap_or_default();
        for datagram in frame.iter() {
            handle(TransportEvent::Datagram(PEER, datagram));
        }
    }

    fn room(&self, _: PeerId) -> usize {
        64
    }

    fn send(&mut self, _: PeerId, datagram: &[u8]) {
        self.sending.push(datagram.to_vec());
    }

    fn flush(&mut self) {
        self.outbox.lock().unwrap().push_back(std::mem::take(&mut self.sending));
    }

    fn close(&mut self, _: PeerId, _: &[u8]) {}
}

pub(crate) struct Pair {
    pub(crate) server: GameInstance,
    pub(crate) client: GameInstance,
    ways: [Frames; 2],
    /// The chance that a frame's datagrams are lost.
    pub(crate) loss: f64,
    /// Decides which frames are lost.
    pub(crate) rng: fastrand::Rng,
}

impl Pair {
    /// Joins over a link that takes so many `frames` each way.
    pub(crate) fn joined(game: Game, frames: usize) -> Self {
        let [up, down] = [(); 2].map(|()| Frames::new(Mutex::new(vec![Vec::new(); frames].into())));
        let pipe = |outbox, inbox| Pipe { sending: Vec::new(), outbox, inbox, is_new: true };
        let server =
            GameInstance::dedicated_over(game.clone(), pipe(down.clone(), up.clone())).unwrap();
        let client = GameInstance::connect_over(game, pipe(up.clone(), down.clone()));
        let rng = fastrand::Rng::with_seed(0);
        let mut pair = Self { server, client, ways: [down, up], loss: 0.0, rng };
        pair.run(120, 1.0, 1.0);
        assert!(pair.client.is_connected());
        pair
    }

    /// Runs frames of `Sim`'s length, with each machine's `dt` scaled.
    pub(crate) fn run(&mut self, frames: usize, server_pace: f64, client_pace: f64) {
        for _ in 0..frames {
            let machines = [(&mut self.server, server_pace), (&mut self.client, client_pace)];
            for ((machine, pace), way) in machines.into_iter().zip(&self.ways) {
                // Rate limits go by the connection's clock, which these frames would outrun.
                machine.advance_clock(Sim::FRAME);
                machine.tick(Sim::FRAME.mul_f64(pace));
                if self.rng.f64() < self.loss {
                    way.lock().unwrap().back_mut().unwrap().clear();
                }
            }
        }
    }
}
