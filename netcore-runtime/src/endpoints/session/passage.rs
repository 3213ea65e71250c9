//! Takes one connection from map to map.

use std::time::Duration;

use super::{Session, Stage};
use crate::connection::{Connection, Epoch};
use crate::endpoints::handshake::Control;
use crate::endpoints::held_calls::HeldCalls;
use crate::endpoints::host::Host;
use crate::wire::NetId;
use crate::world::{DisconnectReason, Travel};

#[derive(Default)]
pub(in crate::endpoints) struct Passage {
    /// It has been sent `Leaving` in this map, and has answered.
    pub(in crate::endpoints) is_told: bool,
    pub(super) is_ready: bool,
    pub(in crate::endpoints) held: HeldCalls,
    /// The copies that the client may have kept, and may not have heard of in this map.
    pub(super) carried: Vec<NetId>,
    /// By how many epochs the client may be behind.
    lead: u8,
    /// An order to leave that the end of its epoch could cut off.
    send_off: Option<Travel>,
}

impl Passage {
    pub(super) fn hear(&mut self, datagram: &[u8], connection: &Connection) {
        if self.lead > 0 && Epoch::of(datagram) == Some(connection.epoch) {
            self.lead = 0;
        }
    }
}

impl Session {
    /// Whether the server need not wait for this client before it leaves the map.
    pub(in crate::endpoints) fn is_ready(&self) -> bool {
        if self.peer().is_some() { self.passage.is_ready } else { self.passage.lead == 0 }
    }

    pub(in crate::endpoints) fn send_off(&mut self, travel: Travel) {
        Control::SendOff { url: travel.url.clone(), is_relative: travel.is_relative }
            .send(&mut self.connection);
        self.passage.send_off = Some(travel);
    }

    /// Call it when only the carried actors are left, and before the replicator is replaced.
    pub(in crate::endpoints) fn leave_map(
        &mut self,
        host: &mut Host,
        to: &str,
        is_seamless: bool,
        now: Duration,
    ) {
        let world = &host.world;
        let passage = &mut self.passage;
        passage.held.discard(world);
        let was_playing = match &self.stage {
            Stage::Playing(peer) => {
                let has = |&actor: &_| host.replicator.client_has(world, peer, actor);
                let copies = world.store().living_actors().filter(has);
                passage.carried.extend(copies.map(|actor| world.store()[actor].id));
                true
            }
            Stage::Loading => false,
            // It has been told nothing of the map.
            _ => return,
        };
        if passage.lead == Epoch::MAX_LEAD {
            self.stage = Stage::Waiting;
            return self.end(DisconnectReason::TimedOut);
        }
        passage.carried.retain(|&actor| world.contains(actor));
        passage.carried.sort_unstable();
        passage.carried.dedup();
        let is_carried =
            is_seamless && (was_playing || self.has_players() || !self.passage.carried.is_empty());
        let carried = is_carried.then(|| self.passage.carried.clone());

        let epoch = self.connection.epoch.next();
        let fresh = Connection::new(now, host.setup.bandwidth);
        self.connection = fresh.inheriting_from(&mut self.connection, epoch);
        self.stage = Stage::Waiting;
        let passage = &mut self.passage;
        passage.is_told = false;
        passage.is_ready = false;
        passage.lead = passage.lead + 1;
        Control::Transit { map: to.to_owned(), carried }.send(&mut self.connection);
        if let Some(Travel { url, is_relative, .. }) = passage.send_off.take() {
            Control::SendOff { url, is_relative }.send(&mut self.connection);
        }
    }

    /// Follows a send. No removal would ever name a copy that this map has not sent.
    pub(in crate::endpoints) fn disown_absent_copies(&mut self, host: &mut Host) {
        let Stage::Playing(peer) = &self.stage else { return };
        let is_absent = |id: &mut NetId| {
            let actor = host.world.store().find(*id);
            !actor.is_some_and(|actor| host.replicator.client_has(&host.world, peer, actor))
        };
        let actors: Vec<NetId> = self.passage.carried.extract_if(.., is_absent).collect();
        if !actors.is_empty() {
            Control::Gone { actors }.send(&mut self.connection);
        }
        host.has_carried_copies |= !self.passage.carried.is_empty();
    }
}
