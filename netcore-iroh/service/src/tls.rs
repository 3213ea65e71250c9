//! TLS from certificate files.

use std::fmt::Display;
use std::path::{Path, PathBuf};
use std::time::Duration;

use iroh_relay::server::reloading_resolver;
use iroh_relay::tls::default_provider;
use rustls::ServerConfig;
use rustls::pki_types::pem::PemObject;
use rustls::pki_types::{CertificateDer, PrivateKeyDer};
use rustls::sign::CertifiedKey;

use crate::ServiceError;

const RELOAD_EVERY: Duration = Duration::from_secs(60 * 60);

/// The PEM files of a certificate. They are read again each hour, so a renewal needs no restart.
#[derive(Clone, Debug, PartialEq, Eq)]
pub struct CertificateFiles {
    chain: PathBuf,
    key: PathBuf,
}

impl CertificateFiles {
    /// The chain, with the service's own certificate first, and that certificate's private key.
    pub fn new(chain: impl Into<PathBuf>, key: impl Into<PathBuf>) -> Self {
        Self { chain: chain.into(), key: key.into() }
    }

    pub(crate) async fn load(&self) -> Result<ServerConfig, ServiceError> {
        self.check()?;
        let provider = default_provider();
        let resolver =
            reloading_resolver(&provider, self.chain.clone(), self.key.clone(), RELOAD_EVERY).await;
        let resolver = resolver.map_err(fault_in(&self.chain))?;
        let builder = ServerConfig::builder_with_provider(provider);
        let builder = builder.with_safe_default_protocol_versions().map_err(fault_in(&self.key))?;
        Ok(builder.with_no_client_auth().with_cert_resolver(resolver))
    }

    /// The resolver neither says which file is at fault, nor checks that the two belong together.
    fn check(&self) -> Result<(), ServiceError> {
        let certificate =
            CertificateDer::from_pem_file(&self.chain).map_err(fault_in(&self.chain))?;
        let key = PrivateKeyDer::from_pem_file(&self.key).map_err(fault_in(&self.key))?;
        let pair = CertifiedKey::from_der(vec![certificate], key, &default_provider());
        pair.map(drop).map_err(fault_in(&self.key))
    }
}

fn fault_in<E: Display>(path: &Path) -> impl FnOnce(E) -> ServiceError {
    move |cause| ServiceError::Certificate { path: path.into(), cause: cause.to_string() }
}
