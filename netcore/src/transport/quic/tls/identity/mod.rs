//! A server's key, and the certificate that carries it.
//!
//! `files` reads and creates the files, and `error` says why that failed.

mod error;
mod files;

use std::path::{Path, PathBuf};
use std::sync::Arc;
use std::{fmt, io};

use netcore_runtime::url::ServerKey;
use rcgen::{CertificateParams, KeyPair, PKCS_ECDSA_P256_SHA256};
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer, PrivatePkcs8KeyDer};
use rustls::sign::CertifiedKey;

use super::verifier::{SERVER_NAME, fingerprint, key_info, provider};

pub use self::error::IdentityError;

/// The key by which a server proves itself. With one that is kept, a join URL outlasts a restart.
/// Give it to [`Game::server_identity`](crate::Game::server_identity). Needs the feature `quic`.
///
/// ```
/// use netcore::{Game, GameInstance, ServerIdentity, Url};
///
/// # fn main() -> Result<(), Box<dyn std::error::Error>> {
/// # let path = std::env::temp_dir().join(format!("netcore-{}.pem", std::process::id()));
/// let identity = ServerIdentity::load_or_create(&path)?;
/// let server = GameInstance::dedicated(Game::new("duel").server_identity(identity), "127.0.0.1:0")?;
///
/// let url: Url = server.join_url().unwrap().parse()?;
/// assert_eq!(url.key(), Some(ServerIdentity::load(&path)?.fingerprint()));
/// # Ok(std::fs::remove_file(path)?)
/// # }
/// ```
#[derive(Clone)]
pub struct ServerIdentity {
    pub(crate) certified: Arc<CertifiedKey>,
    fingerprint: [u8; 32],
    pub(crate) issuer: Issuer,
}

/// Who made the certificate.
#[derive(Clone)]
#[cfg_attr(not(feature = "browser"), allow(dead_code))]
pub(crate) enum Issuer {
    Itself { public_key: [u8; 64] },
    Authority { chain: PathBuf, key: PathBuf },
}

impl ServerIdentity {
    /// As [`load`](Self::load), but first makes the file if there is none: whole or not at all, and
    /// on Unix for its owner alone. Processes that do this at once all get the same key.
    ///
    /// # Errors
    /// Also if the file cannot be made. One that is damaged is never replaced.
    pub fn load_or_create(path: impl AsRef<Path>) -> Result<Self, IdentityError> {
        let path = path.as_ref();
        if path.symlink_metadata().is_err_and(|error| error.kind() == io::ErrorKind::NotFound) {
            generate_key()
                .and_then(|key| files::create(path, key.serialize_pem().as_bytes()))
                .map_err(|cause| IdentityError::Create { path: path.into(), cause })?;
        }
        Self::load(path)
    }

    /// Reads a P-256 private key in PKCS#8 PEM.
    ///
    /// # Errors
    /// If the file cannot be read, or has no such key.
    pub fn load(path: impl AsRef<Path>) -> Result<Self, IdentityError> {
        let path = path.as_ref();
        let der = PrivatePkcs8KeyDer::from_pem_slice(&files::read(path)?).ok();
        der.and_then(|der| {
            KeyPair::from_pkcs8_der_and_sign_algo(&der, &PKCS_ECDSA_P256_SHA256).ok()
        })
        .and_then(|key| Self::self_signed(&key).ok())
        .ok_or_else(|| IdentityError::NotP256(path.into()))
    }

    /// Reads a certificate chain, the server's own first, and its ECDSA, RSA or Ed25519 key, in PEM.
    ///
    /// Browsers check the chain against the URL's host name, and a server that allows them reads
    /// both files again each minute, for renewals. Native clients check only the key in the URL, and
    /// are shown the one that is read here for as long as this identity is used.
    ///
    /// # Errors
    /// If a file cannot be read or has no such thing, or the two do not belong together.
    pub fn load_certificate(
        chain: impl AsRef<Path>,
        key: impl AsRef<Path>,
    ) -> Result<Self, IdentityError> {
        let chain = chain.as_ref().to_owned();
        let key = key.as_ref().to_owned();
        let certificates: Result<Vec<_>, _> =
            CertificateDer::pem_slice_iter(&files::read(&chain)?).collect();
        let certificates = certificates.unwrap_or_default();
        let Some(Ok(key_info)) = certificates.first().map(key_info) else {
            return Err(IdentityError::NoCertificate(chain));
        };
        let signer = PrivateKeyDer::from_pem_slice(&files::read(&key)?).ok();
        let Some(Ok(signer)) = signer.map(|der| provider().key_provider.load_private_key(der))
        else {
            return Err(IdentityError::NoKey(key));
        };
        let certified = Arc::new(CertifiedKey::new(certificates, signer));
        if certified.keys_match().is_err() {
            return Err(IdentityError::Mismatch { chain, key });
        }
        let issuer = Issuer::Authority { chain, key };
        Ok(Self { certified, fingerprint: fingerprint(&key_info), issuer })
    }

    /// The `key` of a URL by which native clients insist on this server.
    pub fn fingerprint(&self) -> ServerKey {
        ServerKey::Fingerprint(self.fingerprint)
    }

    pub(crate) fn generate() -> io::Result<Self> {
        Self::self_signed(&generate_key()?)
    }

    fn self_signed(key: &KeyPair) -> io::Result<Self> {
        let made = CertificateParams::new([SERVER_NAME.into()]).and_then(|it| it.self_signed(key));
        let certificate = made.map_err(io::Error::other)?.der().clone();
        let key_info = key_info(&certificate).map_err(io::Error::other)?;
        let public_key = *key_info.last_chunk().ok_or(io::ErrorKind::InvalidData)?;
        let private_key = PrivateKeyDer::Pkcs8(key.serialize_der().into());
        let certified = CertifiedKey::from_der(vec![certificate], private_key, &provider());
        Ok(Self {
            certified: Arc::new(certified.map_err(io::Error::other)?),
            fingerprint: fingerprint(&key_info),
            issuer: Issuer::Itself { public_key },
        })
    }

    /// The key for a join URL. A page needs the whole public key to work out the hash of a
    /// self-signed certificate. For all others, the fingerprint is enough.
    pub(crate) fn url_key(&self, takes_browsers: bool) -> ServerKey {
        match self.issuer {
            Issuer::Itself { public_key } if takes_browsers => ServerKey::Public(public_key),
            _ => self.fingerprint(),
        }
    }
}

/// P-256 is the one kind that every browser must take.
fn generate_key() -> io::Result<KeyPair> {
    KeyPair::generate_for(&PKCS_ECDSA_P256_SHA256).map_err(io::Error::other)
}

impl fmt::Debug for ServerIdentity {
    fn fmt(&self, f: &mut fmt::Formatter<'_>) -> fmt::Result {
        write!(f, "ServerIdentity({})", self.fingerprint())
    }
}
