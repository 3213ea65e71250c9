//! Why the service cannot start.

use std::net::SocketAddr;
use std::path::PathBuf;

/// Why a [`Service`](crate::Service) cannot start.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum ServiceError {
    /// It was to serve other machines without TLS.
    #[error(
        "without a certificate the service runs only on loopback, and not on {0}; give it a \
         certificate and its key, or use 127.0.0.1"
    )]
    NoCertificate(SocketAddr),
    /// A file of the certificate cannot be used.
    #[error(
        "cannot use {}: {cause}; give a certificate chain and the private key that goes with it, \
         both in PEM",
        path.display()
    )]
    Certificate {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: String,
    },
    /// The system refused the TCP port or the UDP port.
    #[error("cannot listen on {address}: {cause}; choose another address or port")]
    Bind {
        /// The address that was refused.
        address: SocketAddr,
        /// The system's reason.
        cause: String,
    },
}
