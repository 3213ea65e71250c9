//! Why a connection ended. Both ends hold the same reason, if it could still be sent.

use crate::limits::Limit;
use crate::wire::DecodeError;

/// Why a connection ended. Text that came from the other side has no control characters.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum DisconnectReason {
    /// The client left of its own accord.
    #[error("the player left")]
    Left,
    /// The server stopped, with this message, which is empty if it gave none.
    #[error("the server shut down{colon}{0}", colon = if .0.is_empty() { "" } else { ": " })]
    ServerShutdown(String),
    /// The server's game code closed the connection, with this message.
    #[error("kicked by the server: {0}")]
    Kicked(String),
    /// The server's login hooks refused the player, with this message.
    #[error("refused by the server: {0}")]
    Refused(String),
    /// The server has no place for the player.
    #[error("the server is full. Try again later")]
    Full,
    /// The player is banned, with this message.
    #[error("banned from the server: {0}")]
    Banned(String),
    /// Another connection logged in with this one's reconnect token, or with its exclusive account.
    #[error("the same player logged in on another connection")]
    Replaced,
    /// The client left for another server, or the server dropped it for a hard travel.
    #[error("travelling to another map")]
    Travelling,
    /// The map's `load` failed on the client, with this message.
    #[error("the client could not load the map: {0}")]
    LoadFailed(String),
    /// Nothing was heard from the other side for the length of the time-out.
    #[error("timed out: the other side went silent. Check the network, or raise `Game::timeout`")]
    TimedOut,
    /// The client and the server are not the same game. The text names the first difference.
    #[error("the client and the server differ: {0}. Build both from the same code")]
    Mismatch(String),
    /// The `validate` function of this RPC refused the client's call.
    #[error("the server's validation refused a call of {0}")]
    ValidationFailed(String),
    /// Reliable calls were made faster than they could be delivered. This RPC filled the queue.
    #[error(
        "the reliable queue overflowed with calls of {0}. Call it less often, make it unreliable, \
         or raise `Limits::reliable_queue_bytes`"
    )]
    ReliableOverflow(String),
    /// One side went past one of the other's [`Limits`](crate::limits::Limits).
    #[error("over a limit: {0}")]
    OverLimit(Limit),
    /// One side sent something that netcore never sends.
    #[error("protocol error: {0}")]
    Protocol(String),
    /// No server answered. The text says where none did.
    #[error("{0}")]
    Unreachable(String),
    /// The server's key is not the one in the URL.
    #[error(
        "the server's key is not the one in the URL. Get its current join URL: a server that \
         does not keep its key makes a new one each time it starts"
    )]
    WrongKey,
    /// The transport failed in another way.
    #[error("the transport failed: {0}")]
    Transport(String),
    /// The client's `Game::credentials` gave up the login, with this message.
    #[error("the client has no credential for the server: {0}")]
    NoCredential(String),
}

#[doc(hidden)]
impl From<DecodeError> for DisconnectReason {
    fn from(error: DecodeError) -> Self {
        match error {
            DecodeError::Exceeded(limit) => Self::OverLimit(limit),
            _ => Self::Protocol(format!("a packet is malformed: {error}")),
        }
    }
}

#[doc(hidden)]
impl From<Limit> for DisconnectReason {
    fn from(limit: Limit) -> Self {
        Self::OverLimit(limit)
    }
}
