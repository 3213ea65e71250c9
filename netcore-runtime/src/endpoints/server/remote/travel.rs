//! Takes one connection from map to map.

use std::time::Duration;

use super::RemoteClient;
use crate::connection::{Connection, Epoch};
use crate::endpoints::protocol::{Control, HeldCalls, ServerEvent, ServerStage, TravelNotice};
use crate::endpoints::server::host::Host;
use crate::wire::NetId;
use crate::world::{DisconnectReason, Travel};

#[derive(Default)]
pub(crate) struct RemoteTravel {
    pub(crate) notice: TravelNotice,
    pub(crate) held: HeldCalls,
    /// The copies that the client may have kept, and may not have heard of in this map.
    pub(super) carried: Vec<NetId>,
    /// By how many epochs the client may be behind.
    epochs_ahead: u8,
    /// An order to leave that the end of its epoch could cut off.
    client_travel_order: Option<Travel>,
}

impl RemoteTravel {
    /// Notes when the client has reached the present epoch.
    pub(super) fn on_datagram(&mut self, datagram: &[u8], connection: &Connection) {
        if self.epochs_ahead > 0 && Epoch::of(datagram) == Some(connection.epoch) {
            self.epochs_ahead = 0;
        }
    }
}

impl RemoteClient {
    /// Whether the server need not wait for this client before it leaves the map.
    pub(crate) fn is_ready(&self) -> bool {
        if let Some(peer) = self.peer() {
            self.travel.notice == TravelNotice::Answered && peer.has_run_marked(&self.connection)
        } else {
            self.travel.epochs_ahead == 0
        }
    }

    pub(crate) fn client_travel_order(&mut self, travel: Travel) {
        self.send_client_travel(travel.clone());
        self.travel.client_travel_order = Some(travel);
    }

    fn send_client_travel(&mut self, Travel { url, is_relative, comes_back, .. }: Travel) {
        Control::ClientTravel { url, is_relative, comes_back }.send(&mut self.connection);
    }

    /// Moves the connection to the next epoch, and names the next map to the client. Call it when
    /// only the carried actors are left, and before the replicator is replaced.
    pub(crate) fn leave_map(
        &mut self,
        host: &mut Host,
        to: &str,
        is_seamless: bool,
        now: Duration,
    ) {
        let world = &host.world;
        let travel = &mut self.travel;
        travel.held.discard(world);
        let was_playing = match &self.stage {
            ServerStage::Playing(peer) => {
                let has = |&actor: &_| host.replicator.client_has(world, peer, actor);
                let copies = world.store().living_actors().filter(has);
                travel.carried.extend(copies.map(|actor| world.store()[actor].id));
                true
            }
            ServerStage::Loading => false,
            // It has been told nothing of the map.
            _ => return,
        };
        if travel.epochs_ahead == Epoch::MAX_LEAD {
            self.stage.advance(ServerEvent::MapLeft);
            return self.end(DisconnectReason::TimedOut);
        }
        travel.carried.retain(|&actor| world.contains(actor));
        travel.carried.sort_unstable();
        travel.carried.dedup();
        let is_carried =
            is_seamless && (was_playing || self.has_players() || !self.travel.carried.is_empty());
        let carried = is_carried.then(|| self.travel.carried.clone());

        let epoch = self.connection.epoch.next();
        let fresh = Connection::new(now, host.setup.bandwidth);
        self.connection = fresh.inheriting_from(&mut self.connection, epoch);
        self.stage.advance(ServerEvent::MapLeft);
        let travel = &mut self.travel;
        travel.notice = TravelNotice::NotGiven;
        travel.epochs_ahead += 1;
        Control::NextMap { map: to.to_owned(), carried }.send(&mut self.connection);
        if let Some(order) = travel.client_travel_order.take() {
            self.send_client_travel(order);
        }
    }

    /// Tells the client to drop the carried copies that the new map has not sent, as no removal
    /// would ever name them. The client keeps any of them that has arrived all the same. Call it after a send.
    pub(crate) fn disown_absent_copies(&mut self, host: &mut Host) {
        let ServerStage::Playing(peer) = &self.stage else { return };
        let is_absent = |id: &mut NetId| {
            let actor = host.world.store().find(*id);
            actor.is_none_or(|actor| {
                !host.replicator.client_has(&host.world, peer, actor)
                    || host.replicator.is_frozen_unheard(peer, actor)
            })
        };
        let actors: Vec<NetId> = self.travel.carried.extract_if(.., is_absent).collect();
        if !actors.is_empty() {
            Control::Gone { actors }.send(&mut self.connection);
        }
        host.has_carried_copies |= !self.travel.carried.is_empty();
    }
}
