//! Shows each browser a certificate that is valid now, so a server never needs a restart.

use std::path::PathBuf;
use std::sync::{Arc, Mutex, PoisonError, Weak};
use std::time::{Duration, SystemTime};

use netcore_runtime::url::ServerKey;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;
use tokio::task::spawn_blocking;

use super::browser::HTTP_ALPN;
use super::identity::{Issuer, ServerIdentity};
use super::network_thread::NetworkThread;
use crate::transport::webtransport::certificate::Week;

const REREAD_EVERY: Duration = Duration::from_secs(60);

/// The newest good content of an authority's files.
type Latest = Mutex<Arc<CertifiedKey>>;

#[derive(Debug)]
pub(super) struct Renewal {
    /// For native clients, whose URLs pin its key and who read no dates.
    lasting: Arc<CertifiedKey>,
    for_browsers: Source,
}

#[derive(Debug)]
enum Source {
    Weekly(ServerKey),
    Files(Arc<Latest>),
}

impl Renewal {
    pub(super) fn start(identity: &ServerIdentity, thread: &NetworkThread) -> Self {
        Self::start_every(REREAD_EVERY, identity, thread)
    }

    pub(super) fn start_every(
        period: Duration,
        identity: &ServerIdentity,
        thread: &NetworkThread,
    ) -> Self {
        let lasting = identity.certified.clone();
        let for_browsers = match identity.issuer.clone() {
            Issuer::Itself { public_key } => Source::Weekly(ServerKey::Public(public_key)),
            Issuer::Authority { chain, key } => {
                let latest = Arc::new(Mutex::new(lasting.clone()));
                thread.spawn(reread(period, (chain, key), Arc::downgrade(&latest)));
                Source::Files(latest)
            }
        };
        Self { lasting, for_browsers }
    }

    pub(super) fn for_browser(&self) -> Option<Arc<CertifiedKey>> {
        Some(match &self.for_browsers {
            Source::Weekly(key) => {
                let certificate = Week::of(SystemTime::now()).certificate(&key.key_info()?);
                Arc::new(CertifiedKey::new(vec![certificate.into()], self.lasting.key.clone()))
            }
            Source::Files(latest) => latest.lock().unwrap_or_else(PoisonError::into_inner).clone(),
        })
    }
}

impl ResolvesServerCert for Renewal {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        match hello.alpn()?.any(|protocol| protocol == HTTP_ALPN) {
            true => self.for_browser(),
            false => Some(self.lasting.clone()),
        }
    }
}

/// Runs until the server is gone. It starts at once, as the identity may have been read long ago.
async fn reread(period: Duration, files: (PathBuf, PathBuf), latest: Weak<Latest>) {
    while latest.strong_count() > 0 {
        let (chain, key) = files.clone();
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
