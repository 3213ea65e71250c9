//! The name of a session, and the randomness that names and invites are made of.

use std::fmt;
use std::str::FromStr;

use serde::{Deserialize, Serialize};

use super::SessionError;
use super::text::{MAX_NAME_BYTES, clean_name, is_word};

/// What a backend calls a session: 1 to 64 ASCII letters, digits, `_` and `-`. Make one with `parse`.
#[derive(Clone, Debug, PartialEq, Eq, PartialOrd, Ord, Hash, Serialize, Deserialize)]
#[serde(try_from = "String")]
pub struct SessionId(String);

impl SessionId {
    pub(super) fn from_bits(bits: u128) -> Self {
        Self(format!("{bits:032x}"))
    }

    /// The id as text.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl TryFrom<String> for SessionId {
    type Error = SessionError;

    fn try_from(text: String) -> Result<Self, SessionError> {
        if is_word(&text, MAX_NAME_BYTES) {
            return Ok(Self(text));
        }
        Err(SessionError::Invalid(format!(
            "{:?} is no session id; use 1 to {MAX_NAME_BYTES} ASCII letters, digits, '_' and '-'",
            clean_name(&text)
        )))
    }
}

impl FromStr for SessionId {
    type Err = SessionError;

    fn from_str(text: &str) -> Result<Self, SessionError> {
        text.to_owned().try_into()
    }
}

impl fmt::Display for SessionId {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}

/// Bits that nobody can guess, from the system.
pub(super) fn unguessable() -> Result<u128, SessionError> {
    let mut bytes = [0; 16];
    getrandom::fill(&mut bytes).map_err(|cause| {
        SessionError::Backend(format!("the system gave no random numbers: {cause}"))
    })?;
    Ok(u128::from_le_bytes(bytes))
}
