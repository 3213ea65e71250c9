//! Why Agones could not be told.

/// Why a call to Agones failed. Needs the feature `agones`.
#[derive(Debug, Clone, PartialEq, Eq, thiserror::Error)]
#[non_exhaustive]
pub enum AgonesError {
    /// `AGONES_SDK_HTTP_PORT` is not set, or is no port.
    #[error(
        "AGONES_SDK_HTTP_PORT names no port; run the server in an Agones `GameServer`, or set it to \
         the port of a local SDK server"
    )]
    NoPort,
    /// The system gave no thread.
    #[error("cannot start the thread for Agones: {0}; check the process's limit on threads")]
    NoThread(String),
    /// The sidecar did not answer, or not as documented.
    #[error("the call of {path} to Agones failed: {cause}; check the sidecar's log")]
    Call {
        /// The route, such as `/ready`.
        path: &'static str,
        /// What came of it, in words that are safe to print.
        cause: String,
    },
}
