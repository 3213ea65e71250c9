//! Keys and certificates, for QUIC and for WebSocket alike.
//!
//! - `identity`: a server's key, and the files that it is kept in.
//! - `verifier`: how a native client checks that key.
//! - `renewal`: the certificates that browsers are shown, which must stay in date.

pub(super) mod identity;
#[cfg(feature = "browser")]
pub(super) mod renewal;
pub(crate) mod verifier;

use std::io;
use std::sync::Arc;

use netcore_runtime::url::ServerKey;
use rustls::client::Resumption;
use rustls::server::ResolvesServerCert;
use rustls::version::TLS13;
use rustls::{ClientConfig, ServerConfig};

use self::verifier::{KeyVerifier, provider};

/// The protocol that a native client offers, and no browser.
pub(crate) const ALPN: &[u8] = b"netcore/1";

pub(crate) fn server_config(certificates: Arc<dyn ResolvesServerCert>) -> io::Result<ServerConfig> {
    let mut tls = ServerConfig::builder_with_provider(provider())
        .with_protocol_versions(&[&TLS13])
        .map_err(io::Error::other)?
        .with_no_client_auth()
        .with_cert_resolver(certificates);
    // Clients never resume a session.
    tls.send_tls13_tickets = 0;
    Ok(tls)
}

pub(crate) fn client_config(pinned: Option<ServerKey>) -> io::Result<ClientConfig> {
    let provider = provider();
    let verifier = KeyVerifier { pinned, algorithms: provider.signature_verification_algorithms };
    let mut tls = ClientConfig::builder_with_provider(provider)
        .with_protocol_versions(&[&TLS13])
        .map_err(io::Error::other)?
        .dangerous()
        .with_custom_certificate_verifier(Arc::new(verifier))
        .with_no_client_auth();
    tls.alpn_protocols = vec![ALPN.to_vec()];
    tls.resumption = Resumption::disabled();
    Ok(tls)
}
