//! Why a server's key could not be had. No message quotes a file, which may hold a secret.

use std::io;
use std::path::PathBuf;

/// Why a [`ServerIdentity`](crate::ServerIdentity) could not be read or made.
/// Needs the feature `quic`.
#[derive(Debug, thiserror::Error)]
#[non_exhaustive]
pub enum IdentityError {
    /// The file is missing, closed to this user, not a plain file, or larger than 1 MiB.
    #[error(
        "cannot read {path:?}: {cause}; check the path, and that the server's user may read it"
    )]
    Read {
        /// The file.
        path: PathBuf,
        /// What is wrong with it.
        cause: io::Error,
    },
    /// A new key could not be written.
    #[error(
        "cannot create {path:?}: {cause}; check that its folder exists, that the server's user may \
         write there, and that the file system has hard links"
    )]
    Create {
        /// The file.
        path: PathBuf,
        /// The system's reason.
        cause: io::Error,
    },
    /// The file of a key without a certificate holds something else.
    #[error(
        "{0:?} has no P-256 key in PKCS#8 PEM; restore it, or make one with \
         `openssl genpkey -algorithm EC -pkeyopt ec_paramgen_curve:P-256 -pkeyopt ec_param_enc:named_curve`"
    )]
    NotP256(PathBuf),
    /// The file of a certificate's key holds something else.
    #[error(
        "{0:?} has no usable private key; give an ECDSA, RSA or Ed25519 one in PEM, unencrypted"
    )]
    NoKey(PathBuf),
    /// The file of a chain holds something else.
    #[error("{0:?} has no certificate; give the chain in PEM, with the server's own first")]
    NoCertificate(PathBuf),
    /// The chain's first certificate is of another key.
    #[error(
        "the first certificate in {chain:?} is not of the key in {key:?}; give a matching pair"
    )]
    Mismatch {
        /// The file of the chain.
        chain: PathBuf,
        /// The file of the key.
        key: PathBuf,
    },
}
