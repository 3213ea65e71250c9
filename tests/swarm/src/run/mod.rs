//! One game: a server, its clients and the model, moved on together one frame at a time.

mod calls;
mod calm;
mod effects;
mod faults;
mod login;
mod moves;
mod orders;
mod players;
mod prediction;
mod replay;
mod sessions;
mod setup;
mod travel;
mod visitor;

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use netcore::ConnectionStats;
use netcore::prelude::*;
use netcore::session::Sessions;
use netcore::sim::Sim;

use self::replay::Taping;
use self::setup::Setup;
use self::travel::Voyage;
use self::visitor::Visitor;
use crate::breach::Checked;
use crate::features::{Feature, Features};
use crate::game::diary::{self, Entry};
use crate::game::maps::{self, SlowDisk};
use crate::model::calls::Call;
use crate::model::entitlement::Sending;
use crate::model::inputs::Inputs;
use crate::model::scene::Scene;
use crate::model::views::Replica;
use crate::model::witness::Witness;
use crate::tally::{Event, Tally};

pub(crate) struct Run {
    setup: Setup,
    sim: Sim,
    scene: Scene,
    visitors: Vec<Visitor>,
    /// One for each connection that has been welcomed.
    witnesses: BTreeMap<ConnectionId, Witness>,
    /// The server's calls since the last send.
    calls: Vec<Call>,
    call_count: u32,
    inputs: Inputs,
    /// The level actors of every map so far, as they were built.
    built: Vec<(NetId, Replica)>,
    voyage: Option<Voyage>,
    travels: u32,
    taping: Option<Taping>,
    /// The server's sessions, if it is listed.
    hosting: Option<Sessions>,
    /// What has been done, for the report of a failure.
    pub(crate) story: Vec<String>,
    pub(crate) tally: Tally,
}

impl Run {
    pub(crate) fn new(rng: &mut Rng) -> Self {
        let setup = Setup::random(rng);
        let start = if setup.is_listening { Sim::listen } else { Sim::dedicated };
        let mut run = Self {
            sim: start(setup.game(), rng.u64(..)),
            scene: Scene::default(),
            visitors: Vec::new(),
            witnesses: BTreeMap::new(),
            calls: Vec::new(),
            call_count: 0,
            inputs: Inputs::default(),
            built: Vec::new(),
            voyage: None,
            travels: 0,
            taping: None,
            hosting: None,
            story: vec![setup.to_string()],
            tally: Tally::default(),
            setup,
        };
        run.tally.count(Event::Game);
        run.tally.add(Event::FullGame, run.setup.features == Features::ALL);
        run.tally.add(Event::ListenGame, run.setup.is_listening);
        run.sim.server().insert_resource(SlowDisk(run.setup.loading_frames));
        run.enter_map().expect("the first map's ids are all new");
        run.host_session();
        // The other games start theirs later, in the midst of things.
        if rng.u8(..4) > 0 {
            run.start_recording();
        }
        for _ in 0..rng.u8(1..4) {
            run.add_visitor(&mut rng.fork());
        }
        run
    }

    fn has(&self, feature: Feature) -> bool {
        self.setup.features.has(feature)
    }

    fn tell(&mut self, what: String) {
        self.story.push(format!("{:.2?}: {what}", self.next_send()));
    }

    fn next_send(&self) -> Duration {
        self.sim.now() + Sim::FRAME
    }

    /// Runs a frame on every machine, and checks all that must hold after each.
    pub(crate) fn step(&mut self) -> Checked {
        self.tally.count(Event::Frame);
        self.scene.refresh(self.sim.server_ref());
        // The game's hooks read it.
        self.sim.server().insert_resource(std::mem::take(&mut self.scene));
        self.sim.step();
        self.scene = self.sim.server().remove_resource().expect("resources outlive maps");

        let now = self.sim.now();
        self.follow_server().map_err(|it| it.of(format_args!("the server, at {now:.2?}")))?;
        for index in 0..self.visitors.len() {
            let client = self.visitors[index].client;
            self.follow_visitor(index)
                .map_err(|it| it.of(format_args!("{client:?}, at {now:.2?}")))?;
        }
        self.calls.clear();
        self.scene.end_send();
        Ok(())
    }

    fn follow_server(&mut self) -> Checked {
        let map = maps::visit(self.sim.server_ref());
        // A server that leaves its map ends its kicks first.
        self.scene.news.is_read_at_send &= map == self.scene.map || self.scene.map.is_none();
        if !self.scene.news.is_read_at_send {
            self.scene.refresh(self.sim.server_ref());
        }
        if map != self.scene.map {
            self.change_map()?;
        }
        self.excuse_calls_without_right();
        for entry in diary::take(self.sim.server()) {
            match entry {
                Entry::Ran(ran) => self.check_server_call(&ran)?,
                Entry::RunnerBegan(runner) => {
                    self.inputs.begin(runner, self.sim.now() - Sim::FRAME)
                }
                Entry::Stepped { runner, input } => {
                    self.tally.add(Event::InputRun, input != 0);
                    self.inputs.confirm(runner, input, self.sim.now())?;
                }
                _ => {}
            }
        }
        self.record_send();
        self.check_roster()
    }

    fn record_send(&mut self) {
        let scene = &self.scene;
        let tally = &mut self.tally;
        let stats = self.sim.stats();
        let now = self.sim.now();
        let grace = self.setup.grace;
        let sending = Sending { scene, calls: &self.calls, now, grace };
        for (&connection, witness) in &mut self.witnesses {
            let stats = stats.connection(connection);
            let seats = witness.onlooker(scene).players().count();
            // One who is kicked still gets this send.
            let is_last = scene.news.is_read_at_send && witness.is_playing && seats > 0;
            if stats.is_none() && !is_last {
                witness.miss(sending);
                continue;
            }
            tally.add(Event::Join, witness.arrived_at.is_none());
            tally.add(Event::HeldCall, witness.held.len() as u64);
            tally.add(Event::GuestFrame, seats > 1);
            witness.record(sending);
            if let Some(&ConnectionStats { actors_dormant, saturation, .. }) = stats {
                tally.add(Event::DormantFrame, actors_dormant > 0);
                tally.add(Event::SaturatedFrame, saturation > 0.5);
            }
        }
        if let Some(taping) = self.taping.as_mut().filter(|_| scene.map.is_some()) {
            taping.witness.record(sending);
        }
    }
}
