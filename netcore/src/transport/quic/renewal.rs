//! Shows each browser the certificate of the present week, so a server never needs a restart.

use std::sync::Arc;
use std::time::SystemTime;

use rustls::ServerConfig;
use rustls::server::{ClientHello, ResolvesServerCert};
use rustls::sign::CertifiedKey;

use super::browser::HTTP_ALPN;
use crate::ServerKey;
use crate::transport::webtransport::certificate::Week;

/// Lets a server's TLS speak to browsers too. Native clients still get `lasting`.
pub(super) fn install(tls: &mut ServerConfig, lasting: Arc<CertifiedKey>, public_key: [u8; 64]) {
    tls.alpn_protocols.push(HTTP_ALPN.to_vec());
    tls.cert_resolver = Arc::new(Renewal { lasting, key: ServerKey::Public(public_key) });
}

#[derive(Debug)]
struct Renewal {
    lasting: Arc<CertifiedKey>,
    key: ServerKey,
}

impl ResolvesServerCert for Renewal {
    fn resolve(&self, hello: ClientHello<'_>) -> Option<Arc<CertifiedKey>> {
        if !hello.alpn()?.any(|protocol| protocol == HTTP_ALPN) {
            return Some(self.lasting.clone());
        }
        let certificate = Week::of(SystemTime::now()).certificate(&self.key.key_info()?);
        Some(Arc::new(CertifiedKey::new(vec![certificate.into()], self.lasting.key.clone())))
    }
}
