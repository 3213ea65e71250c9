//! The calls that a game makes on its sessions.
//!
//! A call locks the backend first, which puts calls in one order. The holder is never locked while
//! the backend runs, as a reply locks it too, and may be sent at once.

mod following;
mod invites;

use std::fmt;
use std::sync::{Arc, Mutex};

use fastrand::Rng;
use netcore_runtime::endpoints::Setup;
use netcore_runtime::url::Url;

use super::held::{Deferred, Generation, HeldSession, Joined, SessionHolder};
use super::hosted::{GameBuild, Hosted, SessionChange};
use super::pending::lock;
use super::status::InstanceStatus;
use super::text::clean_name;
use super::{
    FoundSession, Invite, JoinCode, JoinRequest, Listing, Pending, Reply, Search, SessionBackend,
    SessionError, SessionId, SessionSettings, SessionState,
};
use crate::game::Game;

/// One machine's sessions on one backend. It holds at most one session, as its host or as a member.
///
/// Clones share everything, and work from any thread. No call blocks: each gives a [`Pending`].
/// Give it to an instance with [`set_sessions`](crate::GameInstance::set_sessions); without one it
/// can only find and join. The [module](super) has an example.
#[derive(Clone)]
pub struct Sessions(Arc<Shared>);

struct Shared {
    title: GameBuild,
    backend: Mutex<Box<dyn SessionBackend>>,
    holder: Arc<Mutex<SessionHolder>>,
    /// A simulation's invites come from its seed.
    seeded: Option<Mutex<Rng>>,
}

impl Sessions {
    /// Sessions of this game, by its name and version.
    pub fn new(game: &Game, backend: impl SessionBackend) -> Self {
        Self::with_seed(&game.setup, Box::new(backend), None)
    }

    pub(crate) fn with_seed(
        game: &Setup,
        backend: Box<dyn SessionBackend>,
        seed: Option<u64>,
    ) -> Self {
        let title = GameBuild {
            game: clean_name(&game.name),
            build_id: clean_name(&game.version),
            accepted: game.accepted.iter().map(|older| clean_name(&older.version)).collect(),
        };
        let backend = Mutex::new(backend);
        let seeded = seed.map(Rng::with_seed).map(Mutex::new);
        Self(Arc::new(Shared { title, backend, holder: Arc::default(), seeded }))
    }

    /// Hosts a session on the instance's server, and drops the one that was held. From this call on
    /// the server admits only those whom the session does, unless it fails.
    ///
    /// If the instance is no server yet, the call waits two frames before it fails. So game code
    /// can make it right after a `browse` with `?listen`.
    pub fn create(&self, settings: SessionSettings) -> Pending<SessionId> {
        let mut backend = lock(&self.0.backend);
        let (pending, reply) = Pending::new();
        if lock(&self.0.holder).status.is_final_for_create() {
            self.host(&mut **backend, settings, reply);
        } else {
            self.0.hold(&mut **backend, HeldSession::Nothing);
            lock(&self.0.holder).deferred = Some(Deferred { settings, reply, has_waited: false });
        }
        pending
    }

    fn host(
        &self,
        backend: &mut dyn SessionBackend,
        settings: SessionSettings,
        done: Reply<SessionId>,
    ) {
        let hosted = match &lock(&self.0.holder).status {
            InstanceStatus::Serving(served) => {
                Hosted::new(self.0.title.clone(), settings, served.clone())
            }
            _ => Err(SessionError::NotServer),
        };
        let hosted = match hosted {
            Ok(hosted) => Box::new(hosted),
            Err(error) => return done.send(Err(error)),
        };
        let listing = hosted.listing.clone();
        let players = hosted.players().collect::<Vec<_>>();
        let turn = self.0.hold(backend, HeldSession::Hosted(hosted));
        let reply = self.settling(turn, done, |held, id: SessionId| {
            if let HeldSession::Hosted(hosted) = held {
                hosted.id = Some(id.clone());
            }
            Ok(id)
        });
        backend.create(&listing, reply);
        if self.is_host() {
            for player in players {
                backend.register_player(&player, &listing, Reply::ignored());
            }
        }
    }

    /// Finds sessions, and puts the lowest ping first.
    pub fn find(&self, search: Search) -> Pending<Vec<FoundSession>> {
        if let Err(error) = search.check() {
            return Pending::ready(Err(error));
        }
        let search = search.made_by(&self.0.title.game, &self.0.title.build_id);
        let (pending, done) = Pending::new();
        let asked = search.clone();
        let reply = Reply::new(move |found: Result<Vec<FoundSession>, _>| {
            done.send(found.map(|mut found| {
                found.retain(|found| search.matches(found.listing()));
                found.sort_by_key(|found| (found.ping().is_none(), found.ping()));
                found.truncate(search.max_results());
                found
            }));
        });
        lock(&self.0.backend).find(&asked, reply);
        pending
    }

    /// Joins a session that a search found, and drops the one that was held. The result is the URL to
    /// travel to, with the server's key.
    pub fn join(&self, session: &FoundSession) -> Pending<Url> {
        self.enter(session.id().clone(), None)
    }

    /// As [`join`](Self::join), by an invite. The URL carries it to the server.
    pub fn accept(&self, invite: &Invite) -> Pending<Url> {
        self.enter(invite.session.clone(), Some(invite.clone()))
    }

    /// As [`accept`](Self::accept), by the code that the host has from
    /// [`create_join_code`](Self::create_join_code). It drops the session that was held at once, even
    /// if the code is wrong.
    ///
    /// A bad code gives [`SessionError::WrongCode`] or [`SessionError::ExpiredCode`], and too many of
    /// those [`SessionError::Limit`]. A service that is down gives [`SessionError::Unreachable`].
    pub fn join_by_code(&self, code: JoinCode) -> Pending<Url> {
        let mut backend = lock(&self.0.backend);
        let turn = self.0.hold(&mut **backend, HeldSession::Joining);
        let (pending, done) = Pending::new();
        let game = self.0.title.game.clone();
        let reply = self.settling(turn, done, move |held, (invite, listing): (Invite, Listing)| {
            // Games may share a service, and a slip of the finger may hit another's code.
            if listing.game() != game {
                return Err(SessionError::WrongCode);
            }
            let request = JoinRequest { session: invite.session.clone(), has_invite: true };
            request.check(&listing)?;
            hold_joined(held, request.session, listing, Some(&invite))
        });
        backend.join_by_code(code, reply);
        pending
    }

    fn enter(&self, id: SessionId, invite: Option<Invite>) -> Pending<Url> {
        let request = JoinRequest { session: id.clone(), has_invite: invite.is_some() };
        let mut backend = lock(&self.0.backend);
        let turn = self.0.hold(&mut **backend, HeldSession::Joining);
        let (pending, done) = Pending::new();
        let reply = self.settling(turn, done, move |held, listing: Listing| {
            hold_joined(held, id, listing, invite.as_ref())
        });
        backend.join(&request, reply);
        pending
    }

    /// Ends the hosted session, or leaves the joined one. Nobody is disconnected, and the server no
    /// longer asks for invites. With no session, it succeeds.
    pub fn destroy(&self) -> Pending<()> {
        let mut backend = lock(&self.0.backend);
        if !lock(&self.0.holder).replace(HeldSession::Nothing) {
            return Pending::ready(Ok(()));
        }
        let (pending, reply) = Pending::new();
        backend.destroy(reply);
        pending
    }

    /// Replaces the hosted session's settings. Players who no longer fit stay.
    pub fn update(&self, settings: SessionSettings) -> Pending<()> {
        self.change(|hosted| hosted.update(settings))
    }

    /// Marks the match as in progress. A game with a mode need not call it.
    pub fn start(&self) -> Pending<()> {
        self.change(|hosted| hosted.set_state(SessionState::InProgress))
    }

    /// Marks the match as over. A game with a mode need not call it.
    pub fn end(&self) -> Pending<()> {
        self.change(|hosted| hosted.set_state(SessionState::Ended))
    }

    /// Gives a slot, a private one first, to a player who does not log in, such as a bot. Those who
    /// log in are registered by themselves.
    pub fn register_player(&self, name: &str) -> Pending<()> {
        self.change(|hosted| hosted.register(name))
    }

    /// Frees the slot that [`register_player`](Self::register_player) gave to this name, if any.
    pub fn unregister_player(&self, name: &str) -> Pending<()> {
        self.change(|hosted| hosted.unregister(name))
    }

    /// The session that is held, once its `create` or `join` has succeeded.
    pub fn id(&self) -> Option<SessionId> {
        match &lock(&self.0.holder).held {
            HeldSession::Hosted(hosted) => hosted.id.clone(),
            HeldSession::Joined(joined) => Some(joined.id.clone()),
            HeldSession::Nothing | HeldSession::Joining => None,
        }
    }

    /// Whether a session is hosted here.
    pub fn is_host(&self) -> bool {
        lock(&self.0.holder).hosted().is_ok()
    }

    /// The hosted session as it is, or the joined one as it was on joining.
    pub fn listing(&self) -> Option<Listing> {
        match &lock(&self.0.holder).held {
            HeldSession::Hosted(hosted) => Some(hosted.listing.clone()),
            HeldSession::Joined(joined) => Some(joined.listing.clone()),
            HeldSession::Nothing | HeldSession::Joining => None,
        }
    }

    /// The hosted session's settings, to change and give to [`update`](Self::update).
    pub fn settings(&self) -> Option<SessionSettings> {
        lock(&self.0.holder).hosted().ok().map(|hosted| hosted.settings().clone())
    }

    fn change(
        &self,
        change: impl FnOnce(&mut Hosted) -> Result<SessionChange, SessionError>,
    ) -> Pending<()> {
        let mut backend = lock(&self.0.backend);
        let changed = (lock(&self.0.holder).hosted())
            .and_then(|hosted| Ok((change(hosted)?, hosted.listing.clone())));
        let (pending, reply) = Pending::new();
        match changed {
            Ok((changes, listing)) => changes.tell(&mut **backend, &listing, reply),
            Err(error) => reply.send(Err(error)),
        }
        pending
    }

    /// The reply to a call whose answer decides what is held.
    fn settling<T, U: 'static>(
        &self,
        turn: Generation,
        done: Reply<U>,
        keep: impl FnOnce(&mut HeldSession, T) -> Result<U, SessionError> + Send + 'static,
    ) -> Reply<T> {
        let holder = self.0.holder.clone();
        Reply::new(move |answer| {
            let result = lock(&holder).settle(turn, answer, keep);
            done.send(result);
        })
    }
}

/// Holds a session as its member, and returns the URL to travel to.
fn hold_joined(
    held: &mut HeldSession,
    id: SessionId,
    listing: Listing,
    invite: Option<&Invite>,
) -> Result<Url, SessionError> {
    let url = listing.url().cloned().ok_or(SessionError::NoUrl)?;
    let url = match invite {
        Some(invite) => invite.carried_by(url)?,
        None => url,
    };
    *held = HeldSession::Joined(Joined { id, listing, has_travelled: false });
    Ok(url)
}

impl Shared {
    /// Drops the session that is held, for `next`.
    fn hold(&self, backend: &mut dyn SessionBackend, next: HeldSession) -> Generation {
        let mut holder = lock(&self.holder);
        let held_one = holder.replace(next);
        let turn = holder.turn;
        drop(holder);
        if held_one {
            backend.destroy(Reply::ignored());
        }
        turn
    }
}

impl Drop for Shared {
    fn drop(&mut self) {
        self.hold(&mut **lock(&self.backend), HeldSession::Nothing);
    }
}

impl fmt::Debug for Sessions {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Sessions")
            .field("game", &self.0.title.game)
            .field("id", &self.id())
            .finish_non_exhaustive()
    }
}
