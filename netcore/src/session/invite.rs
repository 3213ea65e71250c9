//! The text that lets a player into a private slot.

use std::fmt;
use std::str::FromStr;

use super::{SessionError, SessionId};

/// The URL option that carries an invite's code to the server.
pub(super) const INVITE_OPTION: &str = "invite";

/// The secret part of an invite. It goes to the game server alone, never to a backend's service.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Code(pub(super) u128);

impl Code {
    pub(super) fn parse(text: &str) -> Option<Self> {
        let is_hex = text.len() == 32 && text.bytes().all(|byte| byte.is_ascii_hexdigit());
        u128::from_str_radix(text, 16).ok().filter(|_| is_hex).map(Self)
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// Lets whoever has it into a session, until the host revokes it or the session ends.
///
/// It prints as one word, to send by any chat, and `parse` reads that back. `Debug` leaves the
/// secret out.
#[derive(Clone, PartialEq, Eq, Hash)]
pub struct Invite {
    pub(super) session: SessionId,
    pub(super) code: Code,
}

impl Invite {
    /// The session that it is for.
    pub fn session(&self) -> &SessionId {
        &self.session
    }
}

impl FromStr for Invite {
    type Err = SessionError;

    fn from_str(text: &str) -> Result<Self, SessionError> {
        let read = |(session, code): (&str, &str)| {
            Some(Self { session: session.parse().ok()?, code: Code::parse(code)? })
        };
        text.trim().split_once('.').and_then(read).ok_or_else(|| {
            SessionError::Invalid(
                "this is no invite, which is an id, a dot and 32 hex digits; copy all of it again"
                    .into(),
            )
        })
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{}.{}", self.session, self.code)
    }
}

impl fmt::Debug for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Invite").field("session", &self.session).finish_non_exhaustive()
    }
}
