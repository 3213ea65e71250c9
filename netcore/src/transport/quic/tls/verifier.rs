//! How a client checks a server's key.
//!
//! To a native client the certificate only carries the key, so its name and dates mean nothing.
//! URLs pin the public key or its hash, which stays the same when a certificate is renewed.

use std::sync::Arc;

use netcore_runtime::url::ServerKey;
use quinn::TransportErrorCode;
use ring::digest::{SHA256, digest};
use rustls::client::danger::{HandshakeSignatureValid, ServerCertVerified, ServerCertVerifier};
use rustls::crypto::{
    CryptoProvider, WebPkiSupportedAlgorithms, verify_tls12_signature, verify_tls13_signature,
};
use rustls::pki_types::{CertificateDer, ServerName, UnixTime};
use rustls::server::ParsedCertificate;
use rustls::{AlertDescription, CertificateError, DigitallySignedStruct, Error, SignatureScheme};

/// TLS needs a name for the server.
pub(crate) const SERVER_NAME: &str = "netcore";

pub(crate) const WRONG_KEY: CertificateError = CertificateError::ApplicationVerificationFailure;

/// The code with which a client's handshake fails when the key is not the pinned one.
pub(crate) fn wrong_key_code() -> TransportErrorCode {
    TransportErrorCode::crypto(AlertDescription::from(WRONG_KEY).into())
}

// rustls deprecates ring for its lack of post-quantum key exchange. The alternative, aws-lc, is a
// far larger C build, and its key shares spread the first flight over two packets.
#[allow(deprecated)]
pub(crate) fn provider() -> Arc<CryptoProvider> {
    Arc::new(rustls::crypto::ring::default_provider())
}

pub(crate) fn key_info(certificate: &CertificateDer<'_>) -> Result<Vec<u8>, Error> {
    Ok(ParsedCertificate::try_from(certificate)?.subject_public_key_info().to_vec())
}

pub(crate) fn fingerprint(key_info: &[u8]) -> [u8; 32] {
    let mut hash = [0; 32];
    hash.copy_from_slice(digest(&SHA256, key_info).as_ref());
    hash
}

/// Accepts the pinned key, or any key if none is pinned. Either way, the server must sign the
/// handshake with the key that it shows.
#[derive(Debug)]
pub(crate) struct KeyVerifier {
    pub(crate) pinned: Option<ServerKey>,
    pub(crate) algorithms: WebPkiSupportedAlgorithms,
}

impl ServerCertVerifier for KeyVerifier {
    fn verify_server_cert(
        &self,
        certificate: &CertificateDer<'_>,
        _intermediates: &[CertificateDer<'_>],
        _name: &ServerName<'_>,
        _ocsp_response: &[u8],
        _now: UnixTime,
    ) -> Result<ServerCertVerified, Error> {
        let shown = key_info(certificate)?;
        let is_pinned = self.pinned.is_none_or(|pinned| match pinned.key_info() {
            Some(key_info) => key_info == shown,
            None => pinned == ServerKey::Fingerprint(fingerprint(&shown)),
        });
        if is_pinned { Ok(ServerCertVerified::assertion()) } else { Err(WRONG_KEY.into()) }
    }

    fn verify_tls12_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls12_signature(message, certificate, signature, &self.algorithms)
    }

    fn verify_tls13_signature(
        &self,
        message: &[u8],
        certificate: &CertificateDer<'_>,
        signature: &DigitallySignedStruct,
    ) -> Result<HandshakeSignatureValid, Error> {
        verify_tls13_signature(message, certificate, signature, &self.algorithms)
    }

    fn supported_verify_schemes(&self) -> Vec<SignatureScheme> {
        self.algorithms.supported_schemes()
    }
}
