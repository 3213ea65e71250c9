//! Lists the server, and has some players find it.

use netcore::Url;
use netcore::prelude::*;
use netcore::session::{FoundSession, Pending, Search, SessionError, SessionSettings, Sessions};

use super::Run;
use crate::breach::{Checked, Guarantee, uphold};
use crate::features::Feature;
use crate::tally::Event;

/// How far a client is with finding and joining the server's session.
pub(super) enum JoinProgress {
    Finding(Pending<Vec<FoundSession>>),
    Joining(Pending<Url>),
}

impl JoinProgress {
    pub(super) fn new(sessions: &Sessions) -> Self {
        Self::Finding(sessions.find(Search::new()))
    }
}

impl Run {
    pub(super) fn host_session(&mut self) {
        if self.has(Feature::Sessions) {
            let sessions = self.sim.server_sessions();
            let settings = SessionSettings::new("swarm");
            drop(sessions.create(settings.public_slots(self.setup.max_players.unwrap_or(64))));
            self.hosting = Some(sessions);
        }
    }

    pub(super) fn advance_session_join(&mut self, index: usize) -> Checked {
        let machine = &mut self.machines[index];
        let Some(session_join) = &mut machine.session_join else { return Ok(()) };
        let sessions = self.sim.sessions(machine.client);
        match session_join {
            JoinProgress::Finding(search) => {
                let found = search.try_take().transpose();
                match found.map_err(|error| Guarantee::Sessions.breach(error))?.as_deref() {
                    Some([session, ..]) => {
                        *session_join = JoinProgress::Joining(sessions.join(session))
                    }
                    Some([]) => *session_join = JoinProgress::new(&sessions),
                    None => {}
                }
            }
            JoinProgress::Joining(join) => {
                match join.try_take() {
                    Some(Ok(url)) => {
                        let travel = self.sim.client(machine.client).client_travel(url);
                        travel.map_err(|error| Guarantee::Sessions.breach(error))?;
                        self.tally.count(Event::SessionJoin);
                    }
                    Some(Err(SessionError::Full)) if self.setup.max_players.is_some() => {}
                    Some(Err(error)) => return Err(Guarantee::Sessions.breach(error)),
                    None => return Ok(()),
                }
                machine.session_join = None;
            }
        }
        Ok(())
    }

    /// At rest, the listing has the server's map and players, and no disconnected client holds the
    /// session.
    pub(super) fn check_session_at_rest(&self) -> Checked {
        let Some(hosting) = &self.hosting else { return Ok(()) };
        let listing = hosting.listing().ok_or(Guarantee::Sessions.breach("the session is gone"))?;
        let server = self.sim.server_ref();
        let players = server.controllers().into_iter().filter(|&it| !server.is_spectator(it));
        let real = (server.map_name(), players.count() as u32);
        let listed = (Some(listing.map()), listing.players());
        uphold!(Sessions, listed == real, "the listing has {listed:?}, not {real:?}");
        for machine in self.machines.iter().filter(|it| self.open_connection(it).is_none()) {
            let sessions = self.sim.client_ref(machine.client).resource::<Sessions>();
            let is_out = sessions.is_none_or(|sessions| sessions.id().is_none());
            uphold!(
                Sessions,
                is_out,
                "{:?} has lost its server, but not its session",
                machine.client
            );
        }
        Ok(())
    }
}
