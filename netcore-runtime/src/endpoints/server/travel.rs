//! A server's travel: it tells its clients, waits for their answers, and changes maps.

use std::time::Duration;

use super::Server;
use crate::endpoints::protocol::{Control, TravelEvent, TravelStage};
use crate::replication::Outlet;
use crate::world::{Destination, DisconnectReason, Recipients};

/// How long the old map runs on for clients that have not answered.
const NOTICE_WITHIN: Duration = Duration::from_secs(4);

impl Server {
    /// Drops every client, and starts a map afresh.
    pub fn browse(&mut self, now: Duration, to: Destination, outlet: &mut dyn Outlet) {
        self.send(now, outlet);
        for remote in self.remotes.values_mut() {
            remote.end(DisconnectReason::ServerShutdown(String::new()));
        }
        self.change_map(now, to, false);
    }

    pub(super) fn advance_travel(&mut self, now: Duration) {
        let host = &mut self.host;
        // An order that is given while a map loads waits for it to start.
        if !matches!(host.travel_stage, TravelStage::Loading(_))
            && let Some((to, is_seamless)) = host.world.instance_mut().take_server_travel()
        {
            host.world.instance_mut().set_destination(Some(to.map.clone()));
            let was_seamless = match host.travel_stage {
                TravelStage::Leaving { is_seamless, .. } => Some(is_seamless),
                _ => None,
            };
            host.travel_stage.advance(TravelEvent::Ordered { to, is_seamless });
            if was_seamless != Some(is_seamless) && host.map_state.is_open() {
                host.setup.framework.leaving_map(&mut host.world, is_seamless);
            }
        }
        match &self.host.travel_stage {
            TravelStage::Loading(_) => self.host.load(),
            TravelStage::Leaving { to, is_seamless, deadline: Some(deadline) }
                if now >= *deadline || self.remotes.values().all(|remote| remote.is_ready()) =>
            {
                self.warn_of_silent_clients();
                self.change_map(now, to.clone(), *is_seamless);
            }
            _ => {}
        }
    }

    fn warn_of_silent_clients(&self) {
        let silent = self.remotes.values().filter(|it| it.peer().is_some() && !it.is_ready());
        if let count @ 1.. = silent.count() {
            tracing::warn!(
                "the map is left although {count} of its clients did not answer in {NOTICE_WITHIN:?}, \
                 so their last reliable calls may be lost, in both directions"
            );
        }
    }

    fn change_map(&mut self, now: Duration, to: Destination, is_seamless: bool) {
        self.host.world.warn_of_calls_behind_travel();
        self.end_kicked();
        for remote in self.remotes.values_mut() {
            if let Err(reason) = remote.check_map(&to.map) {
                remote.end(reason);
            }
        }
        self.close_ended(now);
        for remote in self.remotes.values_mut() {
            remote.withdraw_applications(&mut self.host);
        }
        if is_seamless {
            let host = &mut self.host;
            host.map_state.leave_seamlessly(&host.setup, &mut host.world, &[]);
            host.world.player_list_mut().start_travelling();
            host.has_travellers = true;
        } else {
            self.host.travel_stage.advance(TravelEvent::MapEnds);
            for remote in self.remotes.values_mut().filter(|remote| remote.has_players()) {
                remote.end(DisconnectReason::Travelling);
            }
            self.close_ended(now);
            self.host.map_state.leave(&self.host.setup, &mut self.host.world);
        }
        for (id, remote) in &mut self.remotes {
            let _span = id.span();
            remote.leave_map(&mut self.host, &to.map, is_seamless, now);
        }
        let host = &mut self.host;
        host.prepare_map(to);
        if is_seamless {
            host.map_state.start_transition(&host.setup, &mut host.world);
        } else {
            host.load();
        }
    }

    /// Keeps the reliable calls for clients that are still loading. They would otherwise go to
    /// nobody.
    pub(super) fn hold_calls_for_travellers(&mut self) {
        self.host.has_travellers =
            self.remotes.values().any(|it| it.has_players() && it.peer().is_none());
        let world = &self.host.world;
        let limit = self.host.setup.limits.reliable_queue_bytes;
        let outbox = &*world.outbox();
        for call in outbox.calls.iter().filter(|call| call.reliable) {
            if let Recipients::Client(id) = call.recipients
                && let Some(remote) = self.remotes.get_mut(&id).filter(|it| it.peer().is_none())
                && let Err(reason) = remote.travel.held.hold(call, world.schema(), outbox, limit)
            {
                remote.end(reason);
            }
        }
    }

    /// Sends the notices of travel. Call it after a send, so that each comes behind the calls that
    /// were made before it.
    pub(super) fn send_travel_notices(&mut self, now: Duration) {
        for (id, travel) in self.host.world.instance_mut().take_client_travel_orders() {
            if let Some(remote) = self.remotes.get_mut(&id) {
                remote.client_travel_order(travel);
            }
        }
        if let TravelStage::Leaving { to, .. } = &self.host.travel_stage {
            for remote in self.remotes.values_mut().filter(|remote| remote.peer().is_some()) {
                if let Err(reason) = remote.check_map(&to.map) {
                    remote.end(reason);
                } else if remote.travel.notice.give() {
                    remote.connection.mark_channels();
                    Control::Leaving { map: to.map.clone() }.send(&mut remote.connection);
                }
            }
            self.host
                .travel_stage
                .advance(TravelEvent::ClientsTold { deadline: now + NOTICE_WITHIN });
        }
        if std::mem::take(&mut self.host.has_carried_copies) {
            for remote in self.remotes.values_mut() {
                remote.disown_absent_copies(&mut self.host);
            }
        }
    }
}
