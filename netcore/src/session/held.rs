//! Which session a machine holds, and when it lets go.

use super::hosted::Hosted;
use super::status::InstanceStatus;
use super::{Listing, Reply, SessionError, SessionId, SessionSettings};

#[derive(Default)]
pub(super) enum HeldSession {
    #[default]
    Nothing,
    Hosted(Box<Hosted>),
    Joining,
    Joined(Joined),
}

pub(super) struct Joined {
    pub(super) id: SessionId,
    pub(super) listing: Listing,
    /// Whether the instance has set out for the session's server.
    pub(super) has_travelled: bool,
}

/// Counts the sessions that were held, so that a late answer about an earlier one changes nothing.
#[derive(Clone, Copy, Default, PartialEq, Eq)]
pub(super) struct Generation(u64);

#[derive(Default)]
pub(super) struct SessionHolder {
    pub(super) status: InstanceStatus,
    pub(super) held: HeldSession,
    pub(super) turn: Generation,
    pub(super) deferred: Option<Deferred>,
}

/// A `create` on an instance that is no server, but may have been told to become one.
pub(super) struct Deferred {
    pub(super) settings: SessionSettings,
    pub(super) reply: Reply<SessionId>,
    /// Travel happens at the start of a frame, so the end of the present one is too early to tell.
    pub(super) has_waited: bool,
}

impl SessionHolder {
    /// Holds `next`, and says whether something was held before.
    pub(super) fn replace(&mut self, next: HeldSession) -> bool {
        self.turn.0 += 1;
        if let Some(Deferred { reply, .. }) = self.deferred.take() {
            reply.send(Err(SessionError::Superseded));
        }
        !matches!(std::mem::replace(&mut self.held, next), HeldSession::Nothing)
    }

    /// Applies the backend's answer to the `create` or `join` of `turn`.
    pub(super) fn settle<T, U>(
        &mut self,
        turn: Generation,
        answer: Result<T, SessionError>,
        keep: impl FnOnce(&mut HeldSession, T) -> Result<U, SessionError>,
    ) -> Result<U, SessionError> {
        if turn != self.turn {
            return Err(SessionError::Superseded);
        }
        let answer = answer.inspect_err(|_| self.held = HeldSession::Nothing)?;
        keep(&mut self.held, answer)
    }

    /// The deferred `create`, once its outcome is clear.
    pub(super) fn take_due(&mut self) -> Option<Deferred> {
        let is_clear = self.status.is_final_for_create();
        self.deferred
            .take_if(|deferred| std::mem::replace(&mut deferred.has_waited, true) || is_clear)
    }

    pub(super) fn hosted(&mut self) -> Result<&mut Hosted, SessionError> {
        match &mut self.held {
            HeldSession::Hosted(hosted) => Ok(hosted),
            HeldSession::Joined(_) => Err(SessionError::NotHost),
            HeldSession::Nothing | HeldSession::Joining => Err(SessionError::NoSession),
        }
    }

    /// Notes where the instance is, and says whether that is no longer where its session is.
    pub(super) fn move_to(&mut self, status: InstanceStatus) -> bool {
        self.status = status;
        match (&mut self.held, &self.status) {
            (HeldSession::Hosted(_), status) => !matches!(status, InstanceStatus::Serving(_)),
            (HeldSession::Joined(joined), InstanceStatus::Client { server })
                if joined.is_at(server) =>
            {
                joined.has_travelled = true;
                false
            }
            (HeldSession::Joined(joined), _) => joined.has_travelled,
            (HeldSession::Nothing | HeldSession::Joining, _) => false,
        }
    }
}

impl Joined {
    fn is_at(&self, server: &Option<String>) -> bool {
        let both = server.as_ref().zip(self.listing.url());
        both.is_none_or(|(server, url)| *server == url.origin())
    }
}
