//! Keys and certificates.
//!
//! - `identity`: a server's key, and the files that it is kept in.
//! - `verifier`: how a native client checks that key.
//! - `renewal`: the certificates that browsers are shown, which must stay in date.

pub(super) mod identity;
#[cfg(feature = "browser")]
pub(super) mod renewal;
pub(super) mod verifier;
