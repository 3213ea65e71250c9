//! Shows each browser a certificate that is valid now, so a server never needs a restart.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, SystemTime};

use netcore_runtime::url::ServerKey;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio::task::spawn_blocking;

use super::ALPN;
use super::identity::{Issuer, ServerIdentity};
use crate::transport::threaded::network_thread::NetworkThread;
use crate::transport::webtransport::certificate::Week;

const REREAD_EVERY: Duration = Duration::from_secs(60);

/// The certificate and key that were last read from the files without an error.
type Latest = Mutex<Arc<CertifiedKey>>;

#[derive(Debug)]
pub(crate) struct RenewingCertificates {
    /// The certificate for native clients. It never changes, as they check only its key.
    lasting: Arc<CertifiedKey>,
    for_browsers: BrowserCertificate,
}

#[derive(Debug)]
enum BrowserCertificate {
    Weekly(ServerKey),
    Files(Arc<Latest>),
}

impl RenewingCertificates {
    pub(crate) fn start(identity: &ServerIdentity, thread: &NetworkThread) -> Self {
        Self::start_every(REREAD_EVERY, identity, thread)
    }

    pub(crate) fn start_every(
        period: Duration,
        identity: &ServerIdentity,
        thread: &NetworkThread,
    ) -> Self {
        let lasting = identity.certified.clone();
        let for_browsers = match identity.issuer.clone() {
            Issuer::Itself { public_key } => {
                BrowserCertificate::Weekly(ServerKey::Public(public_key))
            }
            Issuer::Authority { chain, key } => {
                let latest = Arc::new(Mutex::new(lasting.clone()));
                thread.spawn(reread(period, chain, key, Arc::downgrade(&latest)));
                BrowserCertificate::Files(latest)
            }
        };
        Self { lasting, for_browsers }
    }

    pub(crate) fn for_browser(&self) -> Option<Arc<CertifiedKey>> {
        Some(match &self.for_browsers {
            BrowserCertificate::Weekly(key) => {
                let certificate = Week::of(SystemTime::now()).certificate(&key.key_info()?);
                Arc::new(CertifiedKey::new(vec![certificate.into()], self.lasting.key.clone()))
            }
            BrowserCertificate::Files(latest) => {
                latest.lock().unwrap_or_else(PoisonError::into_inner).clone()
            }
        })
    }
}

impl ResolvesServerCert for RenewingCertificates {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        let is_native = hello.alpn().is_some_and(|mut offered| offered.any(|it| it == ALPN));
        if is_native { Some(self.lasting.clone()) } else { self.for_browser() }
    }
}

/// Reads the files again every `period`, until the server is gone. The first read is at once, as
/// the identity may have been loaded long ago.
async fn reread(period: Duration, chain: PathBuf, key: PathBuf, latest: Weak<Latest>) {
    while latest.strong_count() > 0 {
        let chain = chain.clone();
        let key = key.clone();
        let read = spawn_blocking(|| ServerIdentity::load_certificate(chain, key)).await;
        match (read, latest.upgrade()) {
            (Ok(Ok(renewed)), Some(latest)) => {
                *latest.lock().unwrap_or_else(PoisonError::into_inner) = renewed.certified;
            }
            (Ok(Err(error)), Some(_)) => {
                tracing::warn!("browsers are still shown the earlier certificate: {error}");
            }
            _ => {}
        }
        tokio::time::sleep(period).await;
    }
}
