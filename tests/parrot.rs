//! A client with an inspector, which the server can make roll back. The test targets `inspector` and
//! `chromium` share it.

use std::net::SocketAddr;
use std::time::Duration;

use netcore::prelude::*;
use netcore::sim::{ClientId, Link, Sim};

use crate::village::inspector;

/// An actor that every client predicts.
#[derive(Replicate, Default)]
pub struct Parrot {
    /// Text that a player could have chosen.
    #[replicated(predicted)]
    pub phrase: String,
}

impl Actor for Parrot {
    fn settings() -> ActorSettings {
        ActorSettings::new().always_relevant().predicted_by(PredictedBy::Everyone)
    }
}

/// A server with one parrot, and its client.
pub struct Aviary {
    /// Both machines.
    pub sim: Sim,
    /// The machine that has the inspector.
    pub client: ClientId,
    /// Where the inspector listens.
    pub address: SocketAddr,
    /// The one actor.
    pub parrot: NetRef<Parrot>,
}

impl Aviary {
    /// Starts the server, joins the client over this link, and runs until it predicts the parrot.
    pub fn new(link: Link) -> Self {
        let game = Game::new("aviary").actor::<Parrot>().simulate(|_| {});
        let mut sim = Sim::dedicated(game, 1);
        let parrot = sim.server().spawn(Parrot::default());
        let client = sim.connect(link);
        let inspector = inspector();
        let address = inspector.local_addr();
        sim.set_client_inspector(client, inspector);
        sim.settle();
        sim.run_for(Duration::from_secs(3));
        Self { sim, client, address, parrot }
    }

    /// Changes the phrase on the server, and runs until the inspector has sampled the rollback.
    pub fn teach(&mut self, phrase: &str) {
        self.sim.server().get_mut(self.parrot).unwrap().phrase = phrase.into();
        self.sim.run_for(Duration::from_secs(2));
    }
}
