//! Who a peer is, where its address does not say.

use std::fmt;
use std::sync::Arc;

/// Who a transport has proved a peer to be, such as the key or the account that it connected with.
///
/// Each identity has the limits of one address, and can be banned. So players who all come through
/// one relay are still told apart. It prints as the text that it was made from.
#[derive(Debug, Clone, PartialEq, Eq, PartialOrd, Ord, Hash)]
pub struct PeerIdentity(Arc<str>);

impl PeerIdentity {
    /// Start the text with the transport's name, as in `"steam:76561197960287930"`, so that no two
    /// transports give the same.
    pub fn new(text: impl AsRef<str>) -> Self {
        Self(text.as_ref().into())
    }

    /// The text that it was made from.
    pub fn as_str(&self) -> &str {
        &self.0
    }
}

impl fmt::Display for PeerIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        f.pad(&self.0)
    }
}
