//! One client's machine, from connection to connection.

use std::net::SocketAddr;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::ClientId;

use super::Run;
use super::faults::Faults;
use super::login::Identity;
use super::sessions::JoinProgress;
use crate::breach::{Checked, uphold};
use crate::features::Feature;
use crate::game::callback_log::{self, Callback};
use crate::game::maps::{self, LoadingFrames, STREAMED};
use crate::game::mode::SLOW_LOGIN;
use crate::model::arena::ArenaWatch;
use crate::model::client::{ClientModel, Streaming};
use crate::model::rules::Audience;
use crate::random::{self, one_of};
use crate::tally::Event;

const MAX_MACHINES: usize = 5;

pub(super) struct ClientMachine {
    /// The id and the number of the sign that it had in the last frame.
    pub(super) sign: Option<(NetId, u32)>,
    pub(super) client: ClientId,
    pub(super) address: SocketAddr,
    /// Whether it connects with the conditions of a replay, and so has no player.
    pub(super) is_bystander: bool,
    is_spectator: bool,
    /// The connection that its present world came from, once it has been welcomed.
    pub(super) connection: Option<ConnectionId>,
    pub(super) faults: Faults,
    pub(super) identity: Identity,
    pub(super) session_join: Option<JoinProgress>,
    pub(super) has_left: bool,
    pub(super) was_kicked: bool,
    pub(super) has_met_hard_travel: bool,
    pub(super) arena: ArenaWatch,
    /// The connection and the visit that the effects in `arena` are of.
    pub(super) arena_stay: (Option<ConnectionId>, Option<NetId>),
    reason: Option<DisconnectReason>,
}

impl Run {
    pub(super) fn add_machine(&mut self, rng: &mut Rng) {
        if self.machines.len() == MAX_MACHINES {
            return;
        }
        let link = random::link(rng, self.setup.features);
        let options = one_of(rng, ["", "", "name=Ann", SLOW_LOGIN, "spectate"]);
        let options = if self.has(Feature::Framework) { options } else { "" };
        let is_bystander = rng.u8(..6) == 0 && self.has(Feature::Replays);
        let searches = rng.bool() && !is_bystander && self.has(Feature::Sessions);
        let client = match (is_bystander, searches) {
            (true, _) => self.sim.connect_replay(link),
            (_, true) => self.sim.open("/", link),
            _ if options.is_empty() && self.machines.len() % 2 == 1 => {
                self.tally.count(Event::EarlierBuild);
                self.sim.connect_with(self.setup.earlier_game(), link)
            }
            _ => self.sim.connect_with_options(options, link),
        };
        let loading_frames = one_of(rng, [0, 0, 3, 25]);
        self.sim.client(client).insert_resource(LoadingFrames(loading_frames));
        let address = ([192, 0, 2, self.machines.len() as u8], 50_000).into();
        self.sim.set_address(client, address);
        self.machines.push(ClientMachine {
            sign: None,
            client,
            address,
            is_bystander,
            is_spectator: options == "spectate",
            connection: None,
            faults: Faults::default(),
            identity: Identity::Unknown,
            session_join: searches.then(|| JoinProgress::new(&self.sim.sessions(client))),
            has_left: false,
            was_kicked: false,
            has_met_hard_travel: false,
            arena: ArenaWatch::default(),
            arena_stay: (None, None),
            reason: None,
        });
        self.log(format!(
            "{client:?} comes (bystander: {is_bystander}, searches: {searches}, options: {options:?}, \
             loads in {loading_frames} frames) over {link:?}"
        ));
    }

    /// A machine's connection, if neither end has closed it.
    pub(super) fn open_connection(&self, machine: &ClientMachine) -> Option<ConnectionId> {
        machine.connection.filter(|connection| !self.client_models[connection].is_over)
    }

    /// The connection that a client's world came from. A client without a map may have none yet.
    fn connection_of(&self, client: ClientId) -> Option<ConnectionId> {
        let world = self.sim.client_ref(client);
        let is_welcome = world.map_name().is_some() || world.destination().is_some();
        (is_welcome && !world.is_server()).then(|| self.sim.connection(client))
    }

    /// Checks a client's last frame.
    pub(super) fn check_machine(&mut self, index: usize) -> Checked {
        self.check_disconnect(index)?;
        let client = self.machines[index].client;
        let current = self.connection_of(self.machines[index].client);
        let machine = &mut self.machines[index];
        let callbacks = callback_log::take(self.sim.client(client));
        machine.faults.count_down(&mut self.sim, client);
        let previous = std::mem::replace(&mut machine.connection, current);
        for entry in &callbacks {
            if let &Callback::Stepped { runner, input } = entry {
                self.inputs.predict(runner, input);
            }
        }
        if let Some(connection) = previous.or(current) {
            let model = self.client_models.entry(connection).or_insert_with(|| {
                let audience =
                    if machine.is_bystander { Audience::Bystander } else { Audience::Players };
                let mut model = ClientModel::new(audience(connection));
                model.expect_built(&self.built);
                model
            });
            model.is_over |= machine.reason.is_some() || current != Some(connection);
            model.check_callbacks(&callbacks, &self.server_model, &mut self.tally)?;

            let world = self.sim.client_ref(client);
            if current != Some(connection) {
                return model.check_gone(world);
            }
            let is_here =
                self.server_model.map.is_some() && maps::visit(world) == self.server_model.map;
            if is_here && !world.is_level_loaded(STREAMED) {
                model.streaming = Streaming::No;
            } else if is_here && model.streaming == Streaming::No {
                model.streaming = match self.server_model.has_unloaded {
                    true => Streaming::Unsure,
                    false => Streaming::Told(self.call_count),
                };
                self.tally.count(Event::LevelStreamed);
            }
            model.check_copies(world, &self.server_model, &mut self.tally)?;
        }
        self.advance_session_join(index)?;
        self.check_identity(index)
    }

    fn check_disconnect(&mut self, index: usize) -> Checked {
        let machine = &mut self.machines[index];
        let reason = self.sim.disconnect_reason(machine.client);
        let earlier = std::mem::replace(&mut machine.reason, reason);
        if earlier == machine.reason {
            return Ok(());
        }
        let Some(reason) = &machine.reason else { return Ok(()) };
        let has_cause = match reason {
            DisconnectReason::Left => machine.has_left,
            DisconnectReason::Kicked(_) => machine.was_kicked,
            DisconnectReason::Full => self.setup.max_players.is_some() || machine.is_spectator,
            DisconnectReason::TimedOut => {
                machine.faults.explain_time_out(machine.has_met_hard_travel || earlier.is_some())
            }
            _ => false,
        };
        uphold!(Connection, has_cause, "it is disconnected without cause: {reason}");
        self.tally.add(Event::TimeOut, *reason == DisconnectReason::TimedOut);
        self.tally.add(Event::FullServer, *reason == DisconnectReason::Full);
        self.transcript.push(format!("{:.2?}: ({:?}: {reason})", self.sim.now(), machine.client));
        Ok(())
    }
}
