//! Why the network cannot be set up, or cannot start a transport.

use netcore::transport::StartError;

/// Why an [`Iroh`](crate::Iroh) cannot be set up, or cannot listen or connect. The latter come
/// inside [`StartError::Network`].
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IrohError {
    /// A relay's URL is malformed.
    #[error(
        "{0:?} is no relay's URL; write one without a path, such as https://play.example.org or \
         http://127.0.0.1:7780"
    )]
    RelayUrl(String),
    /// The text for [`root_certificates`](crate::Iroh::root_certificates) has none.
    #[error("the text has no certificate; give PEM, with a BEGIN CERTIFICATE line")]
    NoCertificate,
    /// The host in a join URL is no public key.
    #[error("{0:?} is no key of a host; use the host's whole join URL")]
    HostKey(String),
    /// A join URL names a relay that the game does not.
    #[error(
        "the host is at the relay {0:?}, which this game does not use; update the game, or add that \
         relay with `Iroh::relay`"
    )]
    UnknownRelay(String),
    /// What follows `netcore+iroh://` in an address to listen on is malformed.
    #[error(
        "cannot listen on {0:?}; write nothing after netcore+iroh://, or an IP address and a port"
    )]
    ListenAddress(String),
    /// The system gave no socket, for this reason.
    #[error("cannot open a socket for iroh: {0}; check the address, and that its port is free")]
    Socket(String),
}

impl From<IrohError> for StartError {
    fn from(error: IrohError) -> Self {
        Self::Network(Box::new(error))
    }
}
