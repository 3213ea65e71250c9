//! A backend for tests: a service in memory, on virtual time.

use std::collections::{BTreeMap, VecDeque};
use std::fmt;
use std::net::Ipv4Addr;
use std::sync::{Arc, Mutex};
use std::time::Duration;

use super::pending::lock;
use super::{
    FoundSession, Invite, JoinCode, JoinRequest, Listing, Reply, Search, SessionBackend,
    SessionError, SessionId,
};

/// A session service in memory, whose time passes only in [`advance`](Self::advance). A
/// [`Sim`](crate::sim::Sim) has one, and advances it with each step.
///
/// Every answer takes [`LATENCY`](Self::LATENCY), which is also every result's ping. A listing
/// vanishes when its host has not ticked for [`EXPIRY`](Self::EXPIRY).
#[derive(Clone, Default)]
pub struct InMemory(Arc<Mutex<Service>>);

#[derive(Default)]
struct Service {
    now: Duration,
    is_down: bool,
    created: u128,
    /// Each with the time at which it was last heard of.
    listings: BTreeMap<SessionId, (Listing, Duration)>,
    /// Every join code that was made, with its invite until another code replaces it.
    codes: BTreeMap<JoinCode, Option<Invite>>,
    /// In the order in which they are due.
    answers: VecDeque<(Duration, Box<dyn FnOnce() + Send>)>,
}

impl InMemory {
    /// How long each answer takes.
    pub const LATENCY: Duration = Duration::from_millis(50);
    /// How long a listing outlives its host.
    pub const EXPIRY: Duration = Duration::from_secs(30);

    /// A service with no sessions.
    pub fn new() -> Self {
        Self::default()
    }

    /// One machine's backend on this service.
    pub fn backend(&self) -> impl SessionBackend + use<> {
        MemoryHost { service: self.clone(), hosted: None }
    }

    /// Lets time pass, and delivers the answers that are due.
    pub fn advance(&self, dt: Duration) {
        let mut service = lock(&self.0);
        service.now += dt;
        let now = service.now;
        service.listings.retain(|_, (_, heard)| now - *heard < Self::EXPIRY);
        let due = service.answers.partition_point(|(due, _)| *due <= now);
        let answers: Vec<_> = service.answers.drain(..due).collect();
        drop(service);
        for (_, answer) in answers {
            answer();
        }
    }

    /// While it is down, every call fails with [`SessionError::Unreachable`], and listings age.
    pub fn set_down(&self, is_down: bool) {
        lock(&self.0).is_down = is_down;
    }

    fn call<T: Send + 'static>(
        &self,
        reply: Reply<T>,
        serve: impl FnOnce(&mut Service) -> Result<T, SessionError>,
    ) {
        let mut service = lock(&self.0);
        let result = if service.is_down {
            Err(SessionError::Unreachable("the session service is down".into()))
        } else {
            serve(&mut service)
        };
        let due = service.now + Self::LATENCY;
        service.answers.push_back((due, Box::new(move || reply.send(result))));
    }
}

impl fmt::Debug for InMemory {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("InMemory").field("listings", &lock(&self.0).listings.len()).finish()
    }
}

struct MemoryHost {
    service: InMemory,
    hosted: Option<(SessionId, Listing)>,
}

/// All of a test's machines are this one.
fn reachable(listing: &Listing) -> Listing {
    match listing.ip() {
        Some(ip) if ip.is_unspecified() => listing.clone().at(Ipv4Addr::LOCALHOST.into()),
        _ => listing.clone(),
    }
}

impl SessionBackend for MemoryHost {
    fn create(&mut self, listing: &Listing, reply: Reply<SessionId>) {
        self.service.call(reply, |service| {
            listing.url().ok_or(SessionError::NoUrl)?;
            service.created += 1;
            let id = SessionId::from_bits(service.created);
            self.hosted = Some((id.clone(), reachable(listing)));
            Ok(id)
        });
        self.tick();
    }

    fn update(&mut self, listing: &Listing, reply: Reply<()>) {
        if let Some((_, hosted)) = &mut self.hosted {
            *hosted = reachable(listing);
        }
        self.service.call(reply, |_| self.hosted.as_ref().map(drop).ok_or(SessionError::NoSession));
        self.tick();
    }

    fn destroy(&mut self, reply: Reply<()>) {
        let Some((id, _)) = self.hosted.take() else { return reply.send(Ok(())) };
        self.service.call(reply, |service| {
            service.listings.remove(&id);
            Ok(())
        });
    }

    fn find(&mut self, search: &Search, reply: Reply<Vec<FoundSession>>) {
        self.service.call(reply, |service| {
            let matching =
                service.listings.iter().filter(|(_, (listing, _))| search.matches(listing));
            let found = matching.map(|(id, (listing, _))| {
                FoundSession::new(id.clone(), listing.clone(), Some(InMemory::LATENCY))
            });
            Ok(found.take(search.max_results()).collect())
        });
    }

    fn join(&mut self, request: &JoinRequest, reply: Reply<Listing>) {
        self.service.call(reply, |service| {
            let (listing, _) =
                service.listings.get(request.session()).ok_or(SessionError::NotFound)?;
            request.check(listing).map(|()| listing.clone())
        });
    }

    fn create_join_code(&mut self, invite: &Invite, reply: Reply<JoinCode>) {
        self.service.call(reply, |service| {
            for earlier in service.codes.values_mut() {
                earlier.take_if(|earlier| earlier.session() == invite.session());
            }
            let code = JoinCode::from_bits(service.codes.len() as u64 + 1);
            service.codes.insert(code, Some(invite.clone()));
            Ok(code)
        });
    }

    fn join_by_code(&mut self, code: JoinCode, reply: Reply<(Invite, Listing)>) {
        self.service.call(reply, |service| {
            let invite = service.codes.get(&code).ok_or(SessionError::WrongCode)?;
            let invite = invite.clone().ok_or(SessionError::ExpiredCode)?;
            let (listing, _) =
                service.listings.get(invite.session()).ok_or(SessionError::ExpiredCode)?;
            Ok((invite, listing.clone()))
        });
    }

    fn tick(&mut self) {
        let mut service = lock(&self.service.0);
        if let Some((id, listing)) = self.hosted.as_ref().filter(|_| !service.is_down) {
            let now = service.now;
            service.listings.insert(id.clone(), (listing.clone(), now));
        }
    }
}
