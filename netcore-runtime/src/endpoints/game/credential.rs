//! What a player shows a server to prove who they are, and how a client's game is asked for it.

use std::fmt;
use std::sync::mpsc::{self, Receiver, SyncSender};

use crate::url::{Options, Url};
use crate::world::World;

/// What a client has sent to prove who its player is, such as a JWT or a platform's ticket. It may
/// be any bytes, so check it. `Debug` hides it, so that it stays out of logs.
#[derive(Clone)]
pub struct Credential(pub(crate) Vec<u8>);

impl Credential {
    /// Its bytes.
    pub fn as_bytes(&self) -> &[u8] {
        &self.0
    }

    /// Its text, if it is UTF-8.
    pub fn as_str(&self) -> Option<&str> {
        str::from_utf8(&self.0).ok()
    }
}

impl fmt::Debug for Credential {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.write_str("Credential(..)")
    }
}

/// The function that `Game::credentials` was given.
pub type CredentialProvider = dyn Fn(&mut World, CredentialRequest) + Send + Sync;

/// A credential, none, or why the login is to be given up.
pub(crate) type CredentialAnswer = Result<Option<Credential>, String>;

/// A server asks for the credential of one of this machine's players.
///
/// Answer at once, or later from any thread or task. No answer blocks, and none does anything if the
/// connection has ended meanwhile. Dropping the request is as [`fail`](Self::fail).
#[derive(Debug)]
#[must_use = "dropping it gives up the login"]
pub struct CredentialRequest {
    server: Option<Url>,
    local_index: u8,
    options: Options,
    answer: SyncSender<CredentialAnswer>,
}

impl CredentialRequest {
    pub(crate) fn new(
        server: Option<Url>,
        local_index: u8,
        options: Options,
    ) -> (Self, Receiver<CredentialAnswer>) {
        let (answer, receiver) = mpsc::sync_channel(1);
        (Self { server, local_index, options, answer }, receiver)
    }

    /// The server that asks, and the only one that gets the answer. `None` if it was joined without
    /// a URL, over a transport of your own.
    ///
    /// Another server or a session's listing may have chosen it, so send nothing that it could use
    /// elsewhere. On the built-in transports, it has proved that it holds the URL's [key](Url::key),
    /// if there is one.
    pub fn server(&self) -> Option<&Url> {
        self.server.as_ref()
    }

    /// 0 for the machine's first player, and from 1 in split screen.
    pub fn local_index(&self) -> u8 {
        self.local_index
    }

    /// The options with which this player logs in.
    pub fn options(&self) -> &Options {
        &self.options
    }

    /// Sends the credential. The server's `Limits::credential_bytes` bounds its length.
    pub fn send(self, credential: impl Into<Vec<u8>>) {
        _ = self.answer.try_send(Ok(Some(Credential(credential.into()))));
    }

    /// Goes on with the login without a credential.
    pub fn skip(self) {
        _ = self.answer.try_send(Ok(None));
    }

    /// Gives up the login, with `DisconnectReason::NoCredential` and this message, which the server
    /// may see too.
    pub fn fail(self, message: impl Into<String>) {
        _ = self.answer.try_send(Err(message.into()));
    }
}
