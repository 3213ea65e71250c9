//! Why a call on a session failed.

/// Why a call on [`Sessions`](super::Sessions) failed. Text in it that came from the network is
/// bounded, and has no control characters.
#[derive(Clone, Debug, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum SessionError {
    /// `create` was called, but the sessions are not set on a server.
    #[error(
        "only a server can create a session; start listening first, and give the instance these \
         sessions with `set_sessions`"
    )]
    NotServer,
    /// The backend needs a URL, and the server's transport has none.
    #[error("the server has no URL to advertise; give one with `SessionSettings::url`")]
    NoUrl,
    /// The call needs a session, and none is held, or its `create` has no result yet.
    #[error("no session is held; create one, and wait for the result")]
    NoSession,
    /// The call is the host's to make.
    #[error("only the session's host can do this")]
    NotHost,
    /// The session has ended, or its host does not answer.
    #[error("the session is gone, or its host does not answer; search again")]
    NotFound,
    /// Every slot that the player could take is taken.
    #[error("the session is full")]
    Full,
    /// The session is private, or only its private slots are free.
    #[error("the session takes only invited players; ask its host for an invite")]
    InviteRequired,
    /// The session's settings turn invites off.
    #[error("the session takes no invites; its host can allow them in its settings")]
    InvitesOff,
    /// The server that answered has another key than the one that made the invite.
    #[error(
        "the server that answered is not the one that made the invite; try again, or ask its host \
         for a new one"
    )]
    WrongKey,
    /// The match has started, and the session's settings turn joining in progress off.
    #[error("the match has started, and takes no new players; try again when it is over")]
    InProgress,
    /// A later `create`, `join` or `destroy`, or leaving the server, overtook the call.
    #[error("the session was dropped before the call finished")]
    Superseded,
    /// No session has this join code, and none had it lately.
    #[error("no session has this join code; check it with its host, and type it again")]
    WrongCode,
    /// The join code's session has ended, or its host has made a new code.
    #[error("this join code has expired; ask its host for a new one")]
    ExpiredCode,
    /// The backend cannot make or look up join codes.
    #[error("this backend has no join codes; use an up-to-date directory, or send an invite")]
    NoJoinCodes,
    /// A setting, search, address, id, code or invite is malformed. The text says how.
    #[error("{0}")]
    Invalid(String),
    /// A limit was reached, here or at the backend's service. The text says which.
    #[error("{0}")]
    Limit(String),
    /// The backend's service could not be reached, or did not answer in time.
    #[error("{0}")]
    Unreachable(String),
    /// Any other failure of the backend.
    #[error("{0}")]
    Backend(String),
}
