//! What a page and a server agree on, to use WebTransport. Each side compiles all of it.
//!
//! - `certificate`: the self-signed certificate, whose hash a page works out from the join URL.
//! - `farewell`: a farewell as the text of a session's close.
//! - `halves`: splits datagrams that are too long for a browser.

pub(crate) mod certificate;
pub(crate) mod farewell;
pub(crate) mod halves;

/// The path of the session's request. It names the version of everything in this module.
pub(crate) const PATH: &str = "/netcore/1";

/// The codes with which a session is closed.
pub(crate) mod code {
    /// The reason is a farewell.
    pub(crate) const FAREWELL: u32 = 0;
    /// The page's origin is not allowed.
    pub(crate) const ORIGIN: u32 = 1;
    /// The path is not the server's.
    pub(crate) const VERSION: u32 = 2;
}
