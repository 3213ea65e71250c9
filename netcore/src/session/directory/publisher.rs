//! The thread that keeps a host's listing in the directory.
//!
//! Each request carries the whole listing, so changes that pile up cost one request, and a heartbeat
//! is all that it takes to be listed again.

use std::collections::VecDeque;
use std::fmt;
use std::sync::{Arc, Condvar, Mutex, MutexGuard, PoisonError};
use std::time::{Duration, Instant};

use super::http::DirectoryEndpoint;
use super::protocol::{Lease, id_of};
use crate::session::id::unguessable;
use crate::session::jobs::spawn;
use crate::session::pending::lock;
use crate::session::{Invite, JoinCode, Listing, Reply, SessionError, SessionId};

/// The least time between two requests for one listing.
const SHORTEST_GAP: Duration = Duration::from_millis(100);
/// The most, whatever the directory allows.
const LONGEST_GAP: Duration = Duration::from_secs(60);
const BEATS_PER_LEASE: u32 = 3;
const MAX_WAITING_CALLS: usize = 1024;
const LAST_WORD_WITHIN: Duration = Duration::from_secs(1);

pub(super) struct Publisher(Arc<PublisherQueue>);

#[derive(Default)]
struct PublisherQueue {
    work: Mutex<Work>,
    changed: Condvar,
}

#[derive(Default)]
struct Work {
    published: Option<Published>,
    /// Secrets. They go before a new listing, and only one that was sent comes here, so they are few.
    withdrawals: VecDeque<(String, Reply<()>)>,
    unfinished_withdrawals: usize,
    is_closed: bool,
}

struct Published {
    secret: String,
    listing: Listing,
    creation: Option<Reply<SessionId>>,
    updates: Vec<Reply<()>>,
    /// What its join code stands for. Each heartbeat has it, so the code outlasts a restart.
    invite: Option<Invite>,
    /// It replaces `invite` once the directory has given a code for it.
    new_code: Option<(Invite, Reply<JoinCode>)>,
    last_sent: Option<Instant>,
    heartbeat: Duration,
    has_changed: bool,
    is_failing: bool,
}

impl Publisher {
    pub(super) fn start(endpoint: &DirectoryEndpoint) -> Result<Self, SessionError> {
        let queue = Arc::<PublisherQueue>::default();
        let endpoint = endpoint.clone();
        let publisher = Self(queue.clone());
        spawn(move || queue.run(&endpoint))?;
        Ok(publisher)
    }

    pub(super) fn create(&self, listing: &Listing, reply: Reply<SessionId>) {
        let secret = listing.url().ok_or(SessionError::NoUrl);
        let secret = match secret.and_then(|_| Ok([unguessable()?, unguessable()?])) {
            Ok([high, low]) => format!("{high:032x}{low:032x}"),
            Err(error) => return reply.send(Err(error)),
        };
        lock(&self.0.work).published = Some(Published {
            secret,
            listing: listing.clone(),
            creation: Some(reply),
            updates: Vec::new(),
            invite: None,
            new_code: None,
            last_sent: None,
            heartbeat: SHORTEST_GAP,
            has_changed: false,
            is_failing: false,
        });
        self.0.changed.notify_all();
    }

    pub(super) fn update(&self, listing: &Listing, reply: Reply<()>) {
        let mut work = lock(&self.0.work);
        let Some(published) = &mut work.published else {
            return reply.send(Err(SessionError::NoSession));
        };
        published.listing.clone_from(listing);
        published.has_changed = true;
        if published.updates.len() >= MAX_WAITING_CALLS {
            reply.send(Err(SessionError::Limit(format!(
                "{MAX_WAITING_CALLS} changes wait for the directory; wait for their results"
            ))));
        } else if reply.is_awaited() {
            published.updates.push(reply);
        }
        self.0.changed.notify_all();
    }

    pub(super) fn create_join_code(&self, invite: &Invite, reply: Reply<JoinCode>) {
        let mut work = lock(&self.0.work);
        let Some(published) = &mut work.published else {
            return reply.send(Err(SessionError::NoSession));
        };
        published.has_changed = true;
        if let Some((_, overtaken)) = published.new_code.replace((invite.clone(), reply)) {
            overtaken.send(Err(SessionError::Superseded));
        }
        self.0.changed.notify_all();
    }

    pub(super) fn withdraw(&self, reply: Reply<()>) {
        let mut work = lock(&self.0.work);
        let Some(mut published) = work.published.take() else { return reply.send(Ok(())) };
        Callers::of(&mut published).answer(&published.secret, &Err(SessionError::Superseded));
        if published.last_sent.is_none() {
            return reply.send(Ok(()));
        }
        work.withdrawals.push_back((published.secret, reply));
        work.unfinished_withdrawals += 1;
        self.0.changed.notify_all();
    }
}

impl Drop for Publisher {
    /// The process may be about to end, and the thread with it.
    fn drop(&mut self) {
        let mut work = lock(&self.0.work);
        work.is_closed = true;
        self.0.changed.notify_all();
        let is_busy = |work: &mut Work| work.unfinished_withdrawals > 0;
        drop(self.0.changed.wait_timeout_while(work, LAST_WORD_WITHIN, is_busy));
    }
}

impl fmt::Debug for Publisher {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Publisher").finish_non_exhaustive()
    }
}

impl PublisherQueue {
    fn run(&self, endpoint: &DirectoryEndpoint) {
        loop {
            let mut work = lock(&self.work);
            if let Some((secret, reply)) = work.withdrawals.pop_front() {
                drop(work);
                let result = endpoint.delete(&secret);
                lock(&self.work).unfinished_withdrawals -= 1;
                self.changed.notify_all();
                reply.send(result);
            } else if work.is_closed {
                return;
            } else {
                match work.published.as_ref().map_or(LONGEST_GAP, Published::due_in) {
                    Duration::ZERO => self.publish(work, endpoint),
                    wait => drop(
                        self.changed
                            .wait_timeout(work, wait)
                            .unwrap_or_else(PoisonError::into_inner),
                    ),
                }
            }
        }
    }

    fn publish(&self, mut work: MutexGuard<'_, Work>, endpoint: &DirectoryEndpoint) {
        let Some(published) = &mut work.published else { return };
        published.last_sent = Some(Instant::now());
        published.has_changed = false;
        let secret = published.secret.clone();
        let listing = published.listing.clone();
        let callers = Callers::of(published);
        let new_invite = callers.new_code.as_ref().map(|(invite, _)| invite);
        let invite = new_invite.or(published.invite.as_ref()).cloned();
        drop(work);

        let lease = endpoint.put(&secret, &listing, invite.as_ref());

        let mut work = lock(&self.work);
        if let Some(published) = work.published.as_mut().filter(|now| now.secret == secret) {
            match &lease {
                Ok(lease) => {
                    let lasts = Duration::from_millis(lease.expires_in_ms);
                    published.heartbeat =
                        (lasts / BEATS_PER_LEASE).clamp(SHORTEST_GAP, LONGEST_GAP);
                    published.invite = invite.filter(|_| lease.code.is_some());
                }
                Err(_) if callers.creation.is_some() => {
                    Callers::of(published).answer(&secret, &lease);
                }
                Err(error) if !published.is_failing => {
                    tracing::warn!("the session's listing may lapse until this is over: {error}");
                }
                Err(_) => {}
            }
            published.is_failing = lease.is_err();
            work.published.take_if(|_| lease.is_err() && callers.creation.is_some());
        }
        drop(work);
        callers.answer(&secret, &lease);
    }
}

impl Published {
    fn due_in(&self) -> Duration {
        let gap = if self.has_changed { SHORTEST_GAP } else { self.heartbeat };
        self.last_sent.map_or(Duration::ZERO, |sent| gap.saturating_sub(sent.elapsed()))
    }
}

/// Those who wait for one request.
struct Callers {
    creation: Option<Reply<SessionId>>,
    updates: Vec<Reply<()>>,
    new_code: Option<(Invite, Reply<JoinCode>)>,
}

impl Callers {
    fn of(published: &mut Published) -> Self {
        Self {
            creation: published.creation.take(),
            updates: std::mem::take(&mut published.updates),
            new_code: published.new_code.take(),
        }
    }

    fn answer(self, secret: &str, lease: &Result<Lease, SessionError>) {
        if let Some(creation) = self.creation {
            creation.send(lease.clone().map(|_| id_of(secret)));
        }
        for update in self.updates {
            update.send(lease.clone().map(drop));
        }
        if let Some((_, reply)) = self.new_code {
            reply.send(lease.clone().and_then(|lease| lease.code.ok_or(SessionError::NoJoinCodes)));
        }
    }
}
