//! Lists the server, and has some players find it.

use netcore::Url;
use netcore::prelude::*;
use netcore::session::{FoundSession, Pending, Search, SessionError, SessionSettings, Sessions};

use super::Run;
use crate::breach::{Checked, Guarantee, uphold};
use crate::features::Feature;
use crate::tally::Event;

/// A player's way to the server.
pub(super) enum Errand {
    Finding(Pending<Vec<FoundSession>>),
    Joining(Pending<Url>),
}

impl Errand {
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

    pub(super) fn run_errand(&mut self, index: usize) -> Checked {
        let visitor = &mut self.visitors[index];
        let Some(errand) = &mut visitor.errand else { return Ok(()) };
        let sessions = self.sim.sessions(visitor.client);
        match errand {
            Errand::Finding(search) => {
                let found = search.try_take().transpose();
                match found.map_err(|error| Guarantee::Sessions.breach(error))?.as_deref() {
                    Some([session, ..]) => *errand = Errand::Joining(sessions.join(session)),
                    Some([]) => *errand = Errand::new(&sessions),
                    None => {}
                }
            }
            Errand::Joining(join) => {
                match join.try_take() {
                    Some(Ok(url)) => {
                        let travel = self.sim.client(visitor.client).client_travel(url);
                        travel.map_err(|error| Guarantee::Sessions.breach(error))?;
                        self.tally.count(Event::SessionJoin);
                    }
                    Some(Err(SessionError::Full)) if self.setup.max_players.is_some() => {}
                    Some(Err(error)) => return Err(Guarantee::Sessions.breach(error)),
                    None => return Ok(()),
                }
                visitor.errand = None;
            }
        }
        Ok(())
    }

    /// At rest, the listing has the server's map and players, and nobody who is out holds it.
    pub(super) fn check_session_at_rest(&self) -> Checked {
        let Some(hosting) = &self.hosting else { return Ok(()) };
        let listing = hosting.listing().ok_or(Guarantee::Sessions.breach("the session is gone"))?;
        let server = self.sim.server_ref();
        let players = server.controllers().into_iter().filter(|&it| !server.is_spectator(it));
        let real = (server.map_name(), players.count() as u32);
        let listed = (Some(listing.map()), listing.players());
        uphold!(Sessions, listed == real, "the listing has {listed:?}, not {real:?}");
        for visitor in self.visitors.iter().filter(|it| self.open_connection(it).is_none()) {
            let sessions = self.sim.client_ref(visitor.client).resource::<Sessions>();
            let is_out = sessions.is_none_or(|sessions| sessions.id().is_none());
            uphold!(
                Sessions,
                is_out,
                "{:?} has lost its server, but not its session",
                visitor.client
            );
        }
        Ok(())
    }
}
