//! What a platform must do to carry sessions.

use netcore_runtime::world::ConnectionId;

use super::{FoundSession, Invite, JoinCode, Listing, Reply, Search, SessionError, SessionId};

/// A service that lists sessions: the LAN, a directory, or a platform's lobbies.
///
/// [`Sessions`](super::Sessions) keeps the rules and the state, and tells the backend what to
/// publish. A backend holds at most one session, and is told to `destroy` it before the next `create`
/// or `join`, even one that has no result yet. Calls must take effect in their order.
///
/// No method may block, or call its own `Sessions`. Each answers through its [`Reply`], at once or
/// later, and within a bounded time. A listing must vanish by itself when its host dies.
pub trait SessionBackend: Send + 'static {
    /// Publishes a new session, and names it.
    fn create(&mut self, listing: &Listing, reply: Reply<SessionId>);

    /// Replaces the hosted session's listing.
    fn update(&mut self, listing: &Listing, reply: Reply<()>);

    /// Withdraws the hosted session, or leaves the joined one.
    fn destroy(&mut self, reply: Reply<()>);

    /// Finds sessions. The caller filters, sorts and cuts the results again, so a backend may apply
    /// only what it can of the search.
    fn find(&mut self, search: &Search, reply: Reply<Vec<FoundSession>>);

    /// Joins a session, advertised or not, if its current listing passes [`JoinRequest::check`].
    /// The reply is that listing.
    fn join(&mut self, request: &JoinRequest, reply: Reply<Listing>);

    /// The match has started. By default, an [`update`](Self::update).
    fn start(&mut self, listing: &Listing, reply: Reply<()>) {
        self.update(listing, reply);
    }

    /// The match has ended. By default, an [`update`](Self::update).
    fn end(&mut self, listing: &Listing, reply: Reply<()>) {
        self.update(listing, reply);
    }

    /// A player has taken a slot. By default, an [`update`](Self::update).
    fn register_player(&mut self, _player: &SessionPlayer, listing: &Listing, reply: Reply<()>) {
        self.update(listing, reply);
    }

    /// A player has freed a slot. By default, an [`update`](Self::update).
    fn unregister_player(&mut self, _player: &SessionPlayer, listing: &Listing, reply: Reply<()>) {
        self.update(listing, reply);
    }

    /// Delivers an invite to the platform's user `to`. By default it does nothing, and the game
    /// passes the invite on by itself.
    fn invite(&mut self, _to: &str, _invite: &Invite, reply: Reply<()>) {
        reply.send(Ok(()));
    }

    /// Keeps an invite to the hosted session under a new join code, until the session ends or gets
    /// another. By default it fails with [`SessionError::NoJoinCodes`].
    fn create_join_code(&mut self, _invite: &Invite, reply: Reply<JoinCode>) {
        reply.send(Err(SessionError::NoJoinCodes));
    }

    /// Joins the session that has this code. The reply is the invite that is kept under it, and the
    /// current listing. Codes are short, so the service must limit wrong tries.
    fn join_by_code(&mut self, _code: JoinCode, reply: Reply<(Invite, Listing)>) {
        reply.send(Err(SessionError::NoJoinCodes));
    }

    /// Runs once in each frame of the instance that has these sessions: for a platform's callbacks.
    fn tick(&mut self) {}
}

/// A player who holds a slot.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash)]
#[non_exhaustive]
pub enum SessionPlayer {
    /// A player in the game.
    #[non_exhaustive]
    Playing {
        /// `None` for the host's own.
        connection: Option<ConnectionId>,
        /// Which of the players at that machine, from 0.
        local_index: u8,
    },
    /// One given to [`Sessions::register_player`](super::Sessions::register_player).
    Named(String),
}

/// A player's wish to join a session.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct JoinRequest {
    pub(super) session: SessionId,
    pub(super) has_invite: bool,
}

impl JoinRequest {
    /// The session to join.
    pub fn session(&self) -> &SessionId {
        &self.session
    }

    /// Whether the listing has a place for this player. The game server checks again at login, and
    /// only it can tell whether an invite is good.
    ///
    /// # Errors
    /// If the session is full, private, or closed during its match.
    pub fn check(&self, listing: &Listing) -> Result<(), SessionError> {
        listing.check_entry(self.has_invite)?;
        listing.check_room(self.has_invite)
    }
}
