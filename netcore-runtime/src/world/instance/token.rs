//! The secret by which a server knows a player who comes back.

use std::collections::VecDeque;
use std::fmt;
use std::hash::Hasher;
use std::str::FromStr;

use hex::FromHex;

use super::Instance;
use crate::url::{Url, UrlError, serde_as_text};
use crate::world::players::ConnectionId;
use std::hash::Hash;
use subtle::ConstantTimeEq;

/// How many servers' tokens a client remembers.
const MAX_SERVERS: usize = 16;

/// A secret that a server gives a client at login. Whoever presents it is that player.
///
/// It prints and parses as 32 hex digits, to be saved and given back as `?token=` in a URL.
/// `Debug` hides it, so that it stays out of logs.
#[derive(Clone, Copy, Eq)]
pub struct ReconnectToken(pub(crate) [u8; 16]);

/// Takes the same time however much of a guess is right.
impl PartialEq for ReconnectToken {
    fn eq(&self, other: &Self) -> bool {
        self.0[..].ct_eq(&other.0[..]).into()
    }
}

impl Hash for ReconnectToken {
    fn hash<H: Hasher>(&self, state: &mut H) {
        self.0.hash(state);
    }
}

impl fmt::Display for ReconnectToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str(&hex::encode(self.0))
    }
}

impl fmt::Debug for ReconnectToken {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("ReconnectToken(..)")
    }
}

impl FromStr for ReconnectToken {
    type Err = UrlError;

    fn from_str(text: &str) -> Result<Self, UrlError> {
        FromHex::from_hex(text.trim()).map(Self).map_err(|_| UrlError::Token)
    }
}

serde_as_text!(ReconnectToken);

/// Where the bytes of tokens come from.
pub type Entropy = Box<dyn FnMut() -> [u8; 16] + Send>;

#[derive(Default)]
pub(super) struct Tokens {
    pub(super) entropy: Option<Entropy>,
    /// On a server, the token that the present login has chosen for its connection.
    given: Option<(ConnectionId, ReconnectToken)>,
    /// On a client, by the address of the server that gave it. No other server is shown it.
    held: VecDeque<(Option<String>, ReconnectToken)>,
}

impl Instance {
    pub(in crate::world) fn reconnect_token(&self) -> Option<ReconnectToken> {
        let server = self.travel.server.as_ref().map(Url::origin);
        self.tokens.held.iter().find(|(giver, _)| *giver == server).map(|&(_, token)| token)
    }

    pub(crate) fn hold_token(&mut self, token: ReconnectToken) {
        let server = self.travel.server.as_ref().map(Url::origin);
        let held = &mut self.tokens.held;
        held.retain(|(giver, _)| *giver != server);
        held.truncate(MAX_SERVERS - 1);
        held.push_front((server, token));
    }

    pub(crate) fn new_token(&mut self) -> ReconnectToken {
        ReconnectToken(self.tokens.entropy.as_mut().expect("an endpoint's world has entropy")())
    }

    pub(in crate::world) fn give_token(&mut self, connection: ConnectionId, token: ReconnectToken) {
        self.tokens.given = Some((connection, token));
    }

    /// What `give_token` was last told, once.
    pub(crate) fn take_given_token(&mut self) -> Option<(ConnectionId, ReconnectToken)> {
        self.tokens.given.take()
    }
}
