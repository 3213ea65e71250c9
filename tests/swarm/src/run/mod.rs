//! The game of random moves: a server, its clients and the model, stepped together one frame at a
//! time. Each file adds methods to [`Run`].
//!
//! - `setup` decides the game before its first frame, and `calm` ends it.
//! - `moves` picks each move. `orders`, `calls`, `effects`, `players`, `faults` and `arena_moves` carry
//!   moves out.
//! - `machine` checks a client after each frame.
//! - `arena`, `kites`, `login`, `prediction`, `replay`, `saves`, `sessions`, `sign`, `streaming` and
//!   `travel` each cover one feature.

mod arena;
mod arena_moves;
mod calls;
mod calm;
mod effects;
mod faults;
mod kites;
mod login;
mod machine;
mod moves;
mod orders;
mod players;
mod prediction;
mod replay;
mod saves;
mod sessions;
mod setup;
mod sign;
mod streaming;
mod travel;

use std::collections::BTreeMap;
use std::time::Duration;

use fastrand::Rng;
use netcore::ConnectionStats;
use netcore::prelude::*;
use netcore::session::Sessions;
use netcore::sim::Sim;
use netcore::snapshot::SpreadSnapshot;

use self::arena::Arena;
use self::kites::Kites;
use self::machine::ClientMachine;
use self::replay::ActiveRecording;
use self::setup::Setup;
use self::travel::TravelOrder;
use crate::breach::Checked;
use crate::features::{Feature, Features};
use crate::game::callback_log::{self, Callback};
use crate::game::maps::{self, LoadingFrames};
use crate::model::calls::Call;
use crate::model::client::ClientModel;
use crate::model::entitlement::ServerSend;
use crate::model::inputs::Inputs;
use crate::model::server::ServerModel;
use crate::model::views::Replica;
use crate::tally::{Event, Tally};

pub(crate) struct Run {
    setup: Setup,
    sim: Sim,
    server_model: ServerModel,
    machines: Vec<ClientMachine>,
    /// The model of each connection that has been welcomed.
    client_models: BTreeMap<ConnectionId, ClientModel>,
    /// The server's calls since the last send.
    calls: Vec<Call>,
    call_count: u32,
    inputs: Inputs,
    arena: Arena,
    kites: Kites,
    /// The level actors of every map so far, as they were built.
    built: Vec<(NetId, Replica)>,
    travel_order: Option<TravelOrder>,
    travels: u32,
    recorder: Option<ActiveRecording>,
    spread: Option<SpreadSnapshot>,
    /// The server's sessions, if it is listed.
    hosting: Option<Sessions>,
    /// What has been done, for the report of a failure.
    pub(crate) transcript: Vec<String>,
    pub(crate) tally: Tally,
}

impl Run {
    pub(crate) fn new(rng: &mut Rng) -> Self {
        let setup = Setup::random(rng);
        let start = if setup.is_listening { Sim::listen } else { Sim::dedicated };
        let mut run = Self {
            sim: start(setup.game(), rng.u64(..)),
            server_model: ServerModel::default(),
            machines: Vec::new(),
            client_models: BTreeMap::new(),
            calls: Vec::new(),
            call_count: 0,
            inputs: Inputs::default(),
            arena: Arena::default(),
            kites: Kites::default(),
            built: Vec::new(),
            travel_order: None,
            travels: 0,
            recorder: None,
            spread: None,
            hosting: None,
            transcript: vec![setup.to_string()],
            tally: Tally::default(),
            setup,
        };
        run.tally.count(Event::Game);
        run.tally.add(Event::FullGame, run.setup.features == Features::ALL);
        run.tally.add(Event::ListenGame, run.setup.is_listening);
        run.sim.server().insert_resource(LoadingFrames(run.setup.loading_frames));
        run.enter_map().expect("the first map's ids are all new");
        run.host_session();
        // The other games start theirs later, in the midst of things.
        if rng.u8(..4) > 0 {
            run.start_recording();
        }
        for _ in 0..rng.u8(1..4) {
            run.add_machine(&mut rng.fork());
        }
        run
    }

    fn has(&self, feature: Feature) -> bool {
        self.setup.features.has(feature)
    }

    /// Adds a line to the report of a failure.
    fn log(&mut self, what: String) {
        self.transcript.push(format!("{:.2?}: {what}", self.next_send()));
    }

    fn next_send(&self) -> Duration {
        self.sim.now() + Sim::FRAME
    }

    /// Runs a frame on every machine, and checks all that must hold after each.
    pub(crate) fn step(&mut self) -> Checked {
        self.tally.count(Event::Frame);
        self.server_model.refresh(self.sim.server_ref());
        self.step_spread_snapshot()?;
        // The game's hooks read the model, so it is lent to the server for the frame.
        self.sim.server().insert_resource(std::mem::take(&mut self.server_model));
        self.note_kite_owners();
        self.sim.step();
        self.server_model = self.sim.server().remove_resource().expect("resources outlive maps");

        let now = self.sim.now();
        self.check_server().map_err(|it| it.context(format_args!("the server, at {now:.2?}")))?;
        for index in 0..self.machines.len() {
            let client = self.machines[index].client;
            self.check_machine(index)
                .and_then(|()| self.check_sign(index))
                .map_err(|it| it.context(format_args!("{client:?}, at {now:.2?}")))?;
        }
        self.check_runner_floors().map_err(|it| it.context(format_args!("at {now:.2?}")))?;
        self.check_kites().map_err(|it| it.context(format_args!("at {now:.2?}")))?;
        if self.has(Feature::Rollback) {
            self.check_arena().map_err(|it| it.context(format_args!("at {now:.2?}")))?;
        }
        self.calls.clear();
        self.server_model.end_send();
        Ok(())
    }

    fn check_server(&mut self) -> Checked {
        let map = maps::visit(self.sim.server_ref());
        // A server that leaves its map completes its kicks first, so the model must be read again.
        self.server_model.changes.is_read_at_send &=
            map == self.server_model.map || self.server_model.map.is_none();
        if !self.server_model.changes.is_read_at_send {
            self.server_model.refresh(self.sim.server_ref());
        }
        if map != self.server_model.map {
            self.change_map()?;
        }
        self.note_level_loaded_again()?;
        self.excuse_calls_without_right();
        for entry in callback_log::take(self.sim.server()) {
            match entry {
                Callback::Ran(ran) => self.check_server_call(&ran)?,
                Callback::RunnerBegan(runner) => {
                    self.inputs.begin(runner, self.sim.now() - Sim::FRAME)
                }
                Callback::Stepped { runner, input } => {
                    self.tally.add(Event::InputRun, input != 0);
                    self.inputs.confirm(runner, input, self.sim.now())?;
                }
                _ => {}
            }
        }
        self.record_send();
        if self.server_model.changes.was_level_unloaded {
            for model in self.client_models.values_mut() {
                model.doubt_level(&self.server_model);
            }
        }
        self.check_roster()
    }

    fn record_send(&mut self) {
        let server_model = &self.server_model;
        let tally = &mut self.tally;
        let stats = self.sim.stats();
        let now = self.sim.now();
        let grace = self.setup.grace;
        let send = ServerSend { server_model, calls: &self.calls, now, grace };
        for (&connection, model) in &mut self.client_models {
            let stats = stats.connection(connection);
            let players = model.rules(server_model).players().count();
            // A client that is kicked still gets this send.
            let is_last = server_model.changes.is_read_at_send && model.is_playing && players > 0;
            if stats.is_none() && !is_last {
                model.miss(send);
                continue;
            }
            tally.add(Event::Join, model.arrived_at.is_none());
            tally.add(Event::HeldCall, model.held.len() as u64);
            tally.add(Event::GuestFrame, players > 1);
            model.record(send);
            if let Some(&ConnectionStats { actors_dormant, saturation, .. }) = stats {
                tally.add(Event::DormantFrame, actors_dormant > 0);
                tally.add(Event::SaturatedFrame, saturation > 0.5);
            }
        }
        if let Some(recorder) = self.recorder.as_mut().filter(|_| server_model.map.is_some()) {
            recorder.model.record(send);
        }
    }
}
