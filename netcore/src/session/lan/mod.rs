//! Discovery over UDP: searchers ask, and hosts answer.

mod asking;
mod networks;
pub(crate) mod packet;
mod responder;

use std::net::{Ipv4Addr, SocketAddr};
use std::time::Duration;

use self::asking::Area;
use self::responder::Responder;
use super::id::unguessable;
use super::jobs::BlockingJobs;
use super::{
    FoundSession, JoinRequest, Listing, Reply, Search, SessionBackend, SessionError, SessionId,
};

const MAX_PORTS: u16 = 64;

/// The backend for a local network. It needs no service: a search asks, and each host answers.
/// Needs the feature `lan`.
///
/// A host takes the first free port of a range, and a search asks them all, so several hosts can share
/// a machine. Hosts and searchers must agree on the range.
#[derive(Debug)]
pub struct Lan {
    area: Area,
    jobs: BlockingJobs,
    responder: Option<Responder>,
}

impl Lan {
    /// Where [`Lan::new`] asks: every machine on each of this one's networks, from port 14001 on.
    pub const BROADCAST: SocketAddr =
        SocketAddr::new(std::net::IpAddr::V4(Ipv4Addr::BROADCAST), 14001);

    /// Discovery by broadcast.
    pub fn new() -> Self {
        Self::at(Self::BROADCAST)
    }

    /// Discovery at one network's broadcast address, or at one machine, from this port on. With a
    /// loopback address, nothing leaves this machine, and a host answers no other.
    pub fn at(address: SocketAddr) -> Self {
        let area = Area { address, ports: 8, wait: Duration::from_millis(600) };
        Self { area, jobs: BlockingJobs::default(), responder: None }
    }

    /// The size of the range of ports, and so the most hosts on one machine: 8 by default.
    ///
    /// # Panics
    /// Unless it is from 1 to 64.
    #[must_use]
    #[track_caller]
    pub fn ports(mut self, count: u16) -> Self {
        assert!((1..=MAX_PORTS).contains(&count), "give from 1 to {MAX_PORTS} ports, not {count}");
        self.area.ports = count;
        self
    }

    /// How long a search or a join waits for answers: 600 ms by default, and a minute at most. It
    /// asks three times in that while.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.area.wait = timeout.min(Duration::from_secs(60));
        self
    }

    fn host(&mut self, listing: &Listing) -> Result<SessionId, SessionError> {
        listing.url().ok_or(SessionError::NoUrl)?;
        let id = SessionId::from_bits(unguessable()?);
        match &self.responder {
            Some(responder) if responder.resume(&id, listing) => {}
            _ => self.responder = Some(Responder::start(&self.area, &id, listing)?),
        }
        Ok(id)
    }
}

impl Default for Lan {
    fn default() -> Self {
        Self::new()
    }
}

impl SessionBackend for Lan {
    fn create(&mut self, listing: &Listing, reply: Reply<SessionId>) {
        reply.send(self.host(listing));
    }

    fn update(&mut self, listing: &Listing, reply: Reply<()>) {
        let is_hosting = self.responder.as_ref().is_some_and(|responder| responder.update(listing));
        reply.send(if is_hosting { Ok(()) } else { Err(SessionError::NoSession) });
    }

    fn destroy(&mut self, reply: Reply<()>) {
        if let Some(responder) = self.responder.as_ref() {
            responder.withdraw();
        }
        reply.send(Ok(()));
    }

    fn find(&mut self, search: &Search, reply: Reply<Vec<FoundSession>>) {
        let area = self.area;
        let search = search.clone();
        self.jobs.run(reply, move || {
            area.ask(None, search.max_results(), |listing| search.matches(listing))
        });
    }

    fn join(&mut self, request: &JoinRequest, reply: Reply<Listing>) {
        let area = self.area;
        let request = request.clone();
        self.jobs.run(reply, move || {
            let found = area.ask(Some(request.session()), 1, |_| true)?;
            let listing = found.first().ok_or(SessionError::NotFound)?.listing();
            request.check(listing).map(|()| listing.clone())
        });
    }
}
