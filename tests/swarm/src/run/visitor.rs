//! One client's machine, from connection to connection.

use std::net::SocketAddr;

use fastrand::Rng;
use netcore::prelude::*;
use netcore::sim::ClientId;

use super::Run;
use super::faults::Faults;
use super::login::Identity;
use super::sessions::Errand;
use crate::breach::{Checked, uphold};
use crate::chance::{self, one_of};
use crate::features::Feature;
use crate::game::diary::{self, Entry};
use crate::game::maps::{self, STREAMED, SlowDisk};
use crate::game::mode::SLOW_LOGIN;
use crate::model::rules::Audience;
use crate::model::witness::{Streaming, Witness};
use crate::tally::Event;

const MAX_VISITORS: usize = 5;

pub(super) struct Visitor {
    pub(super) client: ClientId,
    pub(super) address: SocketAddr,
    /// It meets the conditions of a replay, and has no player.
    pub(super) is_bystander: bool,
    is_spectator: bool,
    /// The one that its world is of, once it has been welcomed.
    pub(super) connection: Option<ConnectionId>,
    pub(super) faults: Faults,
    pub(super) identity: Identity,
    pub(super) errand: Option<Errand>,
    pub(super) has_left: bool,
    pub(super) was_kicked: bool,
    pub(super) has_met_hard_travel: bool,
    reason: Option<DisconnectReason>,
}

impl Run {
    pub(super) fn add_visitor(&mut self, rng: &mut Rng) {
        if self.visitors.len() == MAX_VISITORS {
            return;
        }
        let link = chance::link(rng, self.setup.features);
        let options = one_of(rng, ["", "", "name=Ann", SLOW_LOGIN, "spectate"]);
        let options = if self.has(Feature::Framework) { options } else { "" };
        let is_bystander = rng.u8(..6) == 0 && self.has(Feature::Replays);
        let searches = rng.bool() && !is_bystander && self.has(Feature::Sessions);
        let client = match (is_bystander, searches) {
            (true, _) => self.sim.connect_replay(link),
            (_, true) => self.sim.open("/", link),
            _ => self.sim.connect_with_options(options, link),
        };
        let loading_frames = one_of(rng, [0, 0, 3, 25]);
        self.sim.client(client).insert_resource(SlowDisk(loading_frames));
        let address = ([192, 0, 2, self.visitors.len() as u8], 50_000).into();
        self.sim.set_address(client, address);
        self.visitors.push(Visitor {
            client,
            address,
            is_bystander,
            is_spectator: options == "spectate",
            connection: None,
            faults: Faults::default(),
            identity: Identity::Unknown,
            errand: searches.then(|| Errand::new(&self.sim.sessions(client))),
            has_left: false,
            was_kicked: false,
            has_met_hard_travel: false,
            reason: None,
        });
        self.tell(format!(
            "{client:?} comes (bystander: {is_bystander}, searches: {searches}, options: {options:?}, \
             loads in {loading_frames} frames) over {link:?}"
        ));
    }

    /// A visitor's connection, if neither end has closed it.
    pub(super) fn open_connection(&self, visitor: &Visitor) -> Option<ConnectionId> {
        visitor.connection.filter(|connection| !self.witnesses[connection].is_over)
    }

    /// The connection that a client's world is of. One that has no map yet may have none.
    fn connection_of(&self, client: ClientId) -> Option<ConnectionId> {
        let world = self.sim.client_ref(client);
        let is_welcome = world.map_name().is_some() || world.destination().is_some();
        (is_welcome && !world.is_server()).then(|| self.sim.connection(client))
    }

    /// Checks a client's last frame.
    pub(super) fn follow_visitor(&mut self, index: usize) -> Checked {
        self.check_disconnect(index)?;
        let client = self.visitors[index].client;
        let now_on = self.connection_of(self.visitors[index].client);
        let visitor = &mut self.visitors[index];
        let diary = diary::take(self.sim.client(client));
        visitor.faults.wear_off(&mut self.sim, client);
        let was_on = std::mem::replace(&mut visitor.connection, now_on);
        for entry in &diary {
            if let &Entry::Stepped { runner, input } = entry {
                self.inputs.predict(runner, input);
            }
        }
        if let Some(connection) = was_on.or(now_on) {
            let witness = self.witnesses.entry(connection).or_insert_with(|| {
                let audience =
                    if visitor.is_bystander { Audience::Bystander } else { Audience::Players };
                let mut witness = Witness::new(audience(connection));
                witness.expect_built(&self.built);
                witness
            });
            witness.is_over |= visitor.reason.is_some() || now_on != Some(connection);
            witness.check_diary(&diary, &self.scene, &mut self.tally)?;

            let world = self.sim.client_ref(client);
            if now_on != Some(connection) {
                return witness.check_gone(world);
            }
            let is_here = self.scene.map.is_some() && maps::visit(world) == self.scene.map;
            if is_here && witness.streaming == Streaming::No && world.is_level_loaded(STREAMED) {
                witness.streaming = Streaming::Told(self.call_count);
                self.tally.count(Event::LevelStreamed);
            }
            witness.check_copies(world, &self.scene, &mut self.tally)?;
        }
        self.run_errand(index)?;
        self.check_identity(index)
    }

    fn check_disconnect(&mut self, index: usize) -> Checked {
        let visitor = &mut self.visitors[index];
        let reason = self.sim.disconnect_reason(visitor.client);
        let earlier = std::mem::replace(&mut visitor.reason, reason);
        if earlier == visitor.reason {
            return Ok(());
        }
        let Some(reason) = &visitor.reason else { return Ok(()) };
        let has_cause = match reason {
            DisconnectReason::Left => visitor.has_left,
            DisconnectReason::Kicked(_) => visitor.was_kicked,
            DisconnectReason::Full => self.setup.max_players.is_some() || visitor.is_spectator,
            DisconnectReason::TimedOut => {
                visitor.faults.explain_time_out(visitor.has_met_hard_travel || earlier.is_some())
            }
            _ => false,
        };
        uphold!(Connection, has_cause, "it is disconnected without cause: {reason}");
        self.tally.add(Event::TimeOut, *reason == DisconnectReason::TimedOut);
        self.tally.add(Event::FullServer, *reason == DisconnectReason::Full);
        self.story.push(format!("{:.2?}: ({:?}: {reason})", self.sim.now(), visitor.client));
        Ok(())
    }
}
