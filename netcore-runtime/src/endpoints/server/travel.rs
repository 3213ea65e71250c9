//! A server's travel: it tells its clients, waits for them to have heard, and changes maps.

use std::time::Duration;

use super::Server;
use crate::endpoints::handshake::Control;
use crate::endpoints::host::Progress;
use crate::replication::Outlet;
use crate::world::{Destination, DisconnectReason, Recipients};

/// How long the old map runs on for clients that have not answered.
const NOTICE_WITHIN: Duration = Duration::from_secs(4);

impl Server {
    /// Drops every client, and starts a map afresh.
    pub fn browse(&mut self, now: Duration, to: Destination, outlet: &mut dyn Outlet) {
        self.send(now, outlet);
        self.sessions
            .values_mut()
            .for_each(|session| session.end(DisconnectReason::ServerShutdown(String::new())));
        self.change_map(now, to, false);
    }

    pub(super) fn advance_travel(&mut self, now: Duration) {
        let host = &mut self.host;
        // An order that is given while a map loads waits for it to start.
        if !matches!(host.progress, Progress::Loading(_))
            && let Some((to, is_seamless)) = host.world.instance_mut().take_server_travel()
        {
            host.world.instance_mut().set_destination(Some(to.map.clone()));
            let (was_seamless, deadline) = match host.progress {
                Progress::Leaving { is_seamless, deadline, .. } => (Some(is_seamless), deadline),
                _ => (None, None),
            };
            host.progress = Progress::Leaving { to, is_seamless, deadline };
            if was_seamless != Some(is_seamless) && host.map_state.is_open() {
                host.setup.framework.leaving_map(&mut host.world, is_seamless);
            }
        }
        match &self.host.progress {
            Progress::Loading(_) => self.host.load(),
            Progress::Leaving { to, is_seamless, deadline: Some(deadline) }
                if now >= *deadline || self.sessions.values().all(|session| session.is_ready()) =>
            {
                self.warn_of_silent_clients();
                self.change_map(now, to.clone(), *is_seamless);
            }
            _ => {}
        }
    }

    fn warn_of_silent_clients(&self) {
        let silent = self.sessions.values().filter(|it| it.peer().is_some() && !it.is_ready());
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
        self.close_ended(now);
        for session in self.sessions.values_mut() {
            session.withdraw_applications(&mut self.host);
        }
        if is_seamless {
            let host = &mut self.host;
            host.map_state.leave_seamlessly(&host.setup, &mut host.world, &[]);
            host.world.player_list_mut().start_travelling();
            host.has_travellers = true;
        } else {
            self.host.progress = Progress::Ending;
            for session in self.sessions.values_mut().filter(|session| session.has_players()) {
                session.end(DisconnectReason::Travelling);
            }
            self.close_ended(now);
            self.host.map_state.leave(&self.host.setup, &mut self.host.world);
        }
        for session in self.sessions.values_mut() {
            session.leave_map(&mut self.host, &to.map, is_seamless, now);
        }
        let host = &mut self.host;
        host.head_for(to);
        if is_seamless {
            host.map_state.start_transition(&host.setup, &mut host.world);
        } else {
            host.load();
        }
    }

    /// The calls for a client that is still loading would otherwise go to nobody.
    pub(super) fn hold_calls_for_travellers(&mut self) {
        self.host.has_travellers =
            self.sessions.values().any(|it| it.has_players() && it.peer().is_none());
        let world = &self.host.world;
        let limit = self.host.setup.limits.reliable_queue_bytes;
        let outbox = &*world.outbox();
        for call in outbox.calls.iter().filter(|call| call.reliable) {
            if let Recipients::Client(id) = call.recipients
                && let Some(session) = self.sessions.get_mut(&id).filter(|it| it.peer().is_none())
                && let Err(reason) =
                    session.passage.held.hold(call, (world.schema(), outbox), limit)
            {
                session.end(reason);
            }
        }
    }

    /// Follows a send, so that each notice comes behind the calls that were made before it.
    pub(super) fn give_notices(&mut self, now: Duration) {
        for (id, travel) in self.host.world.instance_mut().take_send_offs() {
            if let Some(session) = self.sessions.get_mut(&id) {
                session.send_off(travel);
            }
        }
        if let Progress::Leaving { to, deadline, .. } = &mut self.host.progress {
            deadline.get_or_insert(now + NOTICE_WITHIN);
            for session in self.sessions.values_mut().filter(|session| session.peer().is_some()) {
                if !std::mem::replace(&mut session.passage.is_told, true) {
                    Control::Leaving { map: to.map.clone() }.send(&mut session.connection);
                }
            }
        }
        if std::mem::take(&mut self.host.has_carried_copies) {
            for session in self.sessions.values_mut() {
                session.disown_absent_copies(&mut self.host);
            }
        }
    }
}
