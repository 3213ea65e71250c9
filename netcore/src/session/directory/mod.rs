//! The client of a session directory.

mod http;
mod ping;
pub(crate) mod probe;
pub mod protocol;
mod publisher;

use std::time::Duration;

use self::http::DirectoryEndpoint;
use self::publisher::Publisher;
use super::jobs::BlockingJobs;
use super::{
    FoundSession, Invite, JoinCode, JoinRequest, Listing, Reply, Search, SessionBackend,
    SessionError, SessionId,
};

/// The backend for play across the internet: a client of the service that `netcore directory` runs.
/// Needs the feature `directory`.
///
/// A host sends heartbeats from a thread of its own, so its listing comes back after an outage or a
/// restart of the service. Dropping the backend waits up to a second for a listing that is being
/// withdrawn.
///
/// ```
/// use netcore::prelude::*;
/// use netcore::session::{Directory, Sessions};
///
/// let sessions = Sessions::new(&Game::new("heroes"), Directory::new("http://127.0.0.1:7780")?);
/// # Ok::<(), netcore::session::SessionError>(())
/// ```
#[derive(Debug)]
pub struct Directory {
    endpoint: DirectoryEndpoint,
    ping_wait: Duration,
    jobs: BlockingJobs,
    /// Started by the first `create`.
    publisher: Option<Publisher>,
}

impl Directory {
    /// The directory at an `http://` or `https://` URL, which may have a path.
    ///
    /// # Errors
    /// If the URL is no such thing.
    pub fn new(url: &str) -> Result<Self, SessionError> {
        Ok(Self {
            endpoint: DirectoryEndpoint::new(url)?,
            ping_wait: Duration::from_millis(600),
            jobs: BlockingJobs::default(),
            publisher: None,
        })
    }

    /// How long a request may take: 5 s by default, and a minute at most.
    #[must_use]
    pub fn timeout(mut self, timeout: Duration) -> Self {
        self.endpoint.timeout = timeout.min(Duration::from_secs(60));
        self
    }

    /// How long a search waits for the hosts that it pings: 600 ms by default, and a minute at most.
    /// With zero it pings none, and so shows the player's address to none.
    #[must_use]
    pub fn ping_timeout(mut self, timeout: Duration) -> Self {
        self.ping_wait = timeout.min(Duration::from_secs(60));
        self
    }

    /// Trusts the certificates in this PEM text, in place of the public authorities.
    ///
    /// # Errors
    /// If it has no certificate.
    pub fn root_certificates(mut self, pem: &[u8]) -> Result<Self, SessionError> {
        self.endpoint.trust(pem)?;
        Ok(self)
    }
}

impl SessionBackend for Directory {
    fn create(&mut self, listing: &Listing, reply: Reply<SessionId>) {
        let publisher = self.publisher.take().map_or_else(|| Publisher::start(&self.endpoint), Ok);
        match publisher {
            Ok(publisher) => self.publisher.insert(publisher).create(listing, reply),
            Err(error) => reply.send(Err(error)),
        }
    }

    fn update(&mut self, listing: &Listing, reply: Reply<()>) {
        match &self.publisher {
            Some(publisher) => publisher.update(listing, reply),
            None => reply.send(Err(SessionError::NoSession)),
        }
    }

    fn destroy(&mut self, reply: Reply<()>) {
        match &self.publisher {
            Some(publisher) => publisher.withdraw(reply),
            None => reply.send(Ok(())),
        }
    }

    fn find(&mut self, search: &Search, reply: Reply<Vec<FoundSession>>) {
        let endpoint = self.endpoint.clone();
        let search = search.clone();
        let wait = self.ping_wait;
        self.jobs.run(reply, move || {
            let mut entries = endpoint.search(&search)?;
            entries.truncate(search.max_results());
            let hosts: Vec<_> = entries.iter().map(|entry| ping::target(&entry.listing)).collect();
            let pings = ping::measure(&hosts, endpoint.reach(), wait)?;
            let found = entries.into_iter().zip(pings);
            Ok(found
                .map(|(entry, ping)| FoundSession::new(entry.id, entry.listing, ping))
                .collect())
        });
    }

    fn join(&mut self, request: &JoinRequest, reply: Reply<Listing>) {
        let endpoint = self.endpoint.clone();
        let request = request.clone();
        self.jobs.run(reply, move || {
            let listing = endpoint.get(request.session())?;
            request.check(&listing).map(|()| listing)
        });
    }

    fn create_join_code(&mut self, invite: &Invite, reply: Reply<JoinCode>) {
        match &self.publisher {
            Some(publisher) => publisher.create_join_code(invite, reply),
            None => reply.send(Err(SessionError::NoSession)),
        }
    }

    fn join_by_code(&mut self, code: JoinCode, reply: Reply<(Invite, Listing)>) {
        let endpoint = self.endpoint.clone();
        self.jobs.run(reply, move || endpoint.look_up(code));
    }
}
