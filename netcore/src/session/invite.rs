//! The text that lets a player into a private slot.

use std::fmt;
use std::str::FromStr;

use hex::FromHex;
use netcore_runtime::url::Url;

use super::listing::has_internet_host;
use super::{SessionError, SessionId};

/// The URL option that carries an invite's code to the server.
pub(super) const INVITE_OPTION: &str = "invite";

/// The secret part of an invite. It goes to the game server alone. Only the invite behind a join
/// code is kept by a backend's service.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct Code(pub(super) u128);

impl Code {
    pub(super) fn parse(text: &str) -> Option<Self> {
        FromHex::from_hex(text).map(u128::from_be_bytes).map(Self).ok()
    }
}

impl fmt::Display for Code {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "{:032x}", self.0)
    }
}

/// The first 128 bits of a server's key. An invite names them, so that whoever answers a join in the
/// host's place cannot have the code sent to a server of their own.
#[derive(Clone, Copy, PartialEq, Eq, Hash)]
pub(super) struct KeyStart(Code);

impl KeyStart {
    /// On a network that calls a server by its key, as iroh does, the host is that key.
    pub(super) fn of(url: &Url) -> Option<Self> {
        let key = url.option("key").or((!has_internet_host(url)).then(|| url.host()))?;
        Code::parse(key.get(..32)?).map(Self)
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
    /// `None` if the server's URL has no key.
    pub(super) key: Option<KeyStart>,
}

impl Invite {
    /// The session that it is for.
    pub fn session(&self) -> &SessionId {
        &self.session
    }

    /// The URL that presents it to the server at `url`, if that is the server that made it.
    pub(super) fn carried_by(&self, url: Url) -> Result<Url, SessionError> {
        if self.key.is_some_and(|key| KeyStart::of(&url) != Some(key)) {
            return Err(SessionError::WrongKey);
        }
        url.with_option(INVITE_OPTION, &self.code.to_string())
            .map_err(|error| SessionError::Invalid(error.to_string()))
    }
}

impl FromStr for Invite {
    type Err = SessionError;

    fn from_str(text: &str) -> Result<Self, SessionError> {
        let read = |(session, digits): (&str, &str)| {
            let (key, code) = match digits.split_once('.') {
                Some((key, code)) => (Some(KeyStart(Code::parse(key)?)), code),
                None => (None, digits),
            };
            Some(Self { session: session.parse().ok()?, code: Code::parse(code)?, key })
        };
        text.trim().split_once('.').and_then(read).ok_or_else(|| {
            SessionError::Invalid(
                "this is no invite, which is an id and then dots and hex digits; copy all of it again"
                    .into(),
            )
        })
    }
}

impl fmt::Display for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        match self.key {
            Some(KeyStart(key)) => write!(f, "{}.{key}.{}", self.session, self.code),
            None => write!(f, "{}.{}", self.session, self.code),
        }
    }
}

impl fmt::Debug for Invite {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.debug_struct("Invite").field("session", &self.session).finish_non_exhaustive()
    }
}
