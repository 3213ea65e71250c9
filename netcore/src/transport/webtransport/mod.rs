//! What a page and a server agree on, to use WebTransport. Each side compiles all of it.

pub(super) mod certificate;
pub(super) mod farewell;
pub(super) mod halves;

/// The path of the session's request. It names the version of everything in this module.
pub(super) const PATH: &str = "/netcore/1";

/// The codes with which a session is closed.
pub(super) mod code {
    /// The reason is a farewell.
    pub(crate) const FAREWELL: u32 = 0;
    /// The page's origin is not allowed.
    pub(crate) const ORIGIN: u32 = 1;
    /// The path is not the server's.
    pub(crate) const VERSION: u32 = 2;
}
